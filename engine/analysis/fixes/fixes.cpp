#include "engine/analysis/fixes.h"

#include <algorithm>

#include "engine/analysis/checking.h"
#include "engine/analysis/fixes/planner.h"
#include "engine/analysis/pin_names.h"
#include "engine/base/text.h"
#include "engine/session/consultation.h"
#include "engine/writers/model_writer.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostProblemsWithAlternatives = 3;

/// The lines for a model are read off what would be written. Fixes that were checked together get theirs with the last.
void spellAsWritten(std::span<Fix> group, const Analysis& before, Progress& progress) {
    const ModelWriter* writer = writerFor(*before.document);
    Fix& last = group.back();
    if (!writer || last.hasOwnLines) return;
    auto lines = writer->linesBetween(*before.document, *last.result->document, progress);
    if (!lines && !before.document->modelFile) return;
    for (Fix& fix : group) {
        fix.code.clear();
        fix.whereRun =
            lines ? writer->howToRunLines() : "This change cannot be spelled in Python, only written as a model.";
    }
    last.code = std::move(lines).value_or(std::vector<std::string>());
}

/// Our rules are no proof. A fix is withdrawn if it spoils a model that the format's own checker passed.
bool spoils(const Analysis& original, const CheckMarks& marks, Progress& progress) {
    return marks.valid.failed() && writerFor(*original.document)->validate(*original.document, progress).passed();
}

void addAlternatives(const Analysis& analysis, std::vector<Fix>& plan, Progress& progress) {
    std::vector<Problem> problems = findProblems(analysis);
    std::erase_if(problems, [](const Problem& problem) { return !fixes::anotherTargetMayMend(problem.kind); });
    problems.resize(std::min(problems.size(), kMostProblemsWithAlternatives));
    for (const Problem& problem : problems) {
        for (Fix& fix : fixes::findOtherTargets(analysis, problem, progress)) {
            if (std::ranges::count(plan, fix.title, &Fix::title) > 0) continue;
            fix.marks.selects = checkSelects(analysis, *fix.result);
            if (fix.isAlternative) plan.push_back(std::move(fix));
        }
    }
}

}  // namespace

std::shared_ptr<const Analysis> fixes::tryDocument(const Analysis& analysis, const Document& document,
                                                   Progress& progress) {
    return analyseAtDepth(std::make_shared<const Document>(document), *analysis.policy, analysis.registry, Depth::Trial,
                          progress, &analysis);
}

std::shared_ptr<const Analysis> whatIf(const Analysis& analysis, std::span<const Edit> edits, Progress& progress) {
    Document edited = applyEdits(*analysis.document, edits, analysis.policy->info().dialect);
    auto result = fixes::tryDocument(analysis, edited, progress);
    if (!hasUnnamedPins(edited.graph)) return result;
    namePins(edited.graph, *result);
    return fixes::tryDocument(*result, edited, progress);
}

std::string effectTextOf(const Fix& fix) {
    if (!fix.checked) return "not checked, since only a runtime can be asked again, and a saved graph cannot";
    std::string text = effectText(fix.effect.before, fix.effect.after);
    if (!fix.gain.empty()) text = text.starts_with("no count") ? fix.gain : text + ", " + fix.gain;
    return fix.checkedWith > 0 ? text + ", among the ops around it" : text;
}

FixOrReason findFixOrReason(const Analysis& analysis, const Problem& problem, Progress& progress) {
    FixOrReason found;
    found.fix = fixes::searchForFix(analysis, problem, found.whyNone, progress);
    if (!found.fix || !found.fix->checked) return found;
    if (found.fix->isAlternative) {
        found.fix->marks.selects = checkSelects(analysis, *found.fix->result);
        return found;
    }
    Fix& fix = *found.fix;
    fix.marks = checkChange(analysis, *fix.result, kUsualTolerance, progress);
    if (spoils(analysis, fix.marks, progress))
        return {.whyNone = fmt::format("\"{}\" was tried, but {}", fix.title, fix.marks.valid.text)};
    spellAsWritten({&fix, 1}, analysis, progress);
    return found;
}

std::optional<Fix> findFix(const Analysis& analysis, const Problem& problem, Progress& progress) {
    return findFixOrReason(analysis, problem, progress).fix;
}

std::string Repair::whyNoFixFor(const Problem& problem) const {
    const auto found = whyNoFix.find(fixes::keyOf(problem));
    return found == whyNoFix.end() ? withdrawn : found->second;
}

Repair planRepair(const Analysis& analysis, const RepairRequest& request, Progress& progress) {
    fixes::Plan plan = fixes::searchForFixes(analysis, {.problems = request.problems}, progress);
    Repair repair{.fixes = std::move(plan.fixes), .whyNoFix = std::move(plan.whyNoFix)};
    const std::span applied(repair.fixes.begin(), std::ranges::find(repair.fixes, true, &Fix::optional));
    const Analysis* before = &analysis;
    if (!applied.empty()) {
        // Until the last failure is mended no model loads, so they are checked as one.
        const CheckMarks marks = checkChange(analysis, *applied.back().result, request.tolerance, progress);
        if (spoils(analysis, marks, progress)) return {.withdrawn = "A fix was found, but then " + marks.valid.text};
        for (std::size_t first = 0; first < applied.size(); first += applied[first].checkedWith + 1) {
            spellAsWritten(applied.subspan(first, applied[first].checkedWith + 1), *before, progress);
            before = applied[first].result.get();
        }
        for (Fix& fix : applied) fix.marks = marks;
    }
    for (Fix& fix : std::span(repair.fixes).subspan(applied.size())) {
        if (!fix.checked) continue;
        fix.marks = checkChange(analysis, *fix.result, request.tolerance, progress);
        spellAsWritten({&fix, 1}, *before, progress);
    }
    std::erase_if(repair.fixes, [&](const Fix& fix) { return fix.optional && spoils(analysis, fix.marks, progress); });
    if (request.problems.empty()) addAlternatives(analysis, repair.fixes, progress);
    return repair;
}

std::vector<Fix> planFixes(const Analysis& analysis, Progress& progress) {
    return planRepair(analysis, {}, progress).fixes;
}

}  // namespace kernelscope
