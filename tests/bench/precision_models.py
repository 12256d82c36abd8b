"""Puts the models of `precision.py` into a folder, each with sample inputs and with four that are held back.

    pip install onnx onnxruntime huggingface_hub safetensors sympy torch transformers scikit-image
    python tests/oracles/fetch_onnx_exports.py FOLDER
    python tests/bench/precision_models.py FOLDER

The encoder of google/flan-t5-small is assembled here, with its norms and Gelu written out. The others are PyTorch's
exports. The photographs are those that scikit-image bundles.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import skimage
import torch
import transformers
from onnx import TensorProto, helper, numpy_helper

TOKENS = 32
HELD_BACK = 4
SENTENCES = [
    "Translate to German: The committee met on Thursday to discuss the budget for the coming year, and agreed to "
    "spend more on the library, the harbour and the old stone bridge than ever before.",
    "Summarise: Rain fell for three days in the mountains, the river rose above its banks, and the farmers of the "
    "valley drove their cattle to the high pastures before the road was closed.",
    "Answer the question: if a train leaves the station at 9:15 and travels 240 kilometres at a steady speed of 80 "
    "kilometres an hour, at what time does it arrive at the coast, and why?",
    "The quick brown fox jumps over the lazy dog, and then it runs into the forest where it finds a river.",
    "translate English to German: The house is wonderful and the garden behind it is full of flowers in the spring.",
    "What is the capital of France?",
    "Kernel selection decides which code runs on the device, and a wrong choice can cost both speed and precision.",
    "Please answer the following question. What is the boiling point of nitrogen? Explain your reasoning.",
    "summarize: walking a dog is good for you, because the daily exercise lowers blood pressure and reduces stress.",
    "In 1969 the first people walked on the Moon, an event that millions around the world watched on television.",
    "def add(a, b): return a + b  # adds two numbers and returns the result to the caller of the function",
    "I loved this film, it was great!",
]
PHOTOGRAPHS = [
    "astronaut",
    "coffee",
    "chelsea",
    "rocket",
    "immunohistochemistry",
    "hubble_deep_field",
    "retina",
    "colorwheel",
]


class T5Encoder:
    def __init__(self, model: Any) -> None:
        self.model = model
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def add(self, op: str, *inputs: Any, **attributes: Any) -> str:
        name = f"{op.lower()}{len(self.nodes)}"
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(op, names, [f"{name}_out"], name, **attributes))
        return f"{name}_out"

    def constant(self, value: Any) -> str:
        array = np.float32(value) if isinstance(value, float) else np.asarray(value)
        self.weights.append(numpy_helper.from_array(np.asarray(array), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def norm(self, x: str, layer: Any) -> str:
        mean = self.add("ReduceMean", self.add("Pow", x, 2.0), axes=[-1])
        return self.add("Mul", self.add("Div", x, self.add("Sqrt", self.add("Add", mean, 1e-6))), layer.weight)

    def attention(self, x: str, layer: Any, bias: str) -> str:
        def heads(linear: Any, order: list[int]) -> str:
            split = self.add("Reshape", self.add("MatMul", x, linear.weight.T), [1, TOKENS, layer.n_heads, -1])
            return self.add("Transpose", split, perm=order)

        scores = self.add("MatMul", heads(layer.q, [0, 2, 1, 3]), heads(layer.k, [0, 2, 3, 1]))
        mixed = self.add("MatMul", self.add("Softmax", self.add("Add", scores, bias)), heads(layer.v, [0, 2, 1, 3]))
        joined = self.add("Reshape", self.add("Transpose", mixed, perm=[0, 2, 1, 3]), [1, TOKENS, -1])
        return self.add("MatMul", joined, layer.o.weight.T)

    def feed_forward(self, x: str, layer: Any) -> str:
        gate = self.add("MatMul", x, layer.wi_0.weight.T)
        inner = self.add("Add", gate, self.add("Mul", self.add("Pow", gate, 3.0), 0.044715))
        step = self.add("Add", self.add("Tanh", self.add("Mul", inner, 0.7978845608)), 1.0)
        gelu = self.add("Mul", self.add("Mul", gate, 0.5), step)
        return self.add("MatMul", self.add("Mul", gelu, self.add("MatMul", x, layer.wi_1.weight.T)), layer.wo.weight.T)

    def build(self) -> onnx.ModelProto:
        encoder = self.model.encoder
        bias = self.constant(encoder.block[0].layer[0].SelfAttention.compute_bias(TOKENS, TOKENS))
        x = self.add("Gather", encoder.embed_tokens.weight, "input_ids")
        for block in encoder.block:
            first, second = block.layer
            x = self.add("Add", x, self.attention(self.norm(x, first.layer_norm), first.SelfAttention, bias))
            x = self.add("Add", x, self.feed_forward(self.norm(x, second.layer_norm), second.DenseReluDense))
        output = helper.make_tensor_value_info(
            self.norm(x, encoder.final_layer_norm), TensorProto.FLOAT, [1, TOKENS, 512]
        )
        tokens = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, TOKENS])
        graph = helper.make_graph(self.nodes, "flan-t5-small", [tokens], [output], self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


class FirstOutput(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> Any:
        return self.model(input_ids=input_ids, attention_mask=attention_mask)[0]


def tokens_of(repository: str, names: list[str]) -> list[dict[str, np.ndarray]]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(repository)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    encoded = [
        tokenizer(text, truncation=True, padding="max_length", max_length=TOKENS, return_tensors="np")
        for text in SENTENCES
    ]
    return [{name: np.asarray(each.get(name, each["input_ids"] * 0), np.int64) for name in names} for each in encoded]


def photographs() -> list[dict[str, np.ndarray]]:
    def normalised(photograph: np.ndarray) -> np.ndarray:
        pixels = (skimage.transform.resize(photograph, (224, 224)) - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        return np.asarray(pixels.transpose(2, 0, 1)[None], np.float32)

    return [{"pixel_values": normalised(getattr(skimage.data, name)())} for name in PHOTOGRAPHS]


def save_samples(folder: Path, name: str, samples: list[dict[str, Any]]) -> None:
    for place, part in ((folder / name, samples[:-HELD_BACK]), (folder / f"{name}.unseen", samples[-HELD_BACK:])):
        place.mkdir(exist_ok=True)
        for index, sample in enumerate(part):
            np.savez(place / f"{index}.npz", **sample)


def export(folder: Path, name: str, repository: str, kind: Any, **options: Any) -> None:
    names = ["input_ids", "attention_mask"]
    samples = tokens_of(repository, names)
    model = FirstOutput(kind.from_pretrained(repository, attn_implementation="eager", **options)).eval()
    example = tuple(torch.from_numpy(samples[0][each]) for each in names)
    torch.onnx.export(model, example, folder / f"{name}.onnx", input_names=names, opset_version=17, dynamo=False)
    save_samples(folder, name, samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    torch.set_grad_enabled(False)
    flan = transformers.T5EncoderModel.from_pretrained("google/flan-t5-small").requires_grad_(False)
    onnx.save(T5Encoder(flan).build(), folder / "flan-t5-small.onnx")
    save_samples(folder, "flan-t5-small", tokens_of("google/flan-t5-small", ["input_ids"]))
    names = ["input_ids", "attention_mask", "token_type_ids"]
    save_samples(folder, "minilm", tokens_of("sentence-transformers/all-MiniLM-L6-v2", names))
    save_samples(folder, "resnet50", photographs())
    export(folder, "t5-small", "google-t5/t5-small", transformers.T5EncoderModel)
    export(folder, "distilgpt2", "distilbert/distilgpt2", transformers.AutoModelForCausalLM, use_cache=False)


if __name__ == "__main__":
    main()
