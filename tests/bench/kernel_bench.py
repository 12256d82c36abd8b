"""Time Equal and SelectWithBytesMask beside NumPy, plain Eigen, memcpy and memchr, in one process and the same memory.

    cmake --build build --target kernel_bench && python3 tests/bench/kernel_bench.py

Each figure is the best of several interleaved rounds. The exit status is 1 if a goal is missed.
"""

import argparse
import ctypes
import functools
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
SIZES = [1 << 10, 1 << 14, 1 << 18, 1 << 22, 1 << 26]
COLUMNS = 256
EQUAL_DTYPES = [
    "bool",
    "int8",
    "uint8",
    "int16",
    "int32",
    "int64",
    "float16",
    "float32",
    "float64",
    "complex64",
    "complex128",
]
MASK_DTYPES = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32"]
TOLERANCES = {"float16": np.float32(1e-3), "float32": np.float32(1e-5), "float64": np.float64(1e-9)}
OUT_OF_CACHE_BYTES = 100 << 20
NOISE = 0.9
ROUNDS = 7
LEAST_SECONDS = 0.001
SECONDS_FOR_A_CONTENDER = 0.25

Run = Callable[[int], object]
Pointer = ctypes.c_void_p
Count = ctypes.c_int64


class Tensor:
    """A kernel's tensor and a NumPy view of it, filled with zeros and ones at random."""

    def __init__(self, native: ctypes.CDLL, dtype: str, size: int, seed: int) -> None:
        shape = (size // COLUMNS, COLUMNS) if size > 1 else (1, 1)
        self.native = native
        self.handle = Pointer(native.benchNewTensor(dtype.encode(), Count(shape[0]), Count(shape[1])))
        memory = (ctypes.c_byte * (size * np.dtype(dtype).itemsize)).from_address(native.benchData(self.handle))
        self.array = np.frombuffer(memory, dtype).reshape(shape)
        # The pattern is too long for a branch predictor to learn.
        pattern = np.random.default_rng(seed).integers(0, 2, min(size, 1 << 18)).astype(dtype)
        self.array.reshape(-1, pattern.size)[:] = pattern

    def __del__(self) -> None:
        self.native.benchDelete(self.handle)


@dataclass
class Case:
    kind: str
    name: str
    operands: list[Tensor]
    result: Tensor
    native: Callable[[int, int], object]
    numpy: Callable[[], np.ndarray]
    times_numpy: float


def numpy_close(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    eps = TOLERANCES[x.dtype.name]
    return np.abs(x - y) <= np.multiply(eps, np.maximum(np.abs(x), np.abs(y)), dtype=eps.dtype)


def equal_cases(native: ctypes.CDLL, size: int) -> Iterator[Case]:
    result = Tensor(native, "bool", size, 0)
    for dtype in EQUAL_DTYPES:
        full, other, one, row = (Tensor(native, dtype, n, seed) for seed, n in enumerate([size, size, 1, COLUMNS]))
        paths = {"same shape": (full, other), "x one": (one, full), "y one": (full, one), "broadcast": (full, row)}
        for tolerant in [False, True] if dtype in TOLERANCES else [False]:
            for path, (x, y) in paths.items():
                numpy = numpy_close if tolerant else functools.partial(np.equal, out=result.array)
                yield Case(
                    "Equal, exact" if not tolerant else f"Equal, tolerant {dtype}",
                    f"{dtype} {path}",
                    [x, y],
                    result,
                    functools.partial(native.benchEqual, x.handle, y.handle, result.handle, tolerant),
                    functools.partial(numpy, x.array, y.array),
                    NOISE if not tolerant else 20 if dtype == "float16" else 4,
                )


def select_cases(native: ctypes.CDLL, size: int) -> Iterator[Case]:
    for dtype in ["float16", "float32"]:
        source, scalar, result = (Tensor(native, dtype, n, seed) for seed, n in enumerate([size, 1, size]))
        for mask_dtype in MASK_DTYPES:
            mask = Tensor(native, mask_dtype, size, 3)
            for form, (first, second) in {
                "tensor, scalar": (source, scalar),
                "scalar, tensor": (scalar, source),
            }.items():
                yield Case(
                    "SelectWithBytesMask",
                    f"{dtype} {mask_dtype} {form}",
                    [first, second, mask],
                    result,
                    functools.partial(native.benchSelect, first.handle, second.handle, mask.handle, result.handle),
                    functools.partial(np.where, mask.array, second.array, first.array),
                    4,
                )


def best_seconds(contenders: dict[str, Run], clock: Callable[[], float]) -> dict[str, float]:
    times = dict.fromkeys(contenders, 1)
    spent = dict.fromkeys(contenders, 0.0)
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(ROUNDS):
        for name, run in contenders.items():
            while spent[name] < SECONDS_FOR_A_CONTENDER:
                start = clock()
                run(times[name])
                seconds = clock() - start
                spent[name] += seconds
                best[name] = min(best[name], seconds / times[name]) if seconds >= LEAST_SECONDS else best[name]
                if seconds >= LEAST_SECONDS:
                    break
                times[name] *= 4
    return best


def measure(case: Case, native: ctypes.CDLL, scratch: np.ndarray, with_threads: bool) -> dict[str, float]:
    """Our speed over each peer's, and two threads' over one's."""
    moved = sum(tensor.array.nbytes for tensor in [*case.operands, case.result])
    halves = (Pointer(scratch.ctypes.data), Pointer(scratch.ctypes.data + scratch.size // 2))
    answers: list[np.ndarray] = []

    def numpy(times: int) -> None:
        for _ in range(times):
            answers[:] = [case.numpy()]

    contenders: dict[str, Run] = {
        "ours": functools.partial(case.native, 1),
        "Eigen": functools.partial(case.native, 0),
        "NumPy": numpy,
    }
    if moved >= OUT_OF_CACHE_BYTES:
        contenders["memcpy"] = functools.partial(native.benchMemcpy, *halves, moved // 2)
        contenders["memchr"] = lambda times: [native.benchMemchr(tensor.handle) for tensor in case.operands * times]
    # One thread is timed by its own clock, which other programs disturb less.
    seconds = best_seconds(contenders, time.thread_time)
    ratios = {name: seconds[name] / seconds["ours"] for name in seconds if name != "ours"}
    if with_threads:
        wall = best_seconds({"one": contenders["ours"], "two": functools.partial(case.native, 2)}, time.perf_counter)
        ratios["two threads"] = wall["one"] / wall["two"]

    sample = slice(0, 1 << 12)
    if np.shares_memory(answers[0], case.result.array):
        numpy(1)
    expected = answers[0][sample].copy()
    case.result.array[sample] = 0
    case.native(1, 1)
    if not np.array_equal(case.result.array[sample], expected):
        sys.exit(f"{case.kind} {case.name} differs from NumPy")
    return {"G elements/s": case.result.array.size / seconds["ours"] / 1e9, **ratios}


def load(library: Path) -> ctypes.CDLL:
    native = ctypes.CDLL(str(library))
    native.benchNewTensor.restype = native.benchData.restype = Pointer
    native.benchInstructionSet.restype = ctypes.c_char_p
    native.benchMemcpy.argtypes = [Pointer, Pointer, Count, Count]
    native.benchEqual.argtypes = [Pointer, Pointer, Pointer, ctypes.c_bool, ctypes.c_int, Count]
    native.benchSelect.argtypes = [Pointer, Pointer, Pointer, Pointer, ctypes.c_int, Count]
    return native


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--library", type=Path, default=ROOT / "build" / "bin" / "kernel_bench.so")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="powers of two, from 1024")
    parser.add_argument("--only", default="", help="the cases whose line holds this text")
    parser.add_argument("--one-thread", action="store_true", help="leave out the second thread, on a busy machine")
    args = parser.parse_args()
    native = load(args.library)
    print(f"{native.benchInstructionSet().decode()}, NumPy {np.__version__}; our speed as a multiple of each peer's")

    scratch = np.ones(max(args.sizes) * 34, np.uint8)
    seen: dict[str, dict[str, list[float]]] = {}
    missed = 0
    for size in args.sizes:
        for cases in (equal_cases, select_cases):
            for case in cases(native, size):
                if args.only not in f"{case.kind} {case.name}":
                    continue
                goals = {"NumPy": case.times_numpy, "Eigen": NOISE, "memcpy": 0.8, "two threads": NOISE}
                # A miss is measured twice more, to tell it from a disturbance.
                for _ in range(3):
                    figures = measure(case, native, scratch, not args.one_thread)
                    short = [name for name, value in figures.items() if value < goals.get(name, 0)]
                    # No kernel can be faster than merely reading its operands.
                    if "memcpy" in short and figures["memchr"] >= goals["memcpy"]:
                        short.remove("memcpy")
                    if not short:
                        break
                missed += bool(short)
                cells = "  ".join(f"{name} {value:6.2f}" for name, value in figures.items())
                print(f"{case.kind:24} {case.name:30} {size:9}  {cells}", *(f"MISSED {n}" for n in short), flush=True)
                for name, value in figures.items():
                    seen.setdefault(case.kind, {}).setdefault(name, []).append(value)

    print("\nleast / median")
    for kind, columns in seen.items():
        cells = "  ".join(f"{name} {min(values):.2f} / {np.median(values):.2f}" for name, values in columns.items())
        print(f"{kind:24} {cells}")
    print(f"{missed} cases missed a goal")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
