"""Writes onnx_signatures.json, the type signatures from which dtypes are inferred, from the installed packages.

    pip install onnx onnxruntime
    python resources/ops/generate_onnx_signatures.py

A signature reads `T T -> T1=bool`: the inputs' type variables, then the outputs'. `=dtype` follows an output that may
have one dtype only. `*` marks a parameter that repeats with one dtype, and `+` one whose repeats may differ. An op
lists only the versions at which its signature changed. onnx_port_names.json has the ports' names in the same form.
"""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnx
import onnxruntime
from onnxruntime.capi._pybind_state import get_all_operator_schema

RENAMED = {"float": "float32", "double": "float64"}


def dtype_name(onnx_type: str) -> str:
    if not onnx_type.startswith("tensor("):
        return onnx_type.replace(" ", "")
    element = onnx_type.removeprefix("tensor(").removesuffix(")")
    return RENAMED.get(element, element)


def parameter_text(parameter: Any, allowed: dict[str, list[str]], is_output: bool) -> str:
    from_onnx = hasattr(parameter, "type_str")
    declared: str = parameter.type_str if from_onnx else parameter.typeStr
    text = declared if declared in allowed else "_"
    types = allowed.get(declared, [declared])
    if is_output and len(types) == 1:
        text += f"={dtype_name(types[0])}"
    if parameter.option.name == "Variadic":
        text += "*" if (parameter.is_homogeneous if from_onnx else parameter.isHomogeneous) else "+"
    return text


def signature_text(schema: Any) -> str:
    allowed = {each.type_param_str: list(each.allowed_type_strs) for each in schema.type_constraints}
    inputs = [parameter_text(parameter, allowed, False) for parameter in schema.inputs]
    outputs = [parameter_text(parameter, allowed, True) for parameter in schema.outputs]
    return " ".join([*inputs, "->", *outputs])


def all_schemas() -> Iterator[Any]:
    """The standard's schemas come last, so that they replace ONNX Runtime's copies of them."""
    yield from get_all_operator_schema()
    yield from onnx.defs.get_all_schemas_with_history()


def names_text(schema: Any) -> str:
    def name_of(parameter: Any) -> str:
        return str(parameter.name).replace(" ", "_") + ("*" if parameter.option.name == "Variadic" else "")

    return " ".join([*map(name_of, schema.inputs), "->", *map(name_of, schema.outputs)])


def write(file: str, text_of: Callable[[Any], str]) -> None:
    found = {(each.domain, each.name, each.since_version): text_of(each) for each in all_schemas()}
    domains: dict[str, dict[str, dict[str, str]]] = {}
    for (domain, op, since), text in sorted(found.items()):
        versions = domains.setdefault(domain, {}).setdefault(op, {})
        if list(versions.values())[-1:] != [text]:
            versions[str(since)] = text
    head = {
        "origin": f"the op schemas of onnx {onnx.__version__} and onnxruntime {onnxruntime.__version__}",
        "licence": "ONNX: Apache-2.0, ONNX Project Contributors. ONNX Runtime: MIT, Microsoft Corporation.",
        "last_opset": onnx.defs.onnx_opset_version(),
    }
    blocks = []
    for domain, ops in domains.items():
        lines = ",\n".join(f"      {json.dumps(op)}: {json.dumps(versions)}" for op, versions in ops.items())
        blocks.append(f"    {json.dumps(domain)}: {{\n{lines}\n    }}")
    text = "{\n" + "".join(f"  {json.dumps(key)}: {json.dumps(value)},\n" for key, value in head.items())
    text += '  "domains": {\n' + ",\n".join(blocks) + "\n  }\n}\n"
    Path(__file__).with_name(file).write_text(text, encoding="utf-8")


def main() -> None:
    write("onnx_signatures.json", signature_text)
    write("onnx_port_names.json", names_text)


if __name__ == "__main__":
    main()
