"""What asking the runtime adds to `select`, beside the runtime's own making of a session.

    apt install time; pip install onnxruntime
    python tests/bench/probe.py MODEL.onnx...

All read from the page cache, in turns, and each figure is the median of five. Memory is the peak of our two processes
added up. The session's time is that of the call alone, and its memory is without that of Python and the imports.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from processes import BIN, run

RUNS = 5
IMPORT = "import onnxruntime, sys, time"
SESSION = f"""{IMPORT}
start = time.perf_counter()
onnxruntime.InferenceSession(sys.argv[1])
print(time.perf_counter() - start)"""


def measure(model: Path, runtime: Path) -> dict[str, float]:
    alone = run(BIN / "kernelscope-cli", "select", model, "--format", "json")
    asking = run(BIN / "kernelscope-cli", "select", model, "--format", "json", "--runtime", runtime)
    if '"session"' not in asking.output:
        raise SystemExit("the runtime gave no session")
    session, bare = run(sys.executable, "-c", SESSION, model), run(sys.executable, "-c", IMPORT)
    return {
        "select s": alone.seconds,
        "select MB": alone.megabytes,
        "probe adds s": asking.seconds - alone.seconds,
        "probe adds MB": both_peaks(model, runtime) - alone.megabytes,
        "own session s": float(session.output),
        "own session MB": session.megabytes - bare.megabytes,
    }


def both_peaks(model: Path, runtime: Path) -> float:
    """GNU time gives only the larger of a parent's and a child's, so this watches the kernel's mark of each."""
    peaks: dict[str, int] = {}
    command = [BIN / "kernelscope-cli", "select", model, "--format", "json", "--runtime", runtime]
    with tempfile.TemporaryFile() as report, subprocess.Popen(command, stdout=report) as process:
        while process.poll() is None:
            try:
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
                for pid in [str(process.pid), *children]:
                    peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
            except (OSError, IndexError):  # it has just ended
                continue
    return sum(peaks.values()) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path, nargs="+")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    package = find_spec("onnxruntime")
    assert package and package.origin
    for model in parser.parse_args().models:
        runs = [measure(model, Path(package.origin).parent) for _ in range(RUNS)]
        figures = [f"{key} {statistics.median(one[key] for one in runs):.2f}" for key in runs[0]]
        print(f"{model.stem} ({model.stat().st_size / 1e6:.0f} MB):", "; ".join(figures))


if __name__ == "__main__":
    main()
