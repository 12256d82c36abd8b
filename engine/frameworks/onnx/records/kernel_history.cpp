#include "engine/frameworks/onnx/records/kernel_history.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/policy/causes.h"
#include "engine/frameworks/onnx/policy/releases.h"

namespace kernelscope::onnxruntime {
namespace {

/// Not float16, which is raised to float32 and so gives another message.
constexpr std::array kUsualDTypes{DType::Float32, DType::Float64, DType::Int64, DType::Int32,
                                  DType::Int8,    DType::UInt8,   DType::Bool};

const Json kNoOptions;

/// What the CPU takes at one port: each dtype, with the release from which on it does.
struct PortHistory {
    PortRef port;
    std::map<DType, Release> since;
    std::vector<DType> lacking;  ///< usual ones that the schema allows
};

struct History {
    std::optional<Release> firstKnown, firstKernel;
    std::map<std::string_view, PortHistory> byVariable;
};

void addKernels(const OpDefinition& definition, Release release, History& history) {
    const Schema& schema = *definition.schema;
    const CallTypes everyPort{std::vector(schema.inputs.size(), DType::Unknown),
                              std::vector(schema.outputs.size(), DType::Unknown)};
    for (const KernelDef& kernel : definition.kernels) {
        if (!kernel.covers(schema.since)) continue;
        history.firstKernel = history.firstKernel.value_or(release);
        for (const TypeConstraint& constraint : kernel.types) {
            const auto port = schema.firstCarrier(everyPort, constraint.name);
            if (!port) continue;
            PortHistory& taken = history.byVariable[constraint.name.view()];
            taken.port = *port;
            for (const DType dtype : constraint.allowed) taken.since.try_emplace(dtype, release);
        }
    }
    for (auto& [name, taken] : history.byVariable) {
        const TypeConstraint* variable = schema.variable(Symbol(name));
        taken.lacking.clear();
        for (const DType dtype : kUsualDTypes) {
            if (variable && variable->allows(dtype) && !taken.since.contains(dtype)) taken.lacking.push_back(dtype);
        }
    }
}

/// Empty where every release takes every usual dtype.
std::string dtypesOf(const PortHistory& taken, Release first) {
    std::map<Release, std::vector<DType>> added;
    for (const DType dtype : kUsualDTypes) {
        if (const auto found = taken.since.find(dtype); found != taken.since.end())
            added[found->second].push_back(dtype);
    }
    if (added.empty() || (taken.lacking.empty() && added.rbegin()->first == first)) return {};
    std::vector<std::string> parts;
    for (const auto& [release, dtypes] : added)
        parts.push_back(dtypesText(dtypes) + (release == first ? "" : fmt::format(" only from {} on", release.text())));
    if (!taken.lacking.empty()) parts.push_back("never " + dtypesText(taken.lacking));
    return fmt::format("At {} the CPU takes {}.", toText(taken.port), fmt::join(parts, "; "));
}

std::string withoutKernels(Symbol op, Symbol domain, std::int64_t version) {
    const OpInRelease newest(allReleases().back(), kCuda, op, domain, version, kNoOptions);
    std::optional<std::int64_t> later, earlier;
    bool onCuda = false;
    for (const KernelDef& kernel : newest.definition().kernels) {
        onCuda = onCuda || (kernel.provider() == kCuda && kernel.covers(version));
        if (kernel.provider() != kCpu) continue;
        if (kernel.first > version) later = std::min(later.value_or(kernel.first), kernel.first);
        if (kernel.first < version) earlier = version - 1;
    }
    const std::string cure = later     ? fmt::format("export at opset {} or later", *later)
                             : earlier ? fmt::format("export at opset {} or lower", *earlier)
                                       : "replace the op";
    return fmt::format("No release from {} to {} has a CPU kernel for that version, whatever the dtype: {}{}.",
                       allReleases().front().text(), allReleases().back().text(), cure,
                       onCuda ? ", or run on CUDA, which has one" : "");
}

std::string tellHistory(Symbol op, Symbol domain, std::int64_t version) {
    History history;
    for (const Release release : allReleases()) {
        const OpInRelease there(release, kCpu, op, domain, version, kNoOptions);
        const OpDefinition& definition = there.definition();
        if (!definition.schema || definition.version() != version || release.lastOpset(domain.view()) < version)
            continue;
        history.firstKnown = history.firstKnown.value_or(release);
        addKernels(definition, release, history);
    }
    if (!history.firstKnown)
        return "No release that we have a registry of knows that version, so the cause is unknown.";
    if (!history.firstKernel) return withoutKernels(op, domain, version);

    std::vector<std::string> sentences;
    const std::string first = history.firstKernel->text();
    const bool cameLate = history.firstKernel > history.firstKnown;
    if (cameLate) {
        sentences.push_back(
            fmt::format("A release before {} has no CPU kernel for it at all: upgrade{}.", first,
                        firstOpsetOf(op, domain) < version ? fmt::format(", or export at opset {}", version - 1) : ""));
    }
    bool dtypesMatter = false;
    for (const auto& [name, taken] : history.byVariable) {
        std::string dtypes = dtypesOf(taken, *history.firstKernel);
        dtypesMatter = dtypesMatter || !dtypes.empty();
        if (!dtypes.empty()) sentences.push_back(std::move(dtypes));
    }
    if (dtypesMatter) {
        const bool isQuantised = op.view().ends_with("Integer") || op.view().starts_with("QLinear");
        sentences.push_back(fmt::format("{} the likely cause is a dtype that your release lacks: {}.",
                                        cameLate ? "Otherwise" : "So",
                                        isQuantised ? "quantise again with weight_type=QuantType.QUInt8, or upgrade"
                                                    : "cast it, or upgrade if a later release takes it"));
    } else if (!cameLate) {
        sentences.push_back(fmt::format(
            "From {} on the CPU takes every usual dtype here. So the cause is {}a rarer dtype, such as bfloat16 or a "
            "float16 that is only an output; or an older release, or a build with fewer kernels.",
            first, history.byVariable.size() > 1 ? "a combination of them that your release lacks; " : ""));
    }
    return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace

std::string kernelHistory(Symbol op, Symbol domain, std::int64_t version) {
    // A log repeats one op for many nodes, and telling its history reads every release's registry.
    constexpr std::size_t kMostKept = 1024;
    thread_local std::map<std::tuple<Symbol, Symbol, std::int64_t>, std::string> told;
    if (told.size() >= kMostKept) told.clear();
    std::string& history = told[{op, domain, version}];
    if (history.empty()) history = tellHistory(op, domain, version);
    return history;
}

bool isOnlyOnCuda(Symbol op, Symbol domain) {
    const OpInRelease newest(allReleases().back(), kCuda, op, domain, 1, kNoOptions);
    const std::vector<KernelDef>& kernels = newest.definition().kernels;
    return !kernels.empty() && std::ranges::count(kernels, kCpu, &KernelDef::provider) == 0;
}

std::optional<std::int64_t> firstOpsetOf(Symbol op, Symbol domain, std::optional<DType> dtype) {
    const OpInRelease newest(allReleases().back(), kCpu, op, domain, 1, kNoOptions);
    for (std::int64_t opset = 1; opset <= lastOpsetOf(domain, newest.setting()); ++opset) {
        const std::optional<Schema> schema = OpDefinition::find(op, domain, newest.setting(), opset, {}).schema;
        if (!schema) continue;
        const TypeConstraint* first = schema->inputs.empty() ? nullptr : schema->variable(schema->inputs.front().type);
        if (!dtype || (first && first->allows(*dtype))) return opset;
    }
    return std::nullopt;
}

}  // namespace kernelscope::onnxruntime
