"""Puts the real ONNX exports that the other scripts check into a folder.

    pip install onnx onnxruntime huggingface_hub safetensors sympy
    python tests/oracles/fetch_onnx_exports.py FOLDER

ResNet-50 is assembled here from microsoft/resnet-50's weights, with its BatchNormalization nodes left unfolded. The
float16 models come from ONNX Runtime's own converter, with float32 inputs and outputs. The QDQ models come from its
quantiser, calibrated on noise.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from onnxruntime.transformers.onnx_model import OnnxModel
from safetensors.numpy import load_file

DOWNLOADS = {
    "minilm": ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "minilm_q": ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"),
    "kokoro_q": ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model_quantized.onnx"),
    "kokoro": ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"),
    "piper": ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
}


class ResNetBuilder:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []

    def add(self, module: str, op: str, inputs: list[str], **attributes: Any) -> str:
        name = f"/{module.replace('.', '/')}/{op}"
        self.nodes.append(helper.make_node(op, inputs, [f"{name}_output_0"], name, **attributes))
        return f"{name}_output_0"

    def conv_norm(self, module: str, x: str, stride: int, relu: bool) -> str:
        weight = f"{module}.convolution.weight"
        size = self.weights[weight].shape[-1]
        x = self.add(module, "Conv", [x, weight], kernel_shape=[size] * 2, strides=[stride] * 2, pads=[size // 2] * 4)
        statistics = [f"{module}.normalization.{part}" for part in ("weight", "bias", "running_mean", "running_var")]
        x = self.add(module, "BatchNormalization", [x, *statistics], epsilon=1e-5)
        return self.add(module, "Relu", [x]) if relu else x

    def bottleneck(self, module: str, x: str, stride: int, project: bool) -> str:
        y = self.conv_norm(f"{module}.layer.0", x, 1, True)
        y = self.conv_norm(f"{module}.layer.1", y, stride, True)
        y = self.conv_norm(f"{module}.layer.2", y, 1, False)
        shortcut = self.conv_norm(f"{module}.shortcut", x, stride, False) if project else x
        return self.add(module, "Relu", [self.add(module, "Add", [y, shortcut])])

    def build(self) -> onnx.ModelProto:
        x = self.conv_norm("resnet.embedder.embedder", "pixel_values", 2, True)
        x = self.add("resnet.embedder.pooler", "MaxPool", [x], kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for stage, depth in enumerate((3, 4, 6, 3)):
            for layer in range(depth):
                stride = 2 if stage > 0 and layer == 0 else 1
                x = self.bottleneck(f"resnet.encoder.stages.{stage}.layers.{layer}", x, stride, layer == 0)
        x = self.add("classifier", "Flatten", [self.add("resnet.pooler", "GlobalAveragePool", [x])])
        self.add("classifier", "Gemm", [x, "classifier.1.weight", "classifier.1.bias"], transB=1)
        self.nodes[-1].output[0] = "logits"
        used = {name for node in self.nodes for name in node.input}
        graph = helper.make_graph(
            self.nodes,
            "resnet50",
            [helper.make_tensor_value_info("pixel_values", TensorProto.FLOAT, ["batch_size", 3, 224, 224])],
            [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch_size", 1000])],
            [numpy_helper.from_array(value, name) for name, value in self.weights.items() if name in used],
        )
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def save_float16(source: Path, target: Path) -> None:
    model = OnnxModel(onnx.load(source))
    model.convert_float_to_float16(use_symbolic_shape_infer=False, keep_io_types=True)
    model.save_model_to_file(str(target))


class Noise(quantization.CalibrationDataReader):
    def __init__(self) -> None:
        self.seeds = [1, 0]

    def get_next(self) -> dict[str, np.ndarray] | None:
        if not self.seeds:
            return None
        return {"pixel_values": np.random.default_rng(self.seeds.pop()).standard_normal((1, 3, 224, 224), np.float32)}


def save_quantised(source: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folded = Path(scratch) / "folded.onnx"
        quantization.quant_pre_process(source, folded, skip_symbolic_shape=True)
        for name, dtype in (("int8", quantization.QuantType.QInt8), ("uint8", quantization.QuantType.QUInt8)):
            quantization.quantize_static(
                folded, source.with_stem(f"{source.stem}_{name}"), Noise(), activation_type=dtype
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, (repository, file) in DOWNLOADS.items():
        if not (folder / f"{name}.onnx").exists():
            shutil.copy(hf_hub_download(repository, file), folder / f"{name}.onnx")
    weights = load_file(hf_hub_download("microsoft/resnet-50", "model.safetensors"))
    onnx.save(ResNetBuilder(weights).build(), folder / "resnet50.onnx")
    save_float16(folder / "minilm.onnx", folder / "minilm16.onnx")
    save_float16(folder / "resnet50.onnx", folder / "resnet50_16.onnx")
    save_quantised(folder / "resnet50.onnx")


if __name__ == "__main__":
    main()
