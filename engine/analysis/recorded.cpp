#include "engine/analysis/recorded.h"

#include "engine/base/text.h"

namespace kernelscope {

Status Analysis::statusOf(NodeId op) const {
    const Recorded* recorded = graph[op].recorded.get();
    return recorded && recorded->status ? *recorded->status : trace(op).verdict.status;
}

std::optional<bool> Analysis::agreesWithRecord(NodeId op) const {
    const Recorded* recorded = graph[op].recorded.get();
    if (!recorded) return std::nullopt;
    if (recorded->inputs.empty() && recorded->outputs.empty()) {
        return recorded->status ? std::optional(recorded->status == trace(op).verdict.status) : std::nullopt;
    }
    const Kernel* kernel = trace(op).selectedKernel();
    return kernel && kernel->inputs == recorded->inputs && kernel->outputs == recorded->outputs;
}

std::string explainRecord(const Analysis& analysis, NodeId op) {
    const auto agrees = analysis.agreesWithRecord(op);
    if (!agrees) return {};
    const Recorded& recorded = *analysis.graph[op].recorded;
    if (*agrees) return "This is what the framework recorded.";
    return fmt::format("The framework recorded {} instead, and that is what ran.",
                       signatureOf({{}, recorded.inputs, recorded.outputs}));
}

}  // namespace kernelscope
