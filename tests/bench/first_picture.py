"""Times the first picture of a model in the window, in plain `dot` and in Netron.

    sudo apt install xvfb time graphviz chromium && pip install netron playwright
    cmake --build build --target scale_bench
    python tests/bench/first_picture.py minilm.onnx

Ours runs from the start of the process. The peers get a head start: `dot` is handed a finished DOT file, and Netron's
server and browser are running before its clock starts. Each figure is the best of the runs.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import netron
from playwright.sync_api import sync_playwright
from processes import BIN, private_display, window

DOT_CAP = 15
# A returning user's cookie. Without it Netron asks a web service whether to show its consent dialog.
NETRON_SETTINGS = "document.cookie = `consent=${Date.now()}; path=/`"
NETRON_DRAWN = "document.body.classList.contains('default') && document.querySelector('#origin .node')"


def plain_dot_source(model: Path, folder: Path, with_sources: bool) -> str:
    """A box for each op, and perhaps for each input, weight and constant; an arrow for each use."""
    subprocess.run([BIN / "kernelscope-cli", "convert", model, "-o", folder / "model.graph.json"], check=True)
    graph = json.loads((folder / "model.graph.json").read_text())
    boxes = graph["nodes"] + (graph["sources"] if with_sources else [])
    numbers = {box["name"]: number for number, box in enumerate(boxes)}
    lines = [f'{number} [label="{box.get("op") or box["kind"]}"];' for number, box in enumerate(boxes)]
    for node in graph["nodes"]:
        producers = (name if name in numbers else name.rpartition(":")[0] for name in node["inputs"])
        lines += [f"{numbers[name]} -> {numbers[node['name']]};" for name in producers if name in numbers]
    return "digraph { node [shape=box];\n" + "\n".join(lines) + "\n}\n"


def dot_seconds(source: str) -> float:
    start = time.perf_counter()
    try:
        subprocess.run(["dot", "-Tsvg"], input=source.encode(), stdout=subprocess.DEVNULL, check=True, timeout=DOT_CAP)
    except subprocess.TimeoutExpired:
        return DOT_CAP
    return time.perf_counter() - start


def netron_seconds(model: Path, runs: int) -> float:
    host, port = netron.start(str(model), address=("127.0.0.1", 0), browse=False)
    times = []
    try:
        with sync_playwright() as playwright:
            # No name resolves, so the page reaches nothing but its own server.
            only_loopback = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {host}"
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=[only_loopback, "--no-proxy-server"]
            )
            for _ in range(runs):
                page = browser.new_page(viewport={"width": 1600, "height": 1000})
                page.add_init_script(NETRON_SETTINGS)
                start = time.perf_counter()
                page.goto(f"http://{host}:{port}/", wait_until="commit")
                page.wait_for_function(f"() => document.body && {NETRON_DRAWN}", timeout=120_000)
                times.append(time.perf_counter() - start)
                page.close()
    finally:
        netron.stop()
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with private_display():
        ours = min(window(arguments.model, "--first-picture")[0].seconds for _ in range(arguments.runs))
    print(f"| program | seconds | times ours |\n|---|---|---|\n| Kernelscope | {ours:.2f} | 1 |")
    with tempfile.TemporaryDirectory() as folder:
        for title, with_sources in (("`dot`, every node", True), ("`dot`, ops only", False)):
            source = plain_dot_source(arguments.model, Path(folder), with_sources)
            seconds = dot_seconds(source)
            if seconds < DOT_CAP / 10:
                seconds = min([seconds, *(dot_seconds(source) for _ in range(arguments.runs - 1))])
            over = "over " if seconds == DOT_CAP else ""
            print(f"| {title} | {over}{seconds:.2f} | {over}{seconds / ours:.1f} |", flush=True)
    seconds = netron_seconds(arguments.model, arguments.runs)
    print(f"| Netron {netron.__version__} | {seconds:.2f} | {seconds / ours:.1f} |")


if __name__ == "__main__":
    main()
