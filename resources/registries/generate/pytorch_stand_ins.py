"""Lets the CUDA wheel of PyTorch believe in a device, by empty stand-ins for NVIDIA's libraries.

Launches then do nothing, but dispatch, autocast, the checks of dtypes and the choice of attention's and convolution's
backends are the wheel's own. What NVIDIA's libraries would refuse stays unseen. Needs Linux, binutils and a C compiler.
"""

import importlib.util
import os
import re
import subprocess
from pathlib import Path

from cuda_stand_ins import COPY, HANDLE, RELEASE, output_of

ALLOCATE = """(void** out, size_t size) {
    if (posix_memalign(out, 512, size + 512)) return 2;
    memset(*out, 0, size);
    return 0;
}"""
# cudaDeviceProp of CUDA 13, by offset: memory, warp, threads, block, grid, capability, processors and shared memory.
PROPERTIES = """(char* out) {
    const int fields[][2] = {
        {292, 4}, {296, 49152}, {304, 65536}, {308, 32}, {320, 1024}, {324, 1024}, {328, 1024}, {332, 64},
        {336, 2147483647}, {340, 65535}, {344, 65535}, {360, capability() / 10}, {364, capability() % 10},
        {384, 64}, {604, 2048}, {624, 166912}, {632, 65536}, {672, 166912}, {688, 32}};
    memset(out, 0, 1008);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; ++i) *(int*)(out + fields[i][0]) = fields[i][1];
    return 0;
}"""
OCCUPANCY = "(int* blocks) { *blocks = 2; return 0; }"
DEFINITIONS = {
    "cudaMalloc": ALLOCATE,
    "cudaMallocHost": ALLOCATE,
    "cudaHostAlloc": ALLOCATE,
    "cudaFree": RELEASE,
    "cudaFreeHost": RELEASE,
    "cudaMemcpy": COPY,
    "cudaMemcpyAsync": COPY,
    "cudaGetDevice": "(int* device) { *device = 0; return 0; }",
    "cudaGetDeviceCount": "(int* count) { *count = 1; return 0; }",
    "cudaGetDeviceProperties": PROPERTIES,
    "cudaDeviceGetAttribute": """(int* out, int which) {
        *out = which == 75 ? capability() / 10 : which == 76 ? capability() % 10 : 1024;
        return 0;
    }""",
    "cudaDriverGetVersion": "(int* version) { *version = 13020; return 0; }",
    "cudaRuntimeGetVersion": "(int* version) { *version = 13020; return 0; }",
    "cudaMemGetInfo": "(size_t* unused, size_t* all) { *unused = *all = (size_t)1 << 34; return 0; }",
    "cudaStreamIsCapturing": "(void* stream, int* status) { *status = 0; return 0; }",
    "cudaStreamGetCaptureInfo": "(void* stream, int* status) { *status = 0; return 0; }",
    "cudaOccupancyMaxActiveBlocksPerMultiprocessor": OCCUPANCY,
    "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags": OCCUPANCY,
    "cudaGetErrorString": None,  # the real one serves
    "cublasCreate_v2": HANDLE,
    "cublasLtMatmulAlgoGetHeuristic": """(void* a, void* b, void* c, void* d, void* e, void* f, void* g, int wanted,
        void* results, int* found) { *found = 1; return 0; }""",
    "cuDevicePrimaryCtxGetState": "(int device, unsigned* flags, int* active) { *active = 1; return 0; }",
    "cuCtxGetCurrent": HANDLE,
    "nvrtcVersion": "(int* major, int* minor) { *major = 13; *minor = 2; return 0; }",
    "nvrtcGetCUBINSize": "(void* program, size_t* size) { *size = 1; return 0; }",
    "nvrtcGetPTXSize": "(void* program, size_t* size) { *size = 1; return 0; }",
    "cuModuleGetFunction": HANDLE,
}
PRELUDE = """#include <stdlib.h>
#include <string.h>
static int capability(void) { return atoi(getenv("STAND_IN_CAPABILITY")); }"""
RUNTIME, DRIVER = re.compile(r"(__)?cuda|cublas|nvrtc"), re.compile(r"cu(?!File)[A-Z]")


def build(library: Path, functions: set[str]) -> None:
    bodies = {name: DEFINITIONS.get(name, "(void) { return 0; }") for name in sorted(functions)}
    source = "\n".join([PRELUDE, *(f"int {name}{body}" for name, body in bodies.items() if body)])
    flags = ["-shared", "-fPIC", f"-Wl,-soname,{library.name}", "-o", str(library)]
    subprocess.run(["cc", *flags, "-x", "c", "-"], input=source, text=True, check=True)


def environment(folder: Path, capability: str) -> dict[str, str]:
    """For a process that is to see one device of that compute capability, such as 8.6."""
    if not (folder / "libcuda.so.1").exists():
        package = importlib.util.find_spec("torch")
        assert package and package.origin, "torch is not installed"
        libraries = Path(package.origin).parent.glob("lib/*.so")
        symbols = output_of("nm", "--dynamic", "--undefined-only", "--just-symbols", *libraries).split()
        names = {symbol.partition("@")[0] for symbol in symbols}
        build(folder / "libruntime.so", set(filter(RUNTIME.match, names)))
        build(folder / "libcuda.so.1", set(filter(DRIVER.match, names)))
    return os.environ | {
        "LD_PRELOAD": f"{folder / 'libruntime.so'} {folder / 'libcuda.so.1'}",
        "STAND_IN_CAPABILITY": capability.replace(".", ""),
        "USE_PYTORCH_KERNEL_CACHE": "0",
    }
