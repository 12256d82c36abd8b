"""Works the HTML report in Debian's Chromium, as a reader would.

sudo apt install chromium && pip install playwright
python tests/browser/html_report.py [--screenshots FOLDER]
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
CLI = ROOT / "build/bin/kernelscope-cli"
ODD_NAMES = ["</script><b id=injected>", '"><img src=x id=injected>', "back\\slash &amp; %data%", "=1+1"]

# Where the page draws a node's card, in the coordinates of its canvas.
PLACE_OF = """name => {
  const card = report.cards[report.nodes.find(node => node.name === name).card], view = graph.view();
  return {x: (card.x + card.width / 2 - view.left) * graph.zoom, y: (card.y + card.height / 2 - view.top) * graph.zoom};
}"""
PIXEL_AT = "({x, y}) => [...graph.context.getImageData(x + 70, y, 1, 1).data].slice(0, 3)"
SLOWEST_FRAME = """() => Math.max(...[1, 0.5, 0.3, 0.1, graph.fittingZoom()].map(zoom => {
  graph.zoom = zoom;
  const start = performance.now();
  graph.paint();
  graph.context.getImageData(0, 0, 1, 1);
  return performance.now() - start;
}))"""


@contextmanager
def opened(browser: Browser, model: object, folder: Path, scheme: str = "light") -> Iterator[Page]:
    """The report of a model. It fails afterwards if the page fetched anything or logged an error."""
    report = folder / "report.html"
    assert subprocess.run([CLI, "select", str(model), "-o", report], check=False).returncode in (0, 1)
    page = browser.new_page(viewport={"width": 1280, "height": 720}, color_scheme=scheme, offline=True)
    requests: list[str] = []
    errors: list[object] = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    start = time.perf_counter()
    page.goto(report.as_uri())
    expect(page.locator("#inspector h2")).to_be_visible()
    print(f"{Path(str(model)).name}: {report.stat().st_size / 1e6:.1f} MB, open in {time.perf_counter() - start:.2f} s")
    yield page
    assert requests == [report.as_uri()], requests
    assert not errors, errors
    page.close()


def find(page: Page, name: str) -> None:
    page.get_by_label("Search", exact=True).fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#inspector h2")).to_have_text(name)


def click_card(page: Page, name: str) -> None:
    page.locator("#graph").click(position=page.evaluate(PLACE_OF, name))
    expect(page.locator("#inspector h2")).to_have_text(name)


def search_click_and_read(page: Page) -> None:
    command = [CLI, "select", "sample:resnet50", "--format", "json"]
    nodes = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["nodes"]
    reduced = [node for node in nodes if node["status"] == "reduced" and node["op"] == "Conv2D"]
    page.get_by_label("Search", exact=True).press_sequentially("status:reduced op:conv")
    expect(page.locator("#list-title")).to_have_text(f"{len(reduced)} hits")
    page.locator("#list button").nth(7).click()
    expect(page.locator("#inspector h2")).to_have_text(reduced[7]["name"])

    click_card(page, nodes[nodes.index(reduced[7]) + 1]["name"])
    click_card(page, reduced[7]["name"])
    expect(page.locator(".answer")).to_contain_text("float16")
    expect(page.locator("#candidates .candidate")).to_have_count(len(reduced[7]["candidates"]))
    expect(page.locator("#candidates .winner .order")).to_have_text(f"✓ {reduced[7]['selected']}")
    fill = [0x3A, 0x30, 0x12] if page.evaluate("graph.darkness.matches") else [0xFF, 0xF3, 0xD1]
    assert page.evaluate(PIXEL_AT, page.evaluate(PLACE_OF, reduced[7]["name"])) == fill

    page.get_by_label("Search", exact=True).fill("")
    page.locator("#list button").first.click()
    page.get_by_text("All findings").click()
    expect(page.locator("#list-title")).to_contain_text("Findings")


def oddly_named_graph() -> str:
    tensor = {"dtype": "float32", "shape": [4]}
    producers = ["x", *ODD_NAMES]
    nodes = [
        {"name": name, "op": "ReLU", "inputs": [producers[at]], "outputs": [tensor]}
        for at, name in enumerate(ODD_NAMES)
    ]
    sources = [{"name": "x", "kind": "input", **tensor}]
    graph = {"kernelscope_graph": 1, "name": ODD_NAMES[0], "target": {"policy": "ascend"}, "sources": sources}
    return json.dumps({**graph, "nodes": nodes, "outputs": ODD_NAMES[-1:]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--screenshots", type=Path)
    screenshots = parser.parse_args().screenshots
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        folder = Path(temporary)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for scheme in ("light", "dark"):
            with opened(browser, "sample:resnet50", folder, scheme) as page:
                search_click_and_read(page)
                if screenshots:
                    page.screenshot(path=screenshots / f"report-{scheme}.png")

        (folder / "odd.graph.json").write_text(oddly_named_graph())
        with opened(browser, folder / "odd.graph.json", folder) as page:
            expect(page.locator("h1")).to_have_text(ODD_NAMES[0])
            for name in ODD_NAMES:
                find(page, name)
            expect(page.locator("#injected")).to_have_count(0)

        large = folder / "irregular-10000.graph.json"
        large.write_bytes(
            subprocess.check_output([sys.executable, ROOT / "tests/bench/irregular_graph.py", "--nodes", "10000"])
        )
        wanted = json.loads(large.read_text())["nodes"][7777]
        with opened(browser, large, folder) as page:
            start = time.perf_counter()
            find(page, wanted["name"])
            print(f"  a node found in {time.perf_counter() - start:.2f} s")
            click_card(page, wanted["name"])
            expect(page.locator("#candidates .winner")).to_have_count(1)
            page.get_by_label("Search", exact=True).fill("_")
            expect(page.locator("#list-title")).to_have_text("10000 hits")
            print(f"  slowest frame of five zooms: {page.evaluate(SLOWEST_FRAME):.0f} ms")
    print("The report passed.")


if __name__ == "__main__":
    main()
