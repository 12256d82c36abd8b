"""Writes a Kernelscope registry file, one entry a line so that a new release gives a readable diff."""

import json
from pathlib import Path
from typing import Any

Entry = dict[str, Any]


def write_registry(path: Path, header: dict[str, Any], entries: list[Entry]) -> None:
    lines = ["{", '"kernelscope_registry": 1,']
    lines += [f"{json.dumps(key)}: {json.dumps(value)}," for key, value in header.items()]
    lines += ['"ops": [', ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in entries), "]", "}"]
    path.write_text("\n".join(lines) + "\n")
    print(f"{path}: {len({entry['op'] for entry in entries})} ops")
