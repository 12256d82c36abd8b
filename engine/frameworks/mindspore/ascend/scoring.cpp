#include "engine/frameworks/mindspore/ascend/scoring.h"

#include <algorithm>
#include <array>

#include <set>
#include "engine/frameworks/mindspore/ascend/formats.h"

namespace kernelscope::ascend {
namespace {

constexpr std::string_view kCounting = "kernel_select_ascend.cc: UpdateCurMatchCounts";
constexpr Rule kTie{"tie-keeps-first",
                    "kernel {winner} ties with kernel {rival} on every count, and wins because it is listed first",
                    "kernel_select_ascend.cc: PriorityChooseItem"};
// By position.
constexpr auto kWins = std::to_array<Rule>({
    {"ascend.won-on-dtype", "kernel {winner} won on dtype: {port} is already in {has}", kCounting},
    {"ascend.won-on-format", "kernel {winner} won on format: {port} is already in {has}", kCounting},
    {"ascend.won-on-priority", "kernel {winner} won on the preferred format: it has {port} in {has}", kCounting},
    {"ascend.won-on-default", "kernel {winner} won on the default format, in which it takes {port}", kCounting},
    {"ascend.won-on-output", "kernel {winner} won on output dtype: it gives {port} as {has}", kCounting},
});
constexpr Rule kAllZero{"ascend.all-zero",
                        "every count is zero: nothing about the inputs speaks for this kernel, yet it is taken",
                        kCounting};
constexpr Rule kWeightsOutvote{"ascend.weights-outvote",
                               "the weights outvoted the activations, which alone would have chosen kernel {rival}",
                               kCounting};
constexpr Rule kFreshWeightScores{
    "ascend.fresh-source-scores",
    "{port} is not placed yet, but still counts as lying in the default format, and that decided", kCounting};
constexpr Rule kPriorityDropped{
    "ascend.priority-dropped",
    "the preferred format became the default one because {port} lies in {format}; the order of the inputs matters here",
    "kernel_select_ascend.cc: GetPriorityMatchFormat"};
constexpr Rule kPriorityByRank{"ascend.priority-by-rank",
                               "the inputs' ranks changed the preferred format from {from} to {to}",
                               "kernel_select_ascend.cc: GetPriorityMatchFormat"};
constexpr Rule kOutputPrecision{"ascend.output-precision",
                                "{port} counts as {dtype}, because its producer has output_precision", kCounting};
constexpr Rule kLeftOut{"ascend.akg-leaves-out",
                        "an AKG kernel leaves {port}, a value that is not placed yet, out of its counts", kCounting};

struct Priority {
    Symbol format = kNc1hwc0;
    std::optional<Reason> quirk;
};

Priority priorityOf(const Release& release, const Query& query) {
    Priority priority;
    bool taken = false;
    for (std::size_t index = 0; index < query.inputs.size(); ++index) {
        const QueryInput& input = query.inputs[index];
        const Symbol format = input.device.format;
        if (!taken && input.featureMap && release.isSpecial(format)) {
            priority = {format};
            taken = true;
        }
        if (format != priority.format && format != kDefaultFormat && priority.format != kDefaultFormat) {
            priority = {kDefaultFormat, Reason{&kPriorityDropped, inputPort(index), {{"format", format}}}};
        }
    }
    const Symbol byRank = release.priorityByRank(priority.format, query);
    if (byRank == priority.format) return priority;
    return {byRank, Reason{&kPriorityByRank, std::nullopt, {{"from", priority.format}, {"to", byRank}}}};
}

std::optional<DType> outputPrecisionAt(const Query& query, std::size_t input) {
    if (query.hints.isNull()) return std::nullopt;
    const Json* name = query.hints["output_precision"].find(std::to_string(input));
    return name ? parseDType(name->text()) : std::nullopt;
}

std::vector<Credit> creditsOf(const Release& release, const Query& query, const Kernel& kernel, Symbol priority) {
    std::vector<Credit> credits;
    credits.reserve(3 * kernel.inputs.size() + kernel.outputs.size());
    for (std::size_t index = 0; index < std::min(query.inputs.size(), kernel.inputs.size()); ++index) {
        const QueryInput& input = query.inputs[index];
        const Port port = kernel.inputs[index];
        const int worth = input.present ? release.worthOf(input, kernel.backend) : 0;
        const auto credit = [&](Position position, bool earned) {
            if (earned && worth > 0) credits.push_back({position, inputPort(index), worth});
        };
        credit(DTypeCount, port.dtype == outputPrecisionAt(query, index).value_or(input.device.dtype));
        credit(FormatCount, port.format == input.device.format);
        credit(PriorityCount, port.format == priority);
        credit(DefaultCount, release.countsAsDefault(port.format));
    }
    for (std::size_t index = 0; index < std::min(query.outputs.size(), kernel.outputs.size()); ++index) {
        const Port port = kernel.outputs[index];
        if (release.scoresOutputFormats() && port.format == priority)
            credits.push_back({PriorityCount, outputPort(index), 1});
        if (port.dtype == query.outputs[index].dtype) credits.push_back({OutputDTypeCount, outputPort(index), 1});
    }
    return credits;
}

// The winner's credits at a position that the rival lacks, and as negative points the reverse.
std::vector<Credit> marginOf(const Trace& trace, std::size_t winner, std::size_t rival, std::size_t position) {
    std::vector<Credit> margin;
    for (const auto& [own, other, sign] : {std::tuple(winner, rival, 1), std::tuple(rival, winner, -1)}) {
        std::set<std::tuple<Side, std::size_t, int>> others;
        for (const Credit& credit : *trace.candidates[other].credits) {
            if (credit.position == position) others.emplace(credit.from.side, credit.from.index, credit.points);
        }
        for (const Credit& credit : *trace.candidates[own].credits) {
            if (credit.position != position || others.contains({credit.from.side, credit.from.index, credit.points}))
                continue;
            margin.push_back({position, credit.from, sign * credit.points});
        }
    }
    return margin;
}

void explainWin(const Release& release, const Query& query, std::size_t rival, const Priority& priority, Trace& trace) {
    const std::size_t winner = *trace.verdict.selected;
    const Arg winnerArg{"winner", static_cast<std::int64_t>(winner)},
        rivalArg{"rival", static_cast<std::int64_t>(rival)};
    const auto position = trace.decidingPosition(rival);
    if (!position) {
        trace.verdict.decidedBy = Reason{&kTie, std::nullopt, {winnerArg, rivalArg}};
        return;
    }
    const std::vector<Credit> margin = marginOf(trace, winner, rival, *position);
    const PortRef port = std::ranges::max(margin, {}, &Credit::points).from;
    const Port has = trace.selectedKernel()->at(port);
    const bool onDType = *position == DTypeCount || *position == OutputDTypeCount;
    trace.verdict.decidedBy = Reason{
        &kWins[*position], port, {winnerArg, rivalArg, onDType ? Arg{"has", has.dtype} : Arg{"has", has.format}}};

    int featureMapMargin = 0;
    for (const Credit& credit : margin) {
        if (credit.from.side == Side::Input && query.inputs[credit.from.index].featureMap)
            featureMapMargin += credit.points;
    }
    if (featureMapMargin < 0) trace.notes.push_back({&kWeightsOutvote, std::nullopt, {rivalArg}});
    if (*position == PriorityCount && priority.quirk) trace.notes.push_back(*priority.quirk);
    if (*position == FormatCount && isUndecided(query.inputs[port.index]))
        trace.notes.push_back({&kFreshWeightScores, port});
    if (const auto dtype = outputPrecisionAt(query, port.index); dtype && *position == DTypeCount) {
        trace.notes.push_back({&kOutputPrecision, port, {{"dtype", *dtype}}});
    }
    for (std::size_t index = 0; index < query.inputs.size(); ++index) {
        if (release.worthOf(query.inputs[index], trace.selectedKernel()->backend) == 0)
            trace.notes.push_back({&kLeftOut, inputPort(index)});
    }
}

}  // namespace

std::vector<ScorePosition> scorePositions() {
    return {{"dtype", "The inputs that are already in the kernel's dtype"},
            {"format", "The inputs that are already in the kernel's format"},
            {"priority", "The ports that the kernel has in the preferred format"},
            {"default", "The inputs that the kernel takes in the default format"},
            {"output", "The outputs that the kernel gives in their inferred dtype"}};
}

void selectBest(const Release& release, const Query& query, const CandidateList& survivors, Trace& trace) {
    const Priority priority = priorityOf(release, query);
    trace.priorityFormat = priority.format;
    trace.facts.set("priority_format", priority.format.view());
    std::vector<std::pair<std::vector<int>, std::size_t>> scored;
    for (const std::size_t index : survivors) {
        trace.candidates[index].credits = creditsOf(release, query, trace.candidates[index].kernel, priority.format);
        scored.emplace_back(*trace.counts(index), index);
    }
    const auto takeBest = [&scored] {
        const auto best =
            std::ranges::max_element(scored, {}, [](const auto& entry) -> const auto& { return entry.first; });
        const std::size_t index = best->second;
        scored.erase(best);
        return index;
    };
    trace.verdict.selected = takeBest();
    if (trace.candidates[*trace.verdict.selected].credits->empty()) trace.notes.push_back({&kAllZero});
    if (!scored.empty()) explainWin(release, query, takeBest(), priority, trace);
}

}  // namespace kernelscope::ascend
