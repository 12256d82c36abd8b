// Puts a record in the place of a verdict that would be a guess.
#include <algorithm>
#include <map>

#include "engine/analysis/record_comparison.h"
#include "engine/analysis/recorded.h"
#include "engine/base/text.h"
#include "engine/framework.h"
#include "engine/selection/rewriter.h"

namespace kernelscope {
namespace {

using namespace records;

constexpr Rule kAsRecorded{.id = "as-recorded", .sentence = "{text}", .upstream = "the dump, log or profile itself"};

/// The nearest thing to candidates for a message that lists none: the dtypes that the op's kernels take first.
std::string registryOffers(const Analysis& analysis, NodeId op) {
    std::map<std::string_view, std::vector<std::string>> offers;
    for (const OpEntry& entry : analysis.registry->entriesOf(analysis.graph[op].op)) {
        for (const Kernel& kernel : entry.kernels) {
            if (kernel.inputs.empty() || kernel.inputs.front().dtype == DType::Blank) continue;
            std::vector<std::string>& dtypes = offers[kernel.backend.view()];
            const std::string_view dtype = nameOf(kernel.inputs.front().dtype);
            if (std::ranges::find(dtypes, dtype) == dtypes.end()) dtypes.emplace_back(dtype);
        }
    }
    if (offers.empty() || analysis.registry->details.find("assumed")) return {};
    std::vector<std::string> parts;
    parts.reserve(offers.size());
    for (const auto& [backend, dtypes] : offers)
        parts.push_back(fmt::format("{} on {}", listed(dtypes, "or"), backend));
    return fmt::format(" In the registry {}, which may not be your release's, it takes {}.",
                       analysis.registry->info.name, fmt::join(parts, "; "));
}

std::shared_ptr<const Trace> traceOfRecord(const Analysis& analysis, const Recorded& record, const Trace& guess,
                                           std::string_view offers) {
    Trace trace{.query = guess.query};

    Verdict& verdict = trace.verdict;
    verdict.status = record.status.value_or(hasPorts(record) ? Status::Exact : Status::Unknown);
    const Backend* backend = findBackend(record.backend);
    verdict.fellBack = !record.backend.empty() && (!hasPorts(record) || (backend && backend->isFallback));
    if (hasPorts(record)) {
        verdict.selected = trace.add({kernelOf(record)}).front();
        trace.recordIsCandidate = recordedCandidate(analysis, record, guess).has_value();
        trace.facts.set("among_candidates", trace.recordIsCandidate);
    }
    std::string text = fmt::format("The framework {}. {}{}", deedOf(record), record.diagnosis, offers);
    if (!record.status && hasPorts(record)) text += " It counts as exact for want of a record of its precision.";
    text.erase(text.find_last_not_of(". ") + 1);
    verdict.why = {&kAsRecorded, std::nullopt, {{"text", std::move(text)}}};
    return std::make_shared<const Trace>(std::move(trace));
}

}  // namespace

void withholdGuesses(Analysis& analysis) {
    std::size_t withheld = 0;
    for (const NodeId op : analysis.graph.ops()) {
        const Recorded* record = recordInForce(analysis, op);
        if (!record) continue;
        const bool weCannotTell = hasPorts(*record) && analysis.trace(op).verdict.status == Status::Unknown;
        if (record->comparable && !weCannotTell) continue;
        ++withheld;
        Decision& decision = analysis.decisions[indexOf(op)];
        const bool asksWhatWouldWork =
            !record->message.empty() && !record->refused && analysis.graph[op].inputs.empty();
        decision = {
            traceOfRecord(analysis, *record, *decision.trace, asksWhatWouldWork ? registryOffers(analysis, op) : "")};
        Rewriter(analysis).restore(op);
        const std::vector<TensorType>& outputs = analysis.graph[op].outputs;
        for (std::uint32_t index = 0; index < outputs.size(); ++index) {
            const bool given = index < record->outputs.size();
            analysis.states[analysis.slotOf(Value{op, index})] =
                given ? record->outputs[index] : Port{outputs[index].dtype};
        }
    }
    if (withheld == 0 || withheld < analysis.graph.ops().size()) return;
    analysis.conversions.clear();
    analysis.placements.clear();
    std::ranges::fill(analysis.lastConversion, std::nullopt);
}

}  // namespace kernelscope
