"""Holds the graph files and reports that the command line writes to their JSON Schemas. Argument: the program."""

import json
import subprocess
import sys
import unittest
from pathlib import Path

from jsonschema import Draft202012Validator

RESOURCES = Path(__file__).resolve().parents[2] / "resources"
CLI = sys.argv.pop()
SAMPLES = [
    RESOURCES / "samples" / entry["file"] for entry in json.loads((RESOURCES / "samples/index.json").read_text())
]
SMALL_SAMPLES = [sample for sample in SAMPLES if sample.stat().st_size < 20_000]
POLICIES = ["ascend", "ascend-1.10", "mindspore-cpu", "mindspore-cpu-2", "paddle", "onnxruntime"]


def validator(name):
    schema = json.loads((RESOURCES / "schemas" / f"{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def written(*arguments):
    return json.loads(subprocess.run([CLI, *map(str, arguments)], capture_output=True).stdout)


class SchemaTest(unittest.TestCase):
    def test_graph_files_hold(self):
        for sample in SAMPLES:
            self.assertEqual(
                [error.message for error in validator("graph").iter_errors(written("convert", sample))], [], sample
            )

    def test_released_files_hold_before_and_after_saving(self):
        files = sorted((RESOURCES.parent / "tests/released/files").glob("*.graph.json"))
        self.assertTrue(files)
        for file in files:
            for graph in json.loads(file.read_text()), written("convert", file):
                self.assertEqual([error.message for error in validator("graph").iter_errors(graph)], [], file)

    def test_reports_hold_under_every_policy(self):
        for sample in SMALL_SAMPLES:
            for policy in POLICIES:
                report = written("select", sample, "--format", "json", "--policy", policy)
                self.assertEqual(
                    [error.message for error in validator("report").iter_errors(report)], [], (sample, policy)
                )

    def test_a_sessions_report_holds(self):
        folder = RESOURCES.parent / "tests/data/onnxruntime/sessions"
        report = written(
            "select",
            folder / "feed_forward.onnx",
            "--optimised",
            folder / "feed_forward.saved.onnx",
            "--format",
            "json",
        )
        self.assertTrue(report["session"]["loads"])
        self.assertEqual([error.message for error in validator("report").iter_errors(report)], [])

    def test_wrong_files_do_not_hold(self):
        self.assertFalse(validator("graph").is_valid({"kernelscope_graph": 1, "nodes": [{"name": "no op"}]}))
        report = written("select", "sample:tie", "--format", "json")
        report["nodes"][0]["status"] = "fine"
        self.assertFalse(validator("report").is_valid(report))


unittest.main()
