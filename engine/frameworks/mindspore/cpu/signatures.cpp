#include "engine/frameworks/mindspore/cpu/signatures.h"

#include <algorithm>

#include "engine/base/text.h"

namespace kernelscope::mindspore_cpu {
namespace {

constexpr std::string_view kSelect = "kernel_select_cpu.cc: SetKernelInfo";

constexpr Rule kOtherInputCount{"mindspore-cpu.other-input-count",
                                "the node has {actual}, but this kernel has {declared}", kSelect};
constexpr Rule kOtherOutputCount{"mindspore-cpu.other-output-count",
                                 "the node has {actual}, but this kernel has {declared}", kSelect};
constexpr Rule kOtherDType{"mindspore-cpu.other-dtype", "{port} is {actual}, but this kernel has {declared}", kSelect};
constexpr Rule kUnknownOp{"mindspore-cpu.unknown-op", "{op} has no CPU kernel", kSelect};
constexpr Rule kMisspeltOp{"mindspore-cpu.unknown-op-near", "{op} has no CPU kernel; the nearest name is {nearest}",
                           kSelect};
constexpr Rule kNoneHasPorts{"mindspore-cpu.none-has-ports", "no CPU kernel of {op} has {inputs} and {outputs}",
                             kSelect};
constexpr Rule kNoneTakesDType{"mindspore-cpu.none-takes-dtype",
                               "no CPU kernel of {op} takes {dtype} at {port}, only {offered}", kSelect};
constexpr Rule kNoneTakesCombination{"mindspore-cpu.none-takes-combination",
                                     "no CPU kernel of {op} takes these dtypes together: {dtypes}", kSelect};
constexpr Rule kUnknownDType{"mindspore-cpu.unknown-dtype",
                             "the dtype of {port} is not known, and another kernel may be the one for it", ""};

std::optional<Reason> refuseCount(const Rule& rule, std::string_view noun, std::size_t actual, std::size_t declared) {
    if (actual == declared) return std::nullopt;
    return Reason{&rule, std::nullopt, {{"actual", counted(actual, noun)}, {"declared", counted(declared, noun)}}};
}

std::string dtypesAt(const std::vector<const Kernel*>& kernels, std::size_t input) {
    std::vector<std::string> names;
    for (const Kernel* kernel : kernels) {
        const std::string_view name = nameOf(kernel->inputs[input].dtype);
        if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
    }
    return listed(names, "or");
}

}  // namespace

std::vector<Kernel> signaturesOf(Symbol op, const Setting& setting) {
    std::vector<Kernel> signatures;
    if (const std::vector<Kernel>* own = setting.listedKernels(op)) {
        std::ranges::copy_if(*own, std::back_inserter(signatures), [](const Kernel& k) { return k.backend == "CPU"; });
        return signatures;
    }
    for (const OpEntry& entry : setting.registry.entriesOf(op)) {
        for (const Kernel& kernel : entry.kernels) {
            if (kernel.backend != "CPU") continue;
            Kernel& signature = signatures.emplace_back(kernel);
            for (const JsonMember& detail : entry.details.members()) signature.details.set(detail.key, detail.value);
        }
    }
    return signatures;
}

Query& queryWithoutAbsentEnd(Walk& walk, NodeId op) {
    Query& query = walk.queryFor(op);
    while (!query.inputs.empty() && !query.inputs.back().present) query.inputs.pop_back();
    return query;
}

std::optional<Reason> refuseInputCount(const Query& query, const Kernel& kernel) {
    return refuseCount(kOtherInputCount, "input", query.inputs.size(), kernel.inputs.size());
}

std::optional<Reason> refuseOutputCount(const Query& query, const Kernel& kernel) {
    return refuseCount(kOtherOutputCount, "output", query.outputs.size(), kernel.outputs.size());
}

Reason otherDType(PortRef port, DType actual, DType declared) {
    return {&kOtherDType, port, {{"actual", actual}, {"declared", declared}}};
}

void dropUnvisited(Trace& trace, const Query& query) {
    if (query.pin) return;
    const std::size_t last = *trace.verdict.selected;
    trace.candidates.resize(last + 1);
    trace.candidates.shrink_to_fit();
    for (Stage& stage : trace.stages) {
        std::erase_if(stage.checks, [last](const Check& check) { return check.candidate > last; });
        stage.checks.shrink_to_fit();
    }
}

Reason whyNoSignatures(Symbol op, const Setting& setting) {
    const Symbol nearest = setting.listedKernels(op) ? Symbol() : setting.registry.nearestOp(op);
    if (nearest.empty() || nearest == op) return {&kUnknownOp, std::nullopt, {{"op", op}}};
    return {&kMisspeltOp, std::nullopt, {{"op", op}, {"nearest", nearest}}};
}

Reason whyNoneFits(const Trace& trace, const Query& query,
                   const std::function<std::optional<DType>(const Kernel&, std::size_t)>& refusedDType) {
    std::vector<const Kernel*> sized;
    for (std::size_t index = 0; index < trace.candidates.size(); ++index) {
        const Reason* refusal = trace.refusalOf(index);
        const Kernel& kernel = trace.candidates[index].kernel;
        const bool otherOutputs = refusal && refusal->rule == &kOtherOutputCount;
        if (kernel.inputs.size() == query.inputs.size() && !otherOutputs) sized.push_back(&kernel);
    }
    if (sized.empty()) {
        return {&kNoneHasPorts,
                std::nullopt,
                {{"op", query.op},
                 {"inputs", counted(query.inputs.size(), "input")},
                 {"outputs", counted(query.outputs.size(), "output")}}};
    }

    std::vector<std::string> dtypes;
    for (std::size_t input = 0; input < query.inputs.size(); ++input) {
        if (std::ranges::all_of(sized,
                                [&](const Kernel* kernel) { return refusedDType(*kernel, input).has_value(); })) {
            const DType dtype = *refusedDType(*sized.front(), input);
            return {&kNoneTakesDType,
                    inputPort(input),
                    {{"op", query.op}, {"dtype", dtype}, {"offered", dtypesAt(sized, input)}}};
        }
        const QueryInput& own = query.inputs[input];
        const bool placed = own.origin == NodeKind::Op && own.device.dtype != DType::Unknown;
        dtypes.emplace_back(nameOf(placed ? own.device.dtype : own.type.dtype));
    }
    return {&kNoneTakesCombination, std::nullopt, {{"op", query.op}, {"dtypes", listed(dtypes)}}};
}

void assumeUnknownDTypes(Trace& trace, const Query& query) {
    const auto unknown = std::ranges::find_if(query.inputs, [](const QueryInput& input) {
        return input.present && input.origin != NodeKind::Scalar && input.type.dtype == DType::Unknown;
    });
    if (unknown == query.inputs.end()) return;
    trace.assumptions.push_back({&kUnknownDType, inputPort(unknown - query.inputs.begin()), {}});
}

}  // namespace kernelscope::mindspore_cpu
