"""Graph files of usual shapes, for the policy ascend and its built-in registry.

    python tests/bench/regular_graphs.py transformer --nodes 100000 > transformer.graph.json

Each has at least that many nodes, in whole blocks, and states every type as a converted dump does.
"""

import argparse
import json
import sys
from collections.abc import Callable
from typing import Any

IMAGE, TOKENS, SCORES = [8, 64, 14, 14], [1024, 256], [1024, 1024]
UNARY = ["ReLU", "Tanh", "Sigmoid", "Neg", "Abs"]


class Network:
    def __init__(self) -> None:
        self.sources: list[dict[str, Any]] = []
        self.nodes: list[dict[str, Any]] = []

    def source(self, name: str, shape: list[int], kind: str = "weight") -> str:
        self.sources.append({"name": name, "kind": kind, "dtype": "float32", "shape": shape})
        return name

    def op(self, name: str, op: str, inputs: list[str], shape: list[int], **attrs: object) -> str:
        node = {"name": name, "op": op, "inputs": inputs, "outputs": [{"dtype": "float32", "shape": shape}]}
        self.nodes.append({**node, "attrs": attrs} if attrs else node)
        return name

    def file(self, **more: object) -> dict[str, Any]:
        return {
            "kernelscope_graph": 1,
            "target": {"policy": "ascend"},
            "sources": self.sources,
            "nodes": self.nodes,
            **more,
        }


def resnet(net: Network, size: int) -> None:
    trunk = net.source("image", IMAGE, "input")
    for block in range(-(-size // 7)):
        scope, x = f"stage{block // 400}/group{block // 20}/block{block}", trunk
        for half in f"{scope}/first", f"{scope}/second":
            weight = net.source(f"{half}/weight", [64, 64, 3, 3])
            x = net.op(f"{half}/conv", "Conv2D", [x, weight], IMAGE, pad_mode="same", stride=1)
            x = net.op(f"{half}/bias", "BiasAdd", [x, net.source(f"{half}/beta", [64])], IMAGE)
            x = net.op(f"{half}/relu", "ReLU", [x], IMAGE)
        trunk = net.op(f"{scope}/skip", "TensorAdd", [trunk, x], IMAGE)


def dense(net: Network, scope: str, x: str) -> str:
    product = net.op(f"{scope}/matmul", "MatMul", [x, net.source(f"{scope}/weight", [256, 256])], TOKENS)
    return net.op(f"{scope}/bias", "BiasAdd", [product, net.source(f"{scope}/beta", [256])], TOKENS)


def transformer(net: Network, size: int) -> None:
    """One mask and one scale are read by every layer."""
    x, mask = net.source("tokens", TOKENS, "input"), net.source("mask", SCORES, "input")
    scale = net.source("scale", [], "constant")
    for layer in range(-(-size // 20)):
        scope = f"encoder/part{layer // 50}/layer{layer}"
        query, key, value = (dense(net, f"{scope}/attention/{name}", x) for name in ("query", "key", "value"))
        y = net.op(f"{scope}/attention/scores", "MatMul", [query, key], SCORES, transpose_b=True)
        y = net.op(f"{scope}/attention/scaled", "Mul", [y, scale], SCORES)
        y = net.op(f"{scope}/attention/masked", "TensorAdd", [y, mask], SCORES)
        y = net.op(f"{scope}/attention/softmax", "Softmax", [y], SCORES)
        y = dense(net, f"{scope}/attention/out", net.op(f"{scope}/attention/mix", "MatMul", [y, value], TOKENS))
        x = net.op(f"{scope}/attention/skip", "TensorAdd", [x, y], TOKENS)
        y = net.op(f"{scope}/feed/gelu", "Gelu", [dense(net, f"{scope}/feed/up", x)], TOKENS)
        x = net.op(f"{scope}/feed/skip", "TensorAdd", [x, dense(net, f"{scope}/feed/down", y)], TOKENS)


def training(net: Network, size: int) -> None:
    """A stand-in for a backward pass: each forward node is read again in reverse order, and each weight updated."""
    transformer(net, size * 5 // 13)
    weights = {source["name"]: source["shape"] for source in net.sources if source["kind"] == "weight"}
    gradient = net.source("loss", [], "input")
    for node in net.nodes[::-1]:
        shape = node["outputs"][0]["shape"]
        if shape == TOKENS:
            gradient = net.op(f"gradients/{node['name']}", "Mul", [gradient, node["name"]], shape)
        else:
            net.op(f"gradients/{node['name']}", "Square", [node["name"]], shape)
        if (weight := node["inputs"][-1]) in weights:
            if node["op"] == "MatMul":
                inputs = [node["inputs"][0], gradient]
                step = net.op(f"gradients/{weight}", "MatMul", inputs, weights[weight], transpose_a=True)
            else:
                step = net.op(f"gradients/{weight}", "BiasAddGrad", [gradient], weights[weight])
            net.op(f"optimizer/{weight}", "Sub", [weight, step], weights[weight])


def chain(net: Network, size: int) -> None:
    x = net.source("x", IMAGE, "input")
    for index in range(size):
        x = net.op(f"n{index}", UNARY[index % len(UNARY)], [x], IMAGE)


def wide(net: Network, size: int) -> None:
    """Short towers side by side on one input."""
    start = net.source("x", TOKENS, "input")
    for tower in range(-(-size // 10)):
        x = dense(net, f"tower{tower}/in", start)
        for index in range(8):
            x = net.op(f"tower{tower}/n{index}", UNARY[(tower + index) % len(UNARY)], [x], TOKENS)


SHAPES: dict[str, Callable[[Network, int], None]] = {
    make.__name__: make for make in (resnet, transformer, training, chain, wide)
}


def regular_graph(shape: str, size: int) -> dict[str, Any]:
    net = Network()
    SHAPES[shape](net, size)
    return net.file(name=f"{shape}-{size}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("--nodes", type=int, default=1000)
    arguments = parser.parse_args()
    json.dump(regular_graph(arguments.shape, arguments.nodes), sys.stdout)
