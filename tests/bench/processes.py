"""What the benchmarks of scale share: timing a process from outside, and a display for the window."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

BIN = Path(__file__).resolve().parents[2] / "build/bin"


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(*command: object, until: str | None = None, quiet: bool = False) -> Run:
    """The wall time to its end, or to the line `until`. GNU time gives the peak, which a fork would inherit."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        timed = ["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *map(str, command)]
        with subprocess.Popen(
            timed, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL if quiet else None, text=True
        ) as process:
            assert process.stdout
            if until and process.stdout.readline().strip() != until:
                raise SystemExit(f"{command[0]} failed")
            reached = time.perf_counter()
            output = process.stdout.read()
        if process.returncode not in (0, 1):
            raise SystemExit(f"{command[0]} failed")
        return Run((reached if until else time.perf_counter()) - start, int(peak.read()) / 1024, output)


def window(file: Path, *flags: str) -> tuple[Run, dict[str, Any]]:
    """From the start of the process to its first picture, and what it then measured."""
    result = run(BIN / "scale_bench", file, *flags, until="drawn")
    return result, json.loads(result.output)


@contextmanager
def private_display() -> Iterator[None]:
    """An Xvfb server, which renders in software, and settings of the run's own."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
    with tempfile.TemporaryDirectory() as home, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        os.environ.update(DISPLAY=f":{server.stdout.readline().strip()}", QT_QPA_PLATFORM="xcb")
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, XDG_RUNTIME_DIR=home)
        try:
            yield
        finally:
            server.terminate()
