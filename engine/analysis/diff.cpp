#include "engine/analysis/diff.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "engine/analysis/explanation.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

std::vector<ConversionStep> stepsInto(const Analysis& analysis, NodeId op) {
    std::vector<ConversionStep> steps;
    for (std::uint32_t input = 0; input < analysis.graph[op].inputs.size(); ++input) {
        for (const std::uint32_t index : analysis.conversionsTo({op, input})) {
            if (analysis.conversions[index].step.kind != ConversionKind::Helper)
                steps.push_back(analysis.conversions[index].step);
        }
    }
    return steps;
}

bool sameKernel(const Kernel* left, const Kernel* right) {
    if (!left || !right) return left == right;
    return left->backend == right->backend && left->inputs == right->inputs && left->outputs == right->outputs;
}

bool sameChoice(const Analysis& before, NodeId old, const Analysis& after, NodeId now) {
    return before.graph[old].op == after.graph[now].op && before.statusOf(old) == after.statusOf(now) &&
           sameKernel(before.trace(old).selectedKernel(), after.trace(now).selectedKernel()) &&
           stepsInto(before, old) == stepsInto(after, now);
}

}  // namespace

Difference diff(const Analysis& before, const Analysis& after) {
    std::unordered_map<std::string_view, NodeId> unpaired;
    for (const NodeId op : before.graph.ops()) unpaired.emplace(before.graph[op].name, op);

    Difference difference{.before = before.summary, .after = after.summary};
    for (const NodeId op : after.graph.ops()) {
        const auto namesake = unpaired.extract(after.graph[op].name);
        const NodeId old = namesake ? namesake.mapped() : NodeId::None;
        if (!namesake || !sameChoice(before, old, after, op))
            difference.changes.push_back({after.graph[op].name, old, op});
    }
    for (const NodeId op : before.graph.ops()) {
        if (unpaired.contains(before.graph[op].name))
            difference.changes.push_back({before.graph[op].name, op, NodeId::None});
    }
    return difference;
}

std::string choiceText(const Analysis& analysis, NodeId op) {
    if (op == NodeId::None) return "absent";
    std::string text(nameOf(analysis.statusOf(op)));
    if (const Kernel* kernel = analysis.trace(op).selectedKernel())
        text += fmt::format(": {} {}", kernel->backend, signatureOf(*kernel));
    std::vector<std::string> labels;
    for (const ConversionStep& step : stepsInto(analysis, op)) labels.push_back(labelOf(step));
    return labels.empty() ? text : fmt::format("{}, after {}", text, listed(labels));
}

std::string effectText(const Summary& before, const Summary& after) {
    std::vector<std::string> parts;
    const auto compare = [&parts](std::string_view what, std::size_t old, std::size_t now) {
        if (old != now) parts.push_back(fmt::format("{} {} → {}", what, old, now));
    };
    compare("no kernel", before.count(Status::Unmatched), after.count(Status::Unmatched));
    for (const Status status : {Status::Unmapped, Status::Reduced, Status::Raised})
        compare(nameOf(status), before.count(status), after.count(status));
    compare("fell back", before.fellBack, after.fellBack);
    const auto opsOf = [](const Summary& summary) {
        return std::accumulate(summary.byStatus.begin(), summary.byStatus.end(), std::size_t{0});
    };
    compare("ops", opsOf(before), opsOf(after));
    compare("conversions", before.conversions(), after.conversions());
    if (before.convertedBytes != after.convertedBytes) {
        parts.push_back(fmt::format("converted bytes about {} → {}", bytesText(before.convertedBytes),
                                    bytesText(after.convertedBytes)));
    }
    return parts.empty() ? "no count changes" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace kernelscope
