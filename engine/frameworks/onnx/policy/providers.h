#pragma once

#include <span>

#include "engine/framework.h"

namespace kernelscope::onnxruntime {

/// The host's provider, which is always there and always last.
inline const Symbol kCpu{"CPU"};
inline const Symbol kCuda{"CUDA"};

// Where upstream does it.
inline constexpr std::string_view kLookUp = "kernel_registry.cc: KernelRegistry::TryFindKernel";
inline constexpr std::string_view kPreferCpu = "fallback_cpu_capability.cc: GetCpuPreferredNodes";

/// An execution provider that we model.
struct Provider {
    Symbol name;
    /// Its values lie in a device's memory: copies surround its nodes, and it leaves shape arithmetic to the CPU.
    bool onDevice = false;
    /// Its steps in the funnel. Only a device's provider has the last.
    const Rule *versionStage = nullptr, *dtypeStage = nullptr, *placementStage = nullptr;
};

std::span<const Provider> allProviders();
/// By `cuda` or `CUDAExecutionProvider`, in any letter case; null if we do not model it.
const Provider* findProvider(std::string_view name);
/// False also for a provider that we do not model.
bool isOnDevice(Symbol provider);
/// `WebGPU` for `webgpu` or `WebGpuExecutionProvider`; empty if ONNX Runtime has no such provider that we know of.
Symbol providerNamed(std::string_view name);
/// All that the target's options ask for, in order of priority, with the CPU last if it is not listed. Throws `Error`.
std::vector<Symbol> askedProviders(const Json& options);
/// Those that we model, in order of priority; the CPU is always among them. Throws `Error` for a name that is no
/// provider's.
std::vector<Symbol> providersOf(const Setting& setting);

/// A provider of the target whose kernels we do not know: we model none of them, or this registry lists none.
struct UnknownProvider {
    Symbol name;
    std::size_t rank = 0;  ///< how many of `providersOf` are asked before it
};
/// The first, of those that are asked before the CPU.
std::optional<UnknownProvider> firstUnknownProvider(const Setting& setting);

std::vector<Backend> providerBackends();

}  // namespace kernelscope::onnxruntime
