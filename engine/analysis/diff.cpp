#include "engine/analysis/diff.h"

#include <algorithm>
#include <unordered_map>

#include "engine/analysis/explanation.h"
#include "engine/base/text.h"
#include "engine/selection/execution.h"

namespace kernelscope {
namespace {

/// The conversions before the op's inputs, in order.
void collectSteps(const Analysis& analysis, NodeId op, std::vector<ConversionStep>& steps) {
    steps.clear();
    for (std::uint32_t input = 0; input < analysis.graph[op].inputs.size(); ++input) {
        for (const Conversion* conversion : Execution(analysis).insertedBefore({op, input})) {
            if (conversion->step.kind != ConversionKind::Helper) steps.push_back(conversion->step);
        }
    }
}

bool sameKernel(const Kernel* left, const Kernel* right) {
    return left && right ? isSameKernel(*left, *right) : left == right;
}

/// Of a node that was folded, fused or expanded on either side.
bool sameLaunches(const Execution& before, NodeId old, const Execution& after, NodeId now) {
    if (!before.rewriteOf(old) && !after.rewriteOf(now)) return true;
    const auto haveSameKernel = [&](LaunchId left, LaunchId right) {
        return sameKernel(before.kernelOf(left), after.kernelOf(right)) && before[left].op == after[right].op &&
               before[left].standsFor.size() == after[right].standsFor.size();
    };
    const auto stepOf = [](const Insertion& insertion) { return insertion.conversion->step; };
    return std::ranges::equal(before.launchesOf(old), after.launchesOf(now), haveSameKernel) &&
           std::ranges::equal(before.insertionsInside(old), after.insertionsInside(now), {}, stepOf, stepOf);
}

bool sameVerdict(const Analysis& before, NodeId old, const Analysis& after, NodeId now) {
    return before.graph[old].op == after.graph[now].op && before.statusOf(old) == after.statusOf(now) &&
           sameKernel(before.trace(old).selectedKernel(), after.trace(now).selectedKernel()) &&
           sameLaunches(Execution(before), old, Execution(after), now);
}

/// What `choiceText` adds for a node that does not run as it is written.
std::string rewriteText(const Execution& execution, NodeId op) {
    const Rewrite* rewrite = execution.rewriteOf(op);
    if (!rewrite) return {};
    switch (rewrite->kind) {
        case Rewrite::Kind::Fold: return ", not run";
        case Rewrite::Kind::Fuse: return fmt::format(", fused with {}", counted(rewrite->removed.size() - 1, "other"));
        case Rewrite::Kind::Expand: break;
    }
    const std::size_t conversions = execution.insertionsInside(op).size();
    return fmt::format(", as {}{}", counted(execution.launchesOf(op).size(), "kernel"),
                       conversions > 0 ? " and " + counted(conversions, "conversion") : "");
}

/// For each id of `after`, the op of `before` that has its name.
std::vector<NodeId> namesakes(const Graph& before, const Graph& after) {
    // After an edit nearly every op has kept its id, which spares the look-up by name.
    const auto keptItsId = [&](NodeId op) {
        return before.contains(op) && after.contains(op) && !before[op].isSource() && !after[op].isSource() &&
               (&before[op] == &after[op] || before[op].name == after[op].name);
    };
    std::vector<NodeId> olds(after.idLimit(), NodeId::None);
    std::unordered_map<std::string_view, NodeId> moved;
    for (const NodeId op : before.ops()) {
        if (keptItsId(op)) {
            olds[indexOf(op)] = op;
        } else {
            moved.emplace(before[op].name, op);
        }
    }
    for (const NodeId op : after.ops()) {
        if (olds[indexOf(op)] != NodeId::None) continue;
        if (const auto found = moved.find(after[op].name); found != moved.end()) olds[indexOf(op)] = found->second;
    }
    return olds;
}

}  // namespace

Difference diff(const Analysis& before, const Analysis& after) {
    const std::vector<NodeId> olds = namesakes(before.graph, after.graph);
    std::vector<bool> paired(before.graph.idLimit());
    std::vector<ConversionStep> oldSteps, steps;
    Difference difference{.before = before.summary, .after = after.summary};
    for (const NodeId op : after.graph.ops()) {
        const NodeId old = olds[indexOf(op)];
        if (old != NodeId::None) {
            paired[indexOf(old)] = true;
            collectSteps(before, old, oldSteps);
            collectSteps(after, op, steps);
            if (sameVerdict(before, old, after, op) && oldSteps == steps) continue;
        }
        difference.changes.push_back({after.graph[op].name, old, op});
    }
    for (const NodeId op : before.graph.ops()) {
        if (!paired[indexOf(op)]) difference.changes.push_back({before.graph[op].name, op, NodeId::None});
    }
    return difference;
}

std::string choiceText(const Analysis& analysis, NodeId op) {
    if (op == NodeId::None) return "absent";
    std::string text(nameOf(analysis.statusOf(op)));
    if (const Kernel* kernel = analysis.trace(op).selectedKernel())
        text += fmt::format(": {} {}", kernel->backend, signatureOf(*kernel));
    text += rewriteText(Execution(analysis), op);
    std::vector<std::string> labels;
    std::vector<ConversionStep> steps;
    collectSteps(analysis, op, steps);

    for (const ConversionStep& step : steps) labels.push_back(labelOf(step));
    return labels.empty() ? text : fmt::format("{}, after {}", text, listed(labels));
}

std::string effectText(const Summary& before, const Summary& after) {
    std::vector<std::string> parts;
    const auto compare = [&parts](std::string_view what, std::size_t old, std::size_t now) {
        if (old != now) parts.push_back(fmt::format("{} {} → {}", what, old, now));
    };
    compare("no kernel", before.count(Status::Unmatched), after.count(Status::Unmatched));
    for (const Status status : {Status::Unmapped, Status::Reduced, Status::Raised, Status::Unknown})
        compare(nameOf(status), before.count(status), after.count(status));
    compare("fell back", before.fellBack, after.fellBack);
    compare("ops", before.ops(), after.ops());
    if (before.launches > 0 && after.launches > 0) compare("kernels that run", before.launches, after.launches);
    if (before.failedInSession != after.failedInSession)
        parts.emplace_back(after.failedInSession ? "the model no longer loads" : "the model loads");
    compare("conversions", before.conversions(), after.conversions());
    if (before.convertedBytes != after.convertedBytes) {
        parts.push_back(fmt::format("converted bytes about {} → {}",
                                    partlyKnownBytesText(before.convertedBytes, before.unsizedConversions > 0),
                                    partlyKnownBytesText(after.convertedBytes, after.unsizedConversions > 0)));
    }
    return parts.empty() ? "no count changes" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace kernelscope
