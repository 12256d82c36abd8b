#include "engine/analysis/record_comparison.h"

#include <algorithm>

#include "engine/analysis/recorded.h"
#include "engine/base/text.h"
#include "engine/ops/dialect.h"

namespace kernelscope {
namespace records {
namespace {

constexpr Rule kOtherTarget{"record.other-target", "it is of another framework or device", ""};
constexpr Rule kInputsChanged{"record.inputs-changed", "the node's inputs have changed since", ""};
constexpr Rule kWhatIf{"record.what-if", "this is a what-if", ""};

bool sameFormat(const Analysis& analysis, Symbol left, Symbol right) {
    return left == right || dialectNamed(analysis.policy->info().dialect).sameFormat(left, right);
}

bool isRecordedKernel(const Analysis& analysis, const Recorded& record, const Kernel& kernel) {
    return differingPorts(analysis, record, kernel).empty() &&
           (record.backend.empty() || record.backend == kernel.backend);
}

}  // namespace

bool hasPorts(const Recorded& record) { return !record.inputs.empty() || !record.outputs.empty(); }
Kernel kernelOf(const Recorded& record) { return {record.backend, record.inputs, record.outputs}; }

std::string deedOf(const Recorded& record) {
    if (record.status == Status::Unmatched)
        return record.refused ? "refused it before choosing a kernel" : "found no kernel";
    const std::string where = record.backend.empty() ? "" : fmt::format(" on {}", record.backend);
    if (hasPorts(record)) return fmt::format("chose {}{}", signatureOf(kernelOf(record)), where);
    if (record.status && record.status != Status::Exact)
        return fmt::format("ran it with {} precision", nameOf(*record.status));
    if (!record.priorityFormat.empty()) return fmt::format("gave it the priority format {}", record.priorityFormat);
    return fmt::format("ran it{}", where);
}

std::vector<PortRef> differingPorts(const Analysis& analysis, const Recorded& record, const Kernel& kernel) {
    const auto samePort = [&analysis](Port recorded, Port ours) {
        const bool eitherUnknown = recorded.dtype == DType::Unknown || ours.dtype == DType::Unknown;
        return sameFormat(analysis, recorded.format, ours.format) && (eitherUnknown || recorded.dtype == ours.dtype);
    };
    std::vector<PortRef> ports;
    for (std::size_t index = 0; index < std::min(record.inputs.size(), kernel.inputs.size()); ++index) {
        if (!samePort(record.inputs[index], kernel.inputs[index])) ports.push_back(inputPort(index));
    }
    for (std::size_t index = 0; index < std::min(record.outputs.size(), kernel.outputs.size()); ++index) {
        if (!samePort(record.outputs[index], kernel.outputs[index])) ports.push_back(outputPort(index));
    }
    return ports;
}

std::optional<std::size_t> recordedCandidate(const Analysis& analysis, const Recorded& record, const Trace& trace) {
    for (std::size_t index = 0; index < trace.candidates.size(); ++index) {
        const Kernel& kernel = trace.candidates[index].kernel;
        if (!(kernel.inputs.empty() && kernel.outputs.empty()) && isRecordedKernel(analysis, record, kernel))
            return index;
    }
    return std::nullopt;
}

const Rule* whyVoid(const Analysis& analysis, NodeId op) {
    const Node& node = analysis.graph[op];
    const Recorded& record = *node.recorded;
    if (!analysis.policy->info().name.starts_with(record.policy.view())) return &kOtherTarget;
    const auto dtypeOf = [&analysis](Value input) { return analysis.graph.typeOf(input).dtype; };
    if (record.inputDTypes && !std::ranges::equal(*record.inputDTypes, node.inputs, {}, {}, dtypeOf)) {
        return &kInputsChanged;
    }
    const bool reducesNoMore = record.status == Status::Reduced && analysis.options["reduce_precision"] == Json(false);
    const bool isWhatIf =
        node.pin || reducesNoMore || (hasPorts(record) && !analysis.options["disabled_backends"].items().empty());
    return isWhatIf && record.comparable ? &kWhatIf : nullptr;
}

}  // namespace records

using namespace records;

const Recorded* recordInForce(const Analysis& analysis, NodeId op) {
    const Recorded* record = analysis.graph[op].recorded.get();
    return record && !whyVoid(analysis, op) ? record : nullptr;
}

Status Analysis::statusOf(NodeId op) const {
    const Recorded* record = recordInForce(*this, op);
    return record && record->status && agreesWithRecord(op) != true ? *record->status : trace(op).verdict.status;
}

bool Analysis::isRefused(NodeId op) const {
    if (statusOf(op) != Status::Unmatched) return false;
    const Recorded* record = recordInForce(*this, op);
    if (record && record->status == Status::Unmatched) return record->refused;
    const Rule* rule = trace(op).verdict.why.rule;
    return rule && rule->role == Rule::Role::Refusal;
}

std::optional<bool> Analysis::agreesWithRecord(NodeId op) const {
    const Recorded* record = recordInForce(*this, op);
    if (!record || !record->comparable) return std::nullopt;
    const Trace& ours = trace(op);
    const Kernel* kernel = ours.selectedKernel();
    if (hasPorts(*record) && (ours.verdict.status == Status::Unknown || ours.facts.find("among_candidates")))
        return std::nullopt;
    if (hasPorts(*record)) return kernel && isRecordedKernel(*this, *record, *kernel);
    if (record->status) return record->status == ours.verdict.status;
    if (!record->backend.empty()) return kernel && kernel->backend == record->backend;
    if (record->priorityFormat.empty()) return std::nullopt;
    return kernel && sameFormat(*this, record->priorityFormat, ours.priorityFormat);
}

}  // namespace kernelscope
