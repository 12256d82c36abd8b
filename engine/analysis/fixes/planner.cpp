#include "engine/analysis/fixes/planner.h"

#include <algorithm>

#include "engine/analysis/fixes/choosing.h"
#include "engine/analysis/fixes/judging.h"
#include "engine/base/text.h"
#include "engine/framework.h"
#include "engine/records/log_reader.h"
#include "engine/session/session.h"

namespace kernelscope::fixes {
namespace {

constexpr std::size_t kMostCostProblems = 8;  // they come costliest first, and mostly share one cause
// Past either bound, the whole graph is selected once for many fixes.
constexpr std::size_t kMostCheckedAlone = 32, kMostOpsSelectedForThose = 100'000;
// Of selections that only tell which of those fixes is at fault.
constexpr std::size_t kMostHalvings = 32;

bool isMendable(ProblemKind kind) {
    return kind != ProblemKind::Unmapped && kind != ProblemKind::DiffersFromRecord && kind != ProblemKind::Warning &&
           kind != ProblemKind::Unknown;
}

/// Empty if our rules can propose something.
std::string whyRulesCannot(const Analysis& analysis, const Problem& problem) {
    if (problem.nodes.empty() || !isMendable(problem.kind))
        return "This kind of finding cannot be mended automatically.";
    const Session* session = analysis.session.get();
    if (session && !session->canBeAskedAgain)
        return "A change cannot be checked against a saved graph. Choose a runtime.";
    if (session && !session->failure && !findBackend(session->firstBackend))
        return fmt::format("We have no rules for {}, so there is nothing to try.", session->firstBackend);
    return {};
}

Fix fixOf(const Problem& problem, const Tried& tried, const Analysis& before, std::shared_ptr<const Analysis> result) {
    const Proposal& proposal = tried.proposal;
    Fix fix{.title = proposal.title,
            .problem = problem.title,
            .risk = proposal.risk,
            .code = proposal.code,
            .edits = proposal.edits,
            .effect = tried.effect,
            .result = std::move(result),
            .whereRun = whereLinesWereRun(before),
            .losesPrecision = onlyCosts(problem) && proposal.loss() != Loss::None};
    fix.optional = fix.losesPrecision || (tried.changesInterface && problem.kind != ProblemKind::NoKernel);
    if (fix.losesPrecision) fix.risk.insert(0, "This saves conversions, and restores no precision. ");
    return fix;
}

/// The best of the choice that also holds on the whole graph. `current` may have other fixes on top of `chosenFor`.
std::optional<std::pair<Fix, const Tried*>> checkAlone(const Problem& problem, Choice& choice,
                                                       const Analysis& chosenFor, const Analysis& current,
                                                       Progress& progress) {
    for (const Tried& tried : choice.ranked) {
        auto result =
            tried.result && &current == &chosenFor ? tried.result : whatIf(current, tried.proposal.edits, progress);
        if (const std::string fault = faultOf(problem, tried.proposal.addedCasts, current, *result); !fault.empty()) {
            choice.whyNone = fmt::format("\"{}\" was tried, but it {}.", tried.proposal.title, fault);
            continue;
        }
        Fix fix = fixOf(problem, tried, current, result);
        fix.effect = diff(current, *result);
        std::ranges::move(outputLines(current, *result), std::back_inserter(fix.code));
        return std::pair(std::move(fix), &tried);
    }
    return std::nullopt;
}

/// Those that need no proposal from our rules.
std::optional<Fix> directFix(const Analysis& analysis, const Problem& problem, Progress& progress) {
    if (auto fix = analysis.session ? findFixInSession(analysis, problem, progress) : std::nullopt) return fix;
    const auto isInModel = [&](const Reason& cure) {
        const auto other = analysis.policy->targetThatCures(cure, *analysis.document);
        return other && other->isInModel;
    };
    if (std::ranges::none_of(problem.reasons, isInModel)) return std::nullopt;
    Problem own = problem;
    std::erase_if(own.reasons, std::not_fn(isInModel));
    std::vector<Fix> found = findOtherTargets(analysis, own, progress);
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

/// Works in rounds. Each takes the problems of the worst kind that is left. Every fix lowers the count of unmatched
/// nodes, of fallbacks or of conversions, so the rounds end.
class Planner {
public:
    Planner(const Analysis& analysis, Search search, Progress& progress)
        : m_start(analysis), m_search(std::move(search)), m_progress(progress) {}

    Plan run() && {
        while (runRound()) m_optional.clear();
        std::ranges::move(m_optional, std::back_inserter(m_plan.fixes));
        return std::move(m_plan);
    }

private:
    struct Pending {
        const Problem* problem;
        Choice choice;
    };

    const Analysis& current() const { return m_plan.fixes.empty() ? m_start : *m_plan.fixes.back().result; }

    bool isWanted(const Problem& problem) const {
        if (m_plan.whyNoFix.contains(keyOf(problem))) return false;
        if (m_search.onlyFailures) return problem.kind == ProblemKind::NoKernel;
        if (!m_search.problems.empty())
            return m_search.problems.contains(problem.title) && !m_taken.contains(problem.title);
        return !problem.harmless && (isMendable(problem.kind) || current().session);
    }

    /// False if the fix is only offered.
    bool take(Fix fix) {
        if (fix.optional && fix.checked && m_search.problems.contains(fix.problem)) {
            fix.optional = false;
            m_taken.insert(fix.problem);
        }
        if (fix.optional && std::ranges::count(m_optional, fix.title, &Fix::title) > 0) return false;
        const bool applies = !fix.optional;
        (applies ? m_plan.fixes : m_optional).push_back(std::move(fix));
        return applies;
    }

    /// False when there is nothing more to try.
    bool runRound() {
        const Analysis& base = current();
        const std::vector<Problem> problems = findProblems(base);
        std::optional<Chooser> chooser;
        std::vector<Pending> pending;
        std::size_t costProblems = 0;
        for (const Problem& problem : problems) {
            m_progress.step("Trying fixes", &problem - problems.data(), problems.size());
            if (!pending.empty() && problem.kind != pending.front().problem->kind) break;
            if (!isWanted(problem) || (problem.kind > ProblemKind::FellBack && ++costProblems > kMostCostProblems))
                continue;
            if (auto fix = pending.empty() ? directFix(base, problem, m_progress) : std::nullopt) {
                if (take(std::move(*fix))) return true;
                continue;
            }
            if (std::string why = whyRulesCannot(base, problem); !why.empty()) {
                m_plan.whyNoFix[keyOf(problem)] = std::move(why);
                continue;
            }
            if (!chooser) chooser.emplace(base, m_progress);
            if (!chooser->isUntouched(problem)) continue;
            Pending next{&problem, chooser->choose(problem)};
            if (next.choice.ranked.empty() || chooser->isSmall() || onlyCosts(problem) ||
                next.choice.ranked.front().changesInterface) {
                if (pending.empty() ? takeAlone(next, base) : giveUpIfNone(next)) return true;
                continue;
            }
            chooser->take(next.choice.ranked.front());
            pending.push_back(std::move(next));
        }
        if (pending.size() <= kMostCheckedAlone &&
            pending.size() * base.graph.ops().size() <= kMostOpsSelectedForThose) {
            for (Pending& each : pending) takeAlone(each, base);
        } else {
            takeTogether(pending, base);
        }
        return !pending.empty();
    }

    bool giveUpIfNone(const Pending& pending) {
        if (pending.choice.ranked.empty()) m_plan.whyNoFix[keyOf(*pending.problem)] = pending.choice.whyNone;
        return false;
    }

    bool takeAlone(Pending& pending, const Analysis& base) {
        auto checked = checkAlone(*pending.problem, pending.choice, base, current(), m_progress);
        if (!checked) m_plan.whyNoFix[keyOf(*pending.problem)] = pending.choice.whyNone;
        if (!checked || !take(std::move(checked->first))) return false;
        std::ranges::copy(checked->second->proposal.changes, std::back_inserter(m_plan.changes));
        return true;
    }

    void takeTogether(std::span<Pending> group, const Analysis& base) {
        if (group.size() == 1) {
            takeAlone(group.front(), base);
            return;
        }
        std::vector<Edit> edits;
        for (const Pending& each : group)
            std::ranges::copy(each.choice.ranked.front().proposal.edits, std::back_inserter(edits));
        // The editor is quickest where the ops that go between Casts follow each other.
        std::ranges::stable_partition(
            edits, [](const Edit& edit) { return !std::holds_alternative<edit::RunBetweenCasts>(edit); });
        const Analysis& before = current();
        const auto result = whatIf(before, edits, m_progress);
        const auto isMended = [&](const Pending& each) { return helps(*each.problem, before, *result); };
        if (std::ranges::all_of(group, isMended) && faultOf(*group.front().problem, 0, before, *result).empty()) {
            for (const Pending& each : group) {
                const Tried& tried = each.choice.ranked.front();
                m_plan.fixes.push_back(fixOf(*each.problem, tried, before, result));
                m_plan.fixes.back().checkedWith = group.size() - 1;
                std::ranges::copy(tried.proposal.changes, std::back_inserter(m_plan.changes));
            }
        } else if (++m_halvings <= kMostHalvings) {
            takeTogether(group.first(group.size() / 2), base);
            takeTogether(group.subspan(group.size() / 2), base);
        } else {
            for (const Pending& each : group)
                m_plan.whyNoFix[keyOf(*each.problem)] =
                    "The search stopped at its bound. Apply the other fixes, and ask again.";
        }
    }

    const Analysis& m_start;
    Search m_search;
    Progress& m_progress;
    Plan m_plan;
    std::vector<Fix> m_optional;
    std::set<std::string> m_taken;  // optional fixes that were asked for, which lower no count
    std::size_t m_halvings = 0;
};

}  // namespace

std::string keyOf(const Problem& problem) {
    return fmt::format("{} {} {}", nameOf(problem.kind), problem.nodes.empty() ? 0 : indexOf(problem.nodes.front()),
                       problem.title);
}

Plan searchForFixes(const Analysis& analysis, const Search& search, Progress& progress) {
    return Planner(analysis, search, progress).run();
}

std::optional<Fix> searchForFix(const Analysis& analysis, const Problem& problem, std::string& whyNone,
                                Progress& progress) {
    if (auto fix = directFix(analysis, problem, progress)) return fix;
    std::optional<Fix> fix;
    whyNone = whyRulesCannot(analysis, problem);
    if (whyNone.empty()) {
        Choice choice = Chooser(analysis, progress).choose(problem);
        if (auto checked = checkAlone(problem, choice, analysis, analysis, progress)) fix = std::move(checked->first);
        const bool lacksModel =
            analysis.document->format == kFailureLogReader.name && !analysis.isRefused(problem.nodes.front());
        whyNone = lacksModel
                      ? "A log holds too little of the graph to try one. Open the model, and attach the log to it."
                      : choice.whyNone;
    }
    if (anotherTargetMayMend(problem.kind) && (!fix || fix->losesPrecision)) {
        std::vector<Fix> others = findOtherTargets(analysis, problem, progress);
        if (!others.empty()) fix = std::move(others.front());
    }
    return fix;
}

}  // namespace kernelscope::fixes
