#include "engine/analysis/explanation.h"

#include <algorithm>
#include <numeric>

#include "engine/analysis/recorded.h"
#include "engine/base/text.h"
#include "engine/selection/execution.h"

namespace kernelscope {
namespace {

constexpr Rule kOutranked{"record.outranks",
                          "by the framework's own record this node is {status}. Our rules alone say otherwise: {cause}",
                          ""};

std::vector<std::string> sentences(const std::vector<Reason>& reasons) {
    std::vector<std::string> texts;
    texts.reserve(reasons.size());
    for (const Reason& reason : reasons) texts.push_back(asSentence(reason));
    return texts;
}

Explanation explainSource(const Analysis& analysis, NodeId id) {
    const Node& source = analysis.graph[id];
    const Port state = analysis.state({id});
    Explanation result;
    result.answer = state.dtype == DType::Unknown
                        ? fmt::format("This {} {} is not placed on the device: no kernel decided it.",
                                      source.outputs[0].dtype, nameOf(source.kind))
                        : fmt::format("This {} {} lies on the device as {}.", source.outputs[0].dtype,
                                      nameOf(source.kind), toText(state));
    for (const Placement& placement : analysis.placements) {
        if (placement.source != id) continue;
        if (!result.decidedBy.empty()) result.notes.push_back("Before that: " + result.decidedBy);
        result.decidedBy = asSentence(placement.why);
        if (placement.by.node != NodeId::None)
            result.decidedBy += fmt::format(" That op is {}.", analysis.graph[placement.by.node].name);
    }
    return result;
}

// How far a refused kernel is from the node.
std::size_t distanceOf(const Trace& trace, const Kernel& kernel) {
    const Query& query = trace.query;
    if (kernel.inputs.size() != query.inputs.size() || kernel.outputs.size() != query.outputs.size()) return SIZE_MAX;
    std::size_t distance = 0;
    for (const PortRef port : kernel.ports()) {
        const DType own = query.typeAt(port).dtype, taken = kernel.at(port).dtype;
        distance += own == taken ? 0 : isFloat(own) == isFloat(taken) ? 2 + (bitsOf(taken) < bitsOf(own)) : 5;
    }
    return distance;
}

}  // namespace

Reason answerFor(const Analysis& analysis, NodeId op) {
    const Verdict& verdict = analysis.trace(op).verdict;
    const Status status = analysis.statusOf(op);
    if (status == verdict.status) return verdict.why;
    return {&kOutranked, {}, {{"status", std::string(nameOf(status))}}, verdict.why};
}

Explanation explain(const Analysis& analysis, NodeId id) {
    const Node& node = analysis.graph[id];
    Explanation result;
    if (node.isSource()) {
        result = explainSource(analysis, id);
    } else {
        const Trace& trace = analysis.trace(id);
        result = {.answer = asSentence(answerFor(analysis, id)),
                  .decidedBy = trace.verdict.decidedBy ? asSentence(*trace.verdict.decidedBy) : "",
                  .recorded = explainRecord(analysis, id),
                  .warnings = sentences(trace.warnings),
                  .assumptions = sentences(trace.assumptions),
                  .notes = sentences(trace.notes)};
        if (const Rewrite* rewrite = Execution(analysis).rewriteOf(id);
            rewrite && rewrite->kind == Rewrite::Kind::Fuse && !analysis.session) {
            result.notes.push_back(fmt::format("{} One kernel, that of {}, stands for {}.", asSentence(rewrite->why),
                                               analysis.graph[rewrite->removed.back()].name,
                                               counted(rewrite->removed.size(), "node")));
        }
    }
    if (const NodeId origin = analysis.decision(id).assumedFrom; origin != NodeId::None) {
        result.assumptions.push_back(
            fmt::format("It depends on the kernel assumed for {}.", analysis.graph[origin].name));
    }
    if (!node.originalOp.empty() && !node.unmapped && !node.folded && node.originalOp != node.op) {
        result.notes.push_back(fmt::format("The model's {} is taken as {}.", node.originalOp, node.op));
    }
    if (!node.mappingNote.empty()) result.notes.push_back(node.mappingNote.str());
    return result;
}

std::string whyNot(const Policy& policy, const Trace& trace, std::size_t candidate) {
    const auto winner = trace.verdict.selected;
    if (winner == candidate) return "This is the kernel that was selected.";
    if (const Reason* refusal = trace.refusalOf(candidate)) return asSentence(*refusal);
    if (!winner) return asSentence(trace.verdict.why);
    if (trace.query.pin == winner) return fmt::format("Kernel {} is pinned.", *winner);

    const auto own = trace.counts(candidate), best = trace.counts(*winner);
    if (!own || !best) return fmt::format("Kernel {} was taken before this one was looked at.", *winner);
    const auto position = trace.decidingPosition(candidate);
    if (!position) return fmt::format("It ties with kernel {}, which is listed first.", *winner);
    if (*own > *best) return asSentence(trace.verdict.why);
    return fmt::format("It lost to kernel {} on the {} count, {} to {}.", *winner,
                       policy.info().scorePositions[*position].name, (*own)[*position], (*best)[*position]);
}

CandidateList rankedCandidates(const Trace& trace) {
    std::vector<std::tuple<int, std::vector<int>, std::size_t, std::size_t>> keys;
    std::vector<bool> passed(trace.candidates.size());
    for (const Stage& stage : trace.stages) {
        for (const Check& check : stage.checks) passed[check.candidate] = passed[check.candidate] || !check.refusal;
    }
    for (std::size_t index = 0; index < trace.candidates.size(); ++index) {
        std::vector<int> counts = trace.counts(index).value_or(std::vector<int>());
        for (int& count : counts) count = -count;
        const int group = trace.verdict.selected == index ? 0 : trace.candidates[index].credits ? 1 : 2;
        // A kernel that fell at the first hurdle is a farther miss than any that passed one.
        if (group == 2) counts = {passed[index] ? 0 : 1};
        keys.emplace_back(group, std::move(counts), group == 2 ? distanceOf(trace, trace.candidates[index].kernel) : 0,
                          index);
    }
    std::ranges::sort(keys);
    CandidateList ranked;
    for (const auto& key : keys) ranked.push_back(std::get<3>(key));
    return ranked;
}

std::string labelOf(const ConversionStep& step) {
    if (step.from.dtype != step.to.dtype)
        return fmt::format("{} {}→{}", step.op, shortNameOf(step.from.dtype), shortNameOf(step.to.dtype));
    if (step.from.format == step.to.format) return step.op.str();
    const auto brief = [](Symbol format) { return format == kDefaultFormat ? "Default" : format.view(); };
    return fmt::format("{} {}→{}", step.op, brief(step.from.format), brief(step.to.format));
}

bool isRoundTrip(const Selection& selection, std::uint32_t conversion) {
    const std::vector<Conversion>& all = selection.conversions;
    const auto undoesEarlier = [&all](std::uint32_t later, std::optional<std::uint32_t> only) {
        for (auto earlier = all[later].previous; earlier; earlier = all[*earlier].previous) {
            const ConversionStep &first = all[*earlier].step, &second = all[later].step;
            const bool reversed = first.kind == ConversionKind::Cast && second.kind == ConversionKind::Cast &&
                                  first.from.dtype == second.to.dtype;
            if (reversed && only.value_or(*earlier) == *earlier) return true;
        }
        return false;
    };
    // The steps of one edge are recorded in a row.
    for (std::uint32_t later = conversion + 1; later < all.size() && all[later].previous == later - 1; ++later) {
        if (undoesEarlier(later, conversion)) return true;
    }
    return undoesEarlier(conversion, std::nullopt);
}

std::string_view shortName(std::string_view name) {
    const std::string_view last = name.substr(name.rfind('/') + 1);
    return last.empty() ? name : last;
}

}  // namespace kernelscope
