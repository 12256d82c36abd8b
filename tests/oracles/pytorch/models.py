"""Sets the dtype that we give each op of real exported models beside a real run's, with autocast and without.

usage: python models.py KERNELSCOPE_CLI FOLDER [--device cuda]          (needs transformers)

The models are fetched by name and exported into FOLDER. `--device cuda` needs a GPU, or a process on the stand-ins
of resources/registries/generate/pytorch_stand_ins.py.
"""

import argparse
import json
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.export.passes import move_to_device_pass
from torch.utils._pytree import tree_leaves

IDS, IMAGE = torch.arange(5, 21).reshape(2, 8), torch.rand(1, 3, 224, 224)
TEXT = {"input_ids": IDS, "attention_mask": torch.ones_like(IDS)}
MODELS = {
    "sentence-transformers/all-MiniLM-L6-v2": TEXT,
    "microsoft/resnet-50": {"pixel_values": IMAGE},
    "facebook/dinov2-small": {"pixel_values": IMAGE},
    "distilbert/distilgpt2": TEXT | {"use_cache": False},
    "HuggingFaceTB/SmolLM2-135M-Instruct": TEXT | {"use_cache": False},
    "google-t5/t5-small": TEXT | {"decoder_input_ids": IDS + 1, "use_cache": False},
    "openai/whisper-tiny": {"input_features": torch.rand(2, 80, 3000), "decoder_input_ids": IDS, "use_cache": False},
}


class Replay(torch.fx.Interpreter):
    """Runs an export node by node, and notes each op's dtypes."""

    def __init__(self, module: torch.fx.GraphModule, seen: list[tuple[str, list[str]]]) -> None:
        super().__init__(module)
        self.seen = seen

    def get_attr(self, target: Any, args: Any, kwargs: Any) -> Any:
        value = super().get_attr(target, args, kwargs)
        return Replay(value, self.seen).run if isinstance(value, torch.fx.GraphModule) else value

    def call_function(self, target: Any, args: Any, kwargs: Any) -> Any:
        if "_assert" in str(target):  # it holds the dtypes of the export
            return None
        result = target(*args, **kwargs)
        dtypes = [str(leaf.dtype)[6:] for leaf in tree_leaves(result) if isinstance(leaf, torch.Tensor)]
        if isinstance(target, torch._ops.OpOverload) and dtypes:
            self.seen.append((target.__name__.partition(".")[0], dtypes))
        return result


def real_dtypes(program: Any, inputs: dict[str, Any], device: str, autocast: str) -> list[tuple[str, list[str]]]:
    state, given = program.state_dict | program.constants, iter(inputs.values())
    values = [state[spec.target] if spec.target else next(given) for spec in program.graph_signature.input_specs]
    seen: list[tuple[str, list[str]]] = []
    low = torch.autocast(device, getattr(torch, autocast, None), enabled=autocast != "off")
    with torch.no_grad(), low, torch.backends.cudnn.flags(enabled=False):
        Replay(program.graph_module, seen).run(*(each.to(device) if torch.is_tensor(each) else each for each in values))
    return seen


def our_dtypes(cli: str, path: Path, device: str, autocast: str) -> list[tuple[str, list[str]]]:
    command = [cli, "select", path, "--set", f"device={device}", "--set", f"autocast={autocast}", "--format", "json"]
    nodes = json.loads(subprocess.run(command, capture_output=True, text=True).stdout)["nodes"]
    ports = [[] if node["selected"] is None else node["candidates"][node["selected"]]["outputs"] for node in nodes]
    return [(node["op"], [port.partition(":")[0] for port in own]) for node, own in zip(nodes, ports, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cli")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    wrong = 0
    for name, inputs in MODELS.items():
        if not (path := arguments.folder / f"{name.partition('/')[2]}.pt2").exists():
            model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32).eval()
            torch.export.save(torch.export.export(model, (), inputs), path)
        transformers.AutoModel._model_mapping[
            type(transformers.AutoConfig.from_pretrained(name))
        ]  # registers its outputs
        program = move_to_device_pass(torch.export.load(path), arguments.device)
        for node in (
            node
            for module in program.graph_module.modules()
            for node in getattr(module, "graph", torch.fx.Graph()).nodes
        ):
            if str(node.target) == "wrap_with_autocast":  # the model names its tensor's device there
                node.update_arg(0, arguments.device)
        for autocast in ("off", "bfloat16", "float16"):
            real = real_dtypes(program, inputs, arguments.device, autocast)
            ours = our_dtypes(arguments.cli, path, arguments.device, autocast)
            differing = [pair for pair in zip(real, ours, strict=True) if pair[0] != pair[1]]
            print(f"{name}, autocast {autocast}: {len(real) - len(differing)} of {len(real)} ops agree", *differing[:3])
            wrong += bool(differing)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
