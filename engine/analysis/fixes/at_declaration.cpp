// A value whose declared dtype is not the one that its op gives, as converters to float16 leave behind.
#include <algorithm>

#include "engine/analysis/fixes/proposal.h"
#include "engine/base/text.h"
#include "engine/editing/casts.h"

namespace kernelscope::fixes {

bool hasClash(const Analysis& analysis, const Problem& problem) {
    return std::ranges::any_of(problem.nodes,
                               [&](NodeId op) { return analysis.graph[op].clash && analysis.isRefused(op); });
}

std::vector<Proposal> proposeAtDeclaration(const Analysis& analysis, const Graph& typed, const Problem& problem) {
    Proposal casts, declarations;
    for (const NodeId op : problem.nodes) {
        const Node& node = typed[op];
        if (!node.clash || !node.clash->ofDTypes || node.body) continue;
        const std::vector<TensorType> given = inferOutputs(typed, node, languageOf(analysis)).types;
        if (isCast(node)) {
            casts.edits.emplace_back(edit::RetargetCast{op, node.outputs[0].dtype});
            casts.changes.push_back({given[0].dtype, node.outputs[0].dtype});
        }
        for (Value value{op, 0}; value.output < node.outputs.size(); ++value.output) {
            const DType dtype = given[value.output].dtype;
            // Of a graph's output, only its author knows which of the two was meant.
            if (dtype == DType::Unknown || dtype == typed.typeOf(value).dtype ||
                std::ranges::count(typed.outputs, value) > 0)
                continue;
            declarations.edits.emplace_back(edit::SetType{value, {dtype, typed.typeOf(value).shape}});
        }
    }
    casts.title = fmt::format("Have {} give the dtype that is declared", counted(casts.edits.size(), "Cast"));
    declarations.title = fmt::format("Correct the declared dtype of {}", counted(declarations.edits.size(), "value"));
    std::vector<Proposal> proposals{std::move(declarations), std::move(casts)};
    std::erase_if(proposals, [](const Proposal& proposal) { return proposal.edits.empty(); });
    return proposals;
}

}  // namespace kernelscope::fixes
