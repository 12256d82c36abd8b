#include "engine/frameworks/onnx/policy/providers.h"

#include <algorithm>
#include <array>
#include <functional>

#include "engine/base/text.h"

namespace kernelscope::onnxruntime {
namespace {

constexpr Rule kCudaVersionStage{"onnxruntime.stage.cuda-version", "CUDA: version", kLookUp};
constexpr Rule kCudaDTypeStage{"onnxruntime.stage.cuda-dtypes", "CUDA: dtypes", kLookUp};
constexpr Rule kCudaPlacementStage{"onnxruntime.stage.cuda-placement", "CUDA: placement", kPreferCpu};
constexpr Rule kCpuVersionStage{"onnxruntime.stage.cpu-version", "CPU: version", kLookUp};
constexpr Rule kCpuDTypeStage{"onnxruntime.stage.cpu-dtypes", "CPU: dtypes", kLookUp};

constexpr auto kProviderNames = std::to_array<std::string_view>(
    {"CPU",      "CUDA",     "ACL",     "ArmNN",         "Azure",    "CANN",  "CoreML", "DML",  "DNNL",
     "JS",       "MIGraphX", "NNAPI",   "NvTensorRTRTX", "OpenVINO", "QNN",   "RKNPU",  "ROCm", "SNPE",
     "TensorRT", "TVM",      "VitisAI", "VSINPU",        "WebGPU",   "WebNN", "XNNPACK"});

bool isModelled(Symbol provider) { return std::ranges::count(allProviders(), provider, &Provider::name) > 0; }

bool hasKernelsOf(Symbol provider, const Setting& setting) {
    const auto isIts = [provider](const auto& item) { return item.backend == provider; };
    return std::ranges::any_of(setting.table,
                               [&](const auto& row) { return std::ranges::any_of(row.second, isIts); }) ||
           std::ranges::any_of(setting.registry.ops(),
                               [&](Symbol op) { return std::ranges::any_of(setting.registry.entriesOf(op), isIts); });
}

}  // namespace

std::span<const Provider> allProviders() {
    static const std::vector<Provider> kProviders{
        {kCuda, true, &kCudaVersionStage, &kCudaDTypeStage, &kCudaPlacementStage},
        {kCpu, false, &kCpuVersionStage, &kCpuDTypeStage},
    };
    return kProviders;
}

Symbol providerNamed(std::string_view name) {
    constexpr std::string_view kSuffix = "ExecutionProvider";
    name = trimmed(name);
    if (name.size() > kSuffix.size() && equalIgnoringCase(name.substr(name.size() - kSuffix.size()), kSuffix)) {
        name.remove_suffix(kSuffix.size());
    }
    const auto* found =
        std::ranges::find_if(kProviderNames, [name](auto known) { return equalIgnoringCase(known, name); });
    return found == kProviderNames.end() ? Symbol() : Symbol(*found);
}

const Provider* findProvider(std::string_view name) {
    const auto found = std::ranges::find(allProviders(), providerNamed(name), &Provider::name);
    return found == allProviders().end() ? nullptr : &*found;
}

bool isOnDevice(Symbol provider) {
    const auto found = std::ranges::find(allProviders(), provider, &Provider::name);
    return found != allProviders().end() && found->onDevice;
}

std::vector<Symbol> askedProviders(const Json& options) {
    const Json& given = options["providers"];
    std::vector<std::string_view> names = given.isString() ? split(given.text(), ',') : std::vector<std::string_view>();
    for (const Json& name : given.items()) names.push_back(name.text());
    names.push_back(kCpu.view());
    std::vector<Symbol> providers;
    for (const std::string_view name : names) {
        const Symbol provider = providerNamed(name);
        if (provider.empty()) {
            throw Error(
                {.place = "target.providers",
                 .cause = fmt::format("\"{}\" is no execution provider that Kernelscope knows", printable(name)),
                 .hint = std::string(
                     trimmed(didYouMean(name, kProviderNames) +
                             " It has the kernels of \"cuda\" and \"cpu\"; give them in order of priority."))});
        }
        if (std::ranges::find(providers, provider) == providers.end()) providers.push_back(provider);
    }
    return providers;
}

std::vector<Symbol> providersOf(const Setting& setting) {
    std::vector<Symbol> providers = askedProviders(setting.options);
    std::erase_if(providers, std::not_fn(isModelled));
    return providers;
}

std::optional<UnknownProvider> firstUnknownProvider(const Setting& setting) {
    const std::vector<Symbol> asked = askedProviders(setting.options);
    const auto isOff = [&setting](Symbol provider) {
        return std::ranges::any_of(setting.options["disabled_backends"].items(),
                                   [provider](const Json& name) { return providerNamed(name.text()) == provider; });
    };
    for (std::size_t rank = 0; asked[rank] != kCpu; ++rank) {
        const Symbol provider = asked[rank];
        if (!isOff(provider) && (!isModelled(provider) || !hasKernelsOf(provider, setting)))
            return UnknownProvider{provider, rank};
    }
    return std::nullopt;
}

std::vector<Backend> providerBackends() {
    std::vector<Backend> backends;
    for (const Provider& provider : allProviders()) backends.push_back({provider.name.view()});
    return backends;
}

}  // namespace kernelscope::onnxruntime
