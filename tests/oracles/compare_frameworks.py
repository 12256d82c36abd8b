"""Compares the policies `paddle` and `mindspore-cpu-2` with the real frameworks on seeded graphs.

Each framework is run by the Python of its own environment. Only what it shows in a log, a dump or an error is compared.
The exit status is 1 if a case differs and Kernelscope marked no assumption in it.
"""

import argparse
import collections
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]
HERE = Path(__file__).resolve().parent
FRAMEWORKS = ("paddle", "mindspore")
SAMPLE_SIZE = 40


def predicted(node: Json, seen: Json) -> Json:
    """Our node, in the terms of the observation."""
    ours: Json = {"matched": node["status"] != "unmatched", "key": node.get("key")}
    rules = [reason["rule"] for reason in [node["why"], *node.get("notes", [])]]
    ours["rule"] = seen.get("rule") if seen.get("rule") in rules else rules
    firsts = [[kernel[side][:1] for side in ("inputs", "outputs")] for kernel in node["candidates"]]
    ours["signatures"] = " ".join(">".join(port.partition(":")[0] for port in pair[0] + pair[1]) for pair in firsts)
    if node["selected"] is not None:
        kernel = node["candidates"][node["selected"]]
        ours |= {side: [port.partition(":")[0] for port in kernel[side]] for side in ("inputs", "outputs")}
    return {key: ours.get(key) for key in seen}


def conversion_text(conversion: Json) -> str:
    dtype, _, layout = conversion["to"].partition(":")
    return f"{conversion['op']} {conversion['value']} {layout if conversion['op'] == 'transfer_layout' else dtype}"


def differences(observed: Json, report: Json) -> list[str]:
    found = [
        f"{node['name']} ({node['op']}): real {seen}, ours {predicted(node, seen)}"
        for node, seen in zip(report["nodes"], observed["nodes"], strict=False)
        if predicted(node, seen) != seen
    ]
    conversions = sorted(conversion_text(conversion) for conversion in report["conversions"])
    if observed.get("conversions", conversions) != conversions:
        found.append(f"conversions: real {observed['conversions']}, ours {conversions}")
    return found


def compare(framework: str, cases: list[Json], cli: Path, folder: Path) -> bool:
    tally: collections.Counter[str] = collections.Counter()
    ops = set()
    for case in cases:
        path = folder / f"{framework}-{case['seed']}.graph.json"
        path.write_text(json.dumps(case["graph"]))
        result = subprocess.run([cli, "select", path, "--format", "json"], capture_output=True, text=True)
        if result.returncode > 1:
            raise SystemExit(result.stderr)
        report, observed = json.loads(result.stdout), case["observed"]
        found = differences(observed, report)
        tally["agree" if not found else "differ, assumed" if report["summary"]["assumed"] else "DIFFER"] += 1
        for node, seen in zip(report["nodes"], observed["nodes"], strict=False):
            ops.add(node["op"])
            tally["nodes"] += 1
            tally["nodes that fail"] += seen.get("matched") is False
        tally["conversions"] += len(observed.get("conversions", []))
        for line in found:
            print(f"{framework} seed {case['seed']}: {line}")
    print(f"{framework} {cases[0]['version']}: {len(cases)} cases, {len(ops)} ops, {dict(sorted(tally.items()))}")
    return not tally["DIFFER"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for framework in FRAMEWORKS:
        parser.add_argument(f"--{framework}", metavar="PYTHON", help=f"a Python that can import {framework}")
    parser.add_argument("--cli", type=Path, default=HERE.parents[1] / "build/bin/kernelscope-cli")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the recordings and graph files; recordings are reused")
    parser.add_argument("--write-samples", action="store_true", help="save the first cases in tests/data/recorded")
    arguments = parser.parse_args()
    if not any(getattr(arguments, framework) for framework in FRAMEWORKS):
        parser.error("name the Python of at least one framework")

    agree = True
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for framework in FRAMEWORKS:
            if not (python := getattr(arguments, framework)):
                continue
            recording = folder.resolve() / f"{framework}-{arguments.count}-from-{arguments.seed}.jsonl"
            if not recording.exists() or recording.read_text().count("\n") < arguments.count:
                recorder = HERE / f"record_{framework}.py"
                subprocess.run([python, recorder, recording, str(arguments.count), str(arguments.seed)], check=True)
            lines = recording.read_text().splitlines(keepends=True)
            agree &= compare(framework, [json.loads(line) for line in lines], arguments.cli, folder)
            if arguments.write_samples:
                (HERE.parent / "data/recorded" / f"{framework}.jsonl").write_text("".join(lines[:SAMPLE_SIZE]))
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
