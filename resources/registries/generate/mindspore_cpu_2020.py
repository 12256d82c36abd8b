"""Writes MindSpore's CPU kernel registry of June 2020.

usage: python mindspore_cpu_2020.py OUT.json

No package of that commit is on PyPI, so the table is read from the MS_REG_CPU_KERNEL lines of its source.
"""

import re
import sys
from pathlib import Path

from registry_file import Entry, write_registry

# f is float32, i is int32, and 5f is five of them. An op's signatures are in the order of registration.
SIGNATURES = {
    "f>f": "BiasAddGrad MaxPool ReduceMax ReduceMean ReduceSum ReLU Slice Softmax StridedSlice StridedSliceGrad "
    "Transpose EmbeddingLookupCommGrad _HostAllGather _HostReduceScatter AddN Concat",
    "f>f i>i": "ExpandDims Flatten Reshape",
    "f>i": "Argmax Debug",
    "2f>f": "BiasAdd Conv2D Conv2DBackpropFilter Conv2DBackpropInput MatMul Mul ReluGrad SliceGrad",
    "2f>2f": "SoftmaxCrossEntropyWithLogits",
    "fi>f": "EmbeddingLookup GatherV2 SparseSoftmaxCrossEntropyWithLogits",
    "2i>i": "EqualCount Sub",
    "i2f>f": "OneHot",
    "3f>f": "MaxPoolGrad",
    "5f>f 5f>2f": "ApplyMomentum",
    "4f>5f": "LSTM",
    "11f>4f": "LSTMGrad",
    "4fi>3f": "SparseApplyFtrl",
    "6fi>2f": "SparseApplyProximalAdagrad",
    "10fi>3f": "SparseApplyAdam SparseApplyLazyAdam",
}
ALL_SAME = {"AddN", "Concat"}
MPI_ONLY = {"EmbeddingLookupCommGrad", "_HostAllGather", "_HostReduceScatter"}
DTYPES = {"f": "float32", "i": "int32"}


def ports(text: str) -> list[str]:
    return [DTYPES[letter] for count, letter in re.findall(r"(\d*)([fi])", text) for _ in range(int(count or 1))]


def entry_of(op: str, signatures: str) -> Entry:
    entry: Entry = {"op": op, "backend": "CPU"}
    if op in ALL_SAME:
        entry["all_same"] = True
    if op in MPI_ONLY:
        entry["mpi_only"] = True
    sides = [signature.split(">") for signature in signatures.split()]
    return entry | {"kernels": [{"inputs": ports(inputs), "outputs": ports(outputs)} for inputs, outputs in sides]}


def main() -> None:
    path = Path(sys.argv[1])
    header = {
        "name": path.stem,
        "family": "mindspore-cpu",
        "framework": "MindSpore",
        "version": "commit f6c80b22f9 (June 2020)",
        "origin": "mindspore/ccsrc/kernel/cpu at that commit, by resources/registries/generate/mindspore_cpu_2020.py",
        "licence": "Apache-2.0",
    }
    entries = [entry_of(op, signatures) for signatures, ops in SIGNATURES.items() for op in ops.split()]
    write_registry(path, header, sorted(entries, key=lambda entry: entry["op"]))


if __name__ == "__main__":
    main()
