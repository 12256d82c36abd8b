#include "engine/analysis/fixes/choosing.h"

#include <algorithm>

#include "engine/analysis/fixes/excerpt.h"
#include "engine/analysis/fixes/judging.h"
#include "engine/analysis/recorded.h"
#include "engine/base/text.h"
#include "engine/graph/narrowing.h"
#include "engine/writers/model_writer.h"

namespace kernelscope::fixes {
namespace {

constexpr std::size_t kMostOpsTriedWhole = 64;
/// In a larger graph, for causes that no excerpt can hold.
constexpr std::size_t kMostWholeTrials = 8;

std::vector<Proposal> proposalsFor(const Analysis& site, const Graph& typed, const Problem& problem, bool atCause,
                                   Progress& progress) {
    std::vector<Proposal> proposals = proposeAtDeclaration(site, typed, problem);
    // A change at the cause forgets declared types, and so would seem to mend a clash with one. Casts keep them.
    if (atCause && !hasClash(site, problem)) proposals = proposeAtCause(site, typed, problem);
    if (onlyCosts(problem)) return proposals;
    if (auto casts = proposeCasts(site, typed, problem, progress)) proposals.push_back(std::move(*casts));
    if (hasClash(site, problem)) return proposals;
    if (auto inside = proposeInBodies(site, typed, problem, progress)) proposals.push_back(std::move(*inside));
    return proposals;
}

/// `site` is the whole graph or an excerpt, and the ids are its own.
Choice chooseAt(const Analysis& site, const Graph& typed, const Problem& problem, bool atCause, Progress& progress) {
    // A model has callers, and they have its numbers. So it keeps its inputs and outputs, and narrows no op that works.
    const bool isModel = writerFor(*site.document) != nullptr;
    using Merit = std::tuple<bool, bool, std::size_t, bool, std::size_t, Loss, std::size_t>;
    std::multimap<Merit, Tried> ranked;
    Choice choice{.whyNone = "No other dtype helps, whether at the cause or between Casts."};
    for (Proposal& proposal : proposalsFor(site, typed, problem, atCause, progress)) {
        if (std::ranges::any_of(proposal.changes, [](DTypeChange c) { return castRuinsValues(c.from, c.to); }))
            continue;
        auto result = whatIf(site, proposal.edits, progress);
        if (const std::string fault = faultOf(problem, proposal.addedCasts, site, *result); !fault.empty()) {
            if (helps(problem, site, *result))
                choice.whyNone = fmt::format("\"{}\" was tried, but it {}.", proposal.title, fault);
            continue;
        }
        const bool changes = isModel && changesInterface(site.graph, result->graph);
        const Summary& summary = result->summary;
        // Smaller is better. Among equals the earlier proposal stays, and those at the cause come first.
        // NumPy has no bfloat16, so most callers could not feed it anyway.
        const bool onlyLeavesBFloat = std::ranges::all_of(proposal.changes, [](DTypeChange change) {
            return change == DTypeChange{DType::BFloat16, DType::Float32};
        });
        const Merit merit{changes && !onlyLeavesBFloat,
                          isModel && proposal.reachesWorkingOps && proposal.loss() != Loss::None,
                          summary.count(Status::Unmatched),
                          proposal.loss() == Loss::Truncation,
                          summary.fellBack,
                          proposal.loss(),
                          result->graph.ops().size()};
        proposal.risk = riskOf(proposal, site, *result);
        ranked.emplace(merit, Tried{std::move(proposal), diff(site, *result), std::move(result), changes});
        for (auto other = std::next(ranked.begin()); other != ranked.end(); ++other) other->second.result = nullptr;
    }
    for (auto& [merit, tried] : ranked) choice.ranked.push_back(std::move(tried));
    return choice;
}

/// An edit sets a record aside. So a change proves nothing unless our rules fail there too.
bool rulesReproduce(const Analysis& site, const Problem& problem, Progress& progress) {
    const auto hasRecord = [&site](NodeId op) { return recordInForce(site, op) != nullptr; };
    if (site.session || onlyCosts(problem) || std::ranges::none_of(problem.nodes, hasRecord)) return true;
    Document bare = *site.document;
    for (const NodeId op : problem.nodes) {
        if (!bare.graph.contains(op)) continue;
        Node node = bare.graph[op];
        node.recorded.reset();
        bare.graph.replace(op, std::move(node));
    }
    const auto predicted = tryDocument(site, bare, progress);
    return std::ranges::any_of(problem.nodes, [&](NodeId op) {
        const Verdict& verdict = predicted->trace(op).verdict;
        return problem.kind == ProblemKind::FellBack ? verdict.fellBack : isFailure(verdict.status);
    });
}

Choice chooseIfReproduced(const Analysis& site, const Graph& typed, const Problem& problem, bool atCause,
                          Progress& progress) {
    if (rulesReproduce(site, problem, progress)) return chooseAt(site, typed, problem, atCause, progress);
    return {.whyNone =
                fmt::format("The rules of {} do not give the trouble that was recorded, so they cannot check a change. "
                            "Choose the release that made the record.",
                            site.registry->info.name)};
}

}  // namespace

Graph typedGraphOf(const Analysis& analysis, Progress& progress) {
    return inferTypes(analysis.document->graph, languageOf(analysis), progress).graph;
}

Chooser::Chooser(const Analysis& analysis, Progress& progress)
    : m_analysis(analysis),
      m_progress(progress),
      m_typed(typedGraphOf(analysis, progress)),
      m_readers(m_typed),
      m_regions(m_typed, languageOf(analysis)) {}

bool Chooser::isSmall() const { return m_typed.ops().size() <= kMostOpsTriedWhole; }

bool Chooser::isUntouched(const Problem& problem) const {
    const auto isChanged = [this](std::size_t region) { return m_changed.contains(region); };
    return m_changed.empty() || std::ranges::none_of(problem.nodes, [&](NodeId op) {
               return m_typed.contains(op) && std::ranges::any_of(m_regions.around(op), isChanged);
           });
}

void Chooser::take(const Tried& tried) {
    for (const Edit& edit : tried.proposal.edits) {
        if (const auto* set = std::get_if<edit::SetType>(&edit)) m_changed.insert(m_regions.of(set->value));
        if (const auto* retarget = std::get_if<edit::RetargetCast>(&edit))
            m_changed.insert(m_regions.of({retarget->cast}));
        if (const auto* set = std::get_if<edit::SetAttribute>(&edit)) m_changed.insert(m_regions.of({set->node}));
    }
}

std::string Chooser::obstacleTo(const Problem& problem) const {
    if (isDeliberate(problem)) return "The framework does this on purpose, so it is left alone.";
    const NodeId first = problem.nodes.front();
    if (!m_typed.contains(first)) return "The node is not one of the model's own.";
    const Node& node = m_analysis.graph[first];
    if (node.recorded && node.recorded->refused && !node.recorded->comparable)
        return "The framework stopped before it chose a kernel, so mend what its message names.";
    const bool isStrange =
        problem.kind == ProblemKind::NoKernel && !node.body && !m_analysis.registry->details.find("assumed") &&
        m_analysis.trace(first).candidates.empty() && m_analysis.registry->entriesOf(node.op).empty();
    return isStrange ? "The op has no kernel for any dtype, so no Cast can help." : "";
}

/// All that a change at the cause may touch. Nothing if that was tried for an earlier problem, or is too much.
std::vector<NodeId> Chooser::opsAtCause(const Problem& problem) {
    std::set<std::size_t> regions;
    for (const NodeId op : problem.nodes) {
        for (const std::size_t region : m_regions.around(op)) {
            if (!m_regions[region].isFixed) regions.insert(region);
        }
    }
    const bool wasTried = std::ranges::any_of(regions, [this](std::size_t region) { return m_tried.contains(region); });
    m_tried.insert(regions.begin(), regions.end());
    if (wasTried && !onlyCosts(problem)) return {};
    std::vector<NodeId> ops = problem.nodes;
    for (const std::size_t region : regions) {
        if (m_regions[region].crossesSubgraphs)
            return ++m_wholeTrials > kMostWholeTrials ? std::vector<NodeId>() : m_typed.ops();
        std::ranges::copy(m_regions[region].ops, std::back_inserter(ops));
    }
    std::ranges::sort(ops);
    ops.erase(std::unique(ops.begin(), ops.end()), ops.end());
    return ops;
}

Choice Chooser::choose(const Problem& whole) {
    if (std::string obstacle = obstacleTo(whole); !obstacle.empty()) return {.whyNone = std::move(obstacle)};
    Problem problem = whole;
    std::erase_if(problem.nodes, [this](NodeId op) { return !m_typed.contains(op); });
    if (isSmall()) return chooseIfReproduced(m_analysis, m_typed, problem, true, m_progress);

    const std::vector<NodeId> atCause = opsAtCause(problem);
    const std::vector<NodeId>& ops = atCause.empty() ? problem.nodes : atCause;
    if (2 * ops.size() > m_typed.ops().size())
        return chooseIfReproduced(m_analysis, m_typed, problem, !atCause.empty(), m_progress);

    const Excerpt excerpt(m_analysis, m_typed, m_readers, ops, m_progress);
    const Analysis& site = excerpt.analysis();
    Choice choice = chooseIfReproduced(site, typedGraphOf(site, m_progress), excerpt.inExcerpt(problem),
                                       !atCause.empty(), m_progress);
    for (Tried& tried : choice.ranked) {
        tried.proposal.edits = excerpt.inWhole(std::move(tried.proposal.edits));
        tried.result = nullptr;
        for (NodeChange& change : tried.effect.changes) change.before = change.after = NodeId::None;
    }
    return choice;
}

}  // namespace kernelscope::fixes
