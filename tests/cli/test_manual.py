"""Runs each command that the manual shows, and follows each of its links. Argument: the program."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLI = Path(sys.argv.pop()).resolve()
RUNTIME = CLI.parents[1] / "runtime"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# What stands for the user's own files.
FILES = {
    "model.onnx": "shipping/norm.onnx",
    "samples/large.npz": "shipping/large.npz",
    "fused.onnx": "onnxruntime/sessions/feed_forward.onnx",
    "saved.onnx": "onnxruntime/sessions/feed_forward.saved.onnx",
    "loop.onnx": "onnx/loop.onnx",
    "profile.json": "onnx/loop.profile.json",
    "train.log": "logs/ascend-1.8.log",
    "rank_0/graph_build_0.ir": "mindspore/ascend-1.3.ir",
    "ge_proto_00000001_Build.txt": "cann/ge_proto_00000001_Build.txt",
    "model.pt2": "pytorch/attention.pt2",
    "trace.json": "pytorch/trace.json",
    "inference.json": "paddle-3/detector.json",
    "model.pdmodel": "paddle/classifier.pdmodel",
}


def commands(page):
    for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        yield from re.findall(r"^(?:build/bin/)?(kernelscope-cli .*)", block, re.MULTILINE)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


class ManualTest(unittest.TestCase):
    def test_each_command_runs(self):
        self.assertGreater(sum(len(list(commands(page))) for page in PAGES), 30)
        environment = {**os.environ, "PATH": f"{CLI.parent}:{os.environ['PATH']}"}
        for page in PAGES:
            with tempfile.TemporaryDirectory() as folder:
                for name, source in FILES.items():
                    Path(folder, name).parent.mkdir(exist_ok=True)
                    shutil.copy(ROOT / "tests/data" / source, Path(folder, name))
                Path(folder, "FOLDER").symlink_to(RUNTIME)
                for command in commands(page):
                    with self.subTest(f"{page.name}: {command}"):
                        if "FOLDER" in command and not (RUNTIME / "onnxruntime").exists():
                            self.skipTest("tests/run could not get ONNX Runtime")
                        self.check(command, folder, environment)

    def check(self, command, folder, environment):
        done = subprocess.run(["bash", "-c", command], cwd=folder, env=environment, capture_output=True, text=True)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        if output := re.search(r" -o (\S+)", command):
            self.assertGreater(Path(folder, output[1]).stat().st_size, 0)
        else:
            self.assertTrue(done.stdout.strip())

    def test_each_link_leads_somewhere(self):
        for page in PAGES:
            for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
                with self.subTest(f"{page.name}: {target}#{anchor}"):
                    found = page.parent / target if target else page
                    self.assertTrue(found.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(found))

    def test_each_named_script_exists(self):
        for page in PAGES:
            for path in re.findall(r"(?<![\w/])((?:tests|resources|engine|app)/[\w/.-]*\w)", page.read_text()):
                with self.subTest(f"{page.name}: {path}"):
                    self.assertTrue((ROOT / path).exists() or "NAME" in path)


unittest.main()
