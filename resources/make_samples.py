"""Write the two large samples, which follow the published architectures: python3 resources/make_samples.py"""

import json
from pathlib import Path
from typing import Any, NamedTuple

FOLDER = Path(__file__).parent / "samples"


class Tensor(NamedTuple):
    name: str
    shape: list[int]
    dtype: str = "float32"


class Network:
    def __init__(self, name: str, note: str) -> None:
        self.head = {"kernelscope_graph": 1, "name": name, "note": note, "target": {"policy": "ascend"}}
        self.sources: list[dict[str, Any]] = []
        self.nodes: list[dict[str, Any]] = []

    def source(self, name: str, shape: list[int], kind: str = "weight", dtype: str = "float32", **more: Any) -> Tensor:
        self.sources.append({"name": name, "kind": kind, "dtype": dtype, "shape": shape, **more})
        return Tensor(name, shape, dtype)

    def op(self, name: str, op: str, inputs: list[Tensor], *shapes: list[int], dtype: str = "", **attrs: Any) -> Tensor:
        result = Tensor(name, shapes[0] if shapes else inputs[0].shape, dtype or inputs[0].dtype)
        node: dict[str, Any] = {"name": name, "op": op, "inputs": [tensor.name for tensor in inputs]}
        if attrs:
            node["attrs"] = attrs
        node["outputs"] = [{"dtype": result.dtype, "shape": shape} for shape in shapes or [result.shape]]
        self.nodes.append(node)
        return result

    def save(self, file: str, output: Tensor) -> None:
        members = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in self.head.items()]
        for key, items in (("sources", self.sources), ("nodes", self.nodes)):
            rows = ",\n".join(f"    {json.dumps(item)}" for item in items)
            members.append(f'"{key}": [\n{rows}\n  ]')
        members.append(f'"outputs": {json.dumps([output.name])}')
        (FOLDER / file).write_text("{\n" + ",\n".join(f"  {member}" for member in members) + "\n}\n")


