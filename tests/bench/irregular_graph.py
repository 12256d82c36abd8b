"""Prints a graph file with no scopes and no two blocks alike, so that neither folding nor a layout cache can help.

    python tests/bench/irregular_graph.py --nodes 100000 > irregular.graph.json

Each block has its own width, and one to four branches of random ops and lengths; some read a tensor from far back.
With --tangled there are no blocks either: every node has its own shape, and two in five also read from far back.
"""

import argparse
import json
import random
import sys
from typing import Any

UNARY = ["ReLU", "Tanh", "Sigmoid", "Neg", "Exp", "Abs", "Square", "Sqrt"]
BINARY = ["TensorAdd", "Mul", "Sub", "Maximum"]


def irregular_graph(size: int, seed: int) -> dict[str, Any]:
    rng = random.Random(seed)
    sources = [{"name": "x", "kind": "input", "dtype": "float32", "shape": [8, 64]}]
    nodes: list[dict[str, Any]] = []

    def op(kind: str, inputs: list[str], width: int) -> str:
        name = f"{kind}_{len(nodes)}"
        nodes.append(
            {"name": name, "op": kind, "inputs": inputs, "outputs": [{"dtype": "float32", "shape": [8, width]}]}
        )
        return name

    def project(tensor: str, before: int, width: int) -> str:
        sources.append({"name": f"w{len(nodes)}", "kind": "weight", "dtype": "float32", "shape": [before, width]})
        return op("MatMul", [tensor, f"w{len(nodes)}"], width)

    trunk = [("x", 64)]
    while len(nodes) < size:
        width = rng.randrange(8, 8192)
        start = project(*trunk[-1], width)
        ends = []
        for _ in range(rng.randint(1, 4)):
            branch = [start]
            for _ in range(rng.randint(1, 6)):
                if rng.random() < 0.25:
                    branch.append(op(rng.choice(BINARY), [branch[-1], rng.choice(branch + ends)], width))
                else:
                    branch.append(op(rng.choice(UNARY), [branch[-1]], width))
            ends.append(branch[-1])
        if rng.random() < 0.3:
            ends.append(project(*rng.choice(trunk[-rng.choice([3, 30, len(trunk)]) :]), width))
        while len(ends) > 1:
            ends.append(op(rng.choice(BINARY), [ends.pop(rng.randrange(len(ends))) for _ in range(2)], width))
        trunk.append((ends[0], width))
    del nodes[size:]
    return {
        "kernelscope_graph": 1,
        "name": f"irregular-{size}",
        "target": {"policy": "ascend"},
        "sources": [source for source in sources if source["kind"] == "input" or int(source["name"][1:]) < size],
        "nodes": nodes,
        "outputs": [nodes[-1]["name"]],
    }


def tangled_graph(size: int, seed: int) -> dict[str, Any]:
    rng = random.Random(seed)
    names, nodes = ["x"], []
    for index in range(size):
        inputs = [names[-1]]
        if rng.random() < 0.4:
            inputs.append(rng.choice(names if rng.random() < 0.125 else names[-120:]))
        kind = rng.choice(BINARY if len(inputs) == 2 else UNARY)
        names.append(f"n{index}")
        outputs = [{"dtype": "float32", "shape": [8, index + 1]}]
        nodes.append({"name": names[-1], "op": kind, "inputs": inputs, "outputs": outputs})
    return {
        "kernelscope_graph": 1,
        "name": f"tangled-{size}",
        "target": {"policy": "ascend"},
        "sources": [{"name": "x", "kind": "input", "dtype": "float32", "shape": [8, 1]}],
        "nodes": nodes,
        "outputs": [names[-1]],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tangled", action="store_true")
    arguments = parser.parse_args()
    json.dump((tangled_graph if arguments.tangled else irregular_graph)(arguments.nodes, arguments.seed), sys.stdout)