def conv_norm(net: Network, scope: str, suffix: str, x: Tensor, channels: int, size: int, stride: int = 1) -> Tensor:
    batch, before, height, width = x.shape
    conv, norm = f"{scope}conv{suffix}", f"{scope}bn{suffix}"
    weight = net.source(f"{conv}.weight", [channels, before, size, size])
    shape = [batch, channels, height // stride, width // stride]
    x = net.op(conv, "Conv2D", [x, weight], shape, kernel_size=[size, size], stride=[stride, stride], pad_mode="same")
    stats = [net.source(f"{norm}.{name}", [channels]) for name in ("gamma", "beta", "mean", "variance")]
    return net.op(norm, "BNInfer", [x, *stats], epsilon=1e-5)


def dense(net: Network, scope: str, x: Tensor, width: int) -> Tensor:
    weight = net.source(f"{scope}/weight", [width, x.shape[1]])
    if x.dtype != weight.dtype:
        weight = net.op(f"{scope}/cast_weight", "Cast", [weight], dtype=x.dtype, dst_type=x.dtype)
    x = net.op(f"{scope}/matmul", "MatMul", [x, weight], [x.shape[0], width], transpose_b=True)
    return net.op(f"{scope}/bias_add", "BiasAdd", [x, net.source(f"{scope}/bias", [width], dtype=x.dtype)])


def resnet50() -> None:
    net = Network("ResNet-50", "Inference in float32. BNInfer is what MindSpore makes of BatchNorm before it selects.")
    x = net.source("image", [1, 3, 224, 224], "input")
    x = net.op("stem/relu", "ReLU", [conv_norm(net, "stem/", "1", x, 64, 7, 2)])
    x = net.op("stem/maxpool", "MaxPool", [x], [1, 64, 56, 56], ksize=[3, 3], strides=[2, 2], padding="SAME")
    for layer, (blocks, width) in enumerate([(3, 64), (4, 128), (6, 256), (3, 512)], start=1):
        for block in range(blocks):
            scope, stride = f"layer{layer}/{block}/", 2 if block == 0 and layer > 1 else 1
            y = net.op(f"{scope}relu1", "ReLU", [conv_norm(net, scope, "1", x, width, 1)])
            y = net.op(f"{scope}relu2", "ReLU", [conv_norm(net, scope, "2", y, width, 3, stride)])
            y = conv_norm(net, scope, "3", y, 4 * width, 1)
            if block == 0:
                x = conv_norm(net, scope, "_shortcut", x, 4 * width, 1, stride)
            x = net.op(f"{scope}relu3", "ReLU", [net.op(f"{scope}add", "TensorAdd", [y, x])])
    x = net.op("head/mean", "ReduceMean", [x], [1, 2048, 1, 1], axis=[2, 3], keep_dims=True)
    x = net.op("head/flatten", "Flatten", [x], [1, 2048])
    net.save("resnet50.graph.json", dense(net, "head/fc", x, 1000))


BATCH, TOKENS, HEADS, WIDTH = 1, 128, 12, 768


def cast(net: Network, name: str, x: Tensor, dtype: str) -> Tensor:
    return net.op(name, "Cast", [x], dtype=dtype, dst_type=dtype)


def layer_norm(net: Network, scope: str, x: Tensor) -> Tensor:
    scales = [net.source(f"{scope}/{name}", [WIDTH]) for name in ("gamma", "beta")]
    moments = [x.shape[0], 1]
    return net.op(
        f"{scope}/norm", "LayerNorm", [x, *scales], x.shape, moments, moments, begin_norm_axis=1, begin_params_axis=1
    )


def attention(net: Network, scope: str, x: Tensor, mask: Tensor, scale: Tensor) -> Tensor:
    split, heads = [BATCH, TOKENS, HEADS, WIDTH // HEADS], [BATCH, HEADS, TOKENS, WIDTH // HEADS]

    def project(name: str) -> Tensor:
        y = net.op(f"{scope}/{name}/reshape", "Reshape", [dense(net, f"{scope}/{name}", x, WIDTH)], split, shape=split)
        return net.op(f"{scope}/{name}/transpose", "Transpose", [y], heads, perm=[0, 2, 1, 3])

    query, key, value = project("query"), project("key"), project("value")
    y = net.op(f"{scope}/scores", "BatchMatMul", [query, key], [BATCH, HEADS, TOKENS, TOKENS], transpose_b=True)
    y = net.op(f"{scope}/masked", "TensorAdd", [net.op(f"{scope}/scaled", "Mul", [y, scale]), mask])
    y = net.op(f"{scope}/context", "BatchMatMul", [net.op(f"{scope}/softmax", "Softmax", [y], axis=[-1]), value], heads)
    y = net.op(f"{scope}/transpose", "Transpose", [y], split, perm=[0, 2, 1, 3])
    return dense(net, f"{scope}/output", net.op(f"{scope}/reshape", "Reshape", [y], x.shape, shape=x.shape), WIDTH)


def bert() -> None:
    net = Network("BERT encoder", "BERT-base in mixed precision: float32 weights and LayerNorm, float16 elsewhere.")
    rows = [BATCH * TOKENS, WIDTH]
    ids = net.source("token_ids", [BATCH * TOKENS], "input", "int32")
    mask = net.source("attention_bias", [BATCH, 1, 1, TOKENS], "input", "float16")
    scale = net.source("scale", [], "constant", "float16", value=0.125)
    x = net.op("embeddings/lookup", "GatherV2", [net.source("embeddings/table", [30522, WIDTH]), ids], rows, axis=0)
    x = net.op("embeddings/add", "TensorAdd", [x, net.source("embeddings/positions", rows)])
    x = layer_norm(net, "embeddings", x)
    for layer in range(12):
        for part in ("attention", "feed_forward"):
            scope = f"encoder/layer{layer}/{part}"
            y = cast(net, f"{scope}/to_half", x, "float16")
            if part == "attention":
                y = attention(net, scope, y, mask, scale)
            else:
                y = net.op(f"{scope}/gelu", "Gelu", [dense(net, f"{scope}/up", y, 4 * WIDTH)])
                y = dense(net, f"{scope}/down", y, WIDTH)
            y = net.op(f"{scope}/residual", "TensorAdd", [cast(net, f"{scope}/to_single", y, "float32"), x])
            x = layer_norm(net, scope, y)
    net.save("bert.graph.json", x)


if __name__ == "__main__":
    resnet50()
    bert()
