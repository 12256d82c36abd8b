#include "engine/reports/fix_report.h"

#include <algorithm>
#include <ostream>

#include "engine/analysis/checking.h"
#include "engine/base/text.h"
#include "engine/reports/change_reports.h"
#include "engine/reports/json_report.h"
#include "engine/reports/wording.h"

namespace kernelscope {
namespace {

/// Those that no fix, and no optional one, is for.
std::vector<Problem> unmended(const Analysis& fixed, const Repair& repair) {
    std::vector<Problem> problems = findProblems(fixed);
    std::erase_if(problems, [&](const Problem& problem) {
        using enum ProblemKind;
        const auto isOffered = [&](const Fix& fix) {
            return fix.optional && !fix.isAlternative && fix.problem == problem.title;
        };
        return problem.kind == LostPrecision || problem.kind == Raised || problem.kind == Conversions ||
               isAdvice(problem) || std::ranges::any_of(repair.fixes, isOffered);
    });
    return problems;
}

/// Half a script would not run, so a long one is left out whole.
void writeCode(const Fix& fix, std::ostream& out) {
    constexpr std::size_t kMostLines = 40;
    if (fix.code.size() > kMostLines) {
        out << fmt::format("   Write:  {}, which --format json gives; --apply makes the change\n",
                           counted(fix.code.size(), "line"));
        return;
    }
    for (const std::string& line : fix.code)
        out << (&line == fix.code.data() ? "   Write:  " : "           ") << printable(line) << '\n';
}

void writeFix(const Fix& fix, std::size_t number, std::ostream& out) {
    const std::string lead = fix.isAlternative ? "Instead:"
                             : !fix.optional   ? fmt::format("{}.", number)
                             : fix.checked ? fmt::format("Optional (--apply leaves it out; --fix {} takes it):", number)
                                           : "Optional (--apply leaves it out):";
    const bool countsNodes = fix.checked && !fix.isAlternative;
    out << fmt::format("{} {}\n   For:    {}\n   Effect: {}{}\n   Risk:   {}\n", lead, printable(fix.title),
                       printable(fix.problem), printable(effectTextOf(fix)),
                       countsNodes ? fmt::format("; {} changed", counted(fix.effect.changes.size(), "node")) : "",
                       printable(fix.risk));
    if (fix.optional && fix.checked) out << "   Checks: " << marksLine(fix.marks) << '\n';
    writeCode(fix, out);
    out << '\n';
}

void writeWhatIsLeft(const Analysis& analysis, const Analysis& fixed, const Repair& repair, std::ostream& out) {
    const std::vector<Problem> left = unmended(fixed, repair);
    std::size_t deliberate = 0;
    for (const Problem& problem : left) {
        if (isDeliberate(problem)) {
            deliberate += problem.nodes.size();
            continue;
        }
        const std::string text =
            fmt::format("{}: {} ({}). {} {}", repair.withdrawn.empty() ? "No fix found" : "Not mended", problem.title,
                        extentOf(problem), problem.cause, repair.whyNoFixFor(problem));
        out << printable(trimmed(text)) << '\n';
    }
    if (deliberate > 0)
        out << fmt::format("Left alone: {} that the framework treats so on purpose.\n", counted(deliberate, "node"));
    if (analysis.summary.failedInLog) {
        out << "No fix found for the failure in the log.\n";
        for (const std::string& notice : analysis.document->notices) out << "Note: " << printable(notice) << '\n';
    } else if (repair.fixes.empty() && left.empty()) {
        out << (findProblems(analysis).empty() ? "Nothing to fix.\n"
                : analysis.summary.conversions() == 0
                    ? "Every op has a kernel, and no change was found for the findings that `select` lists.\n"
                    : "Every op has a kernel, and no change of dtypes removes a conversion. `costs` shows where they "
                      "are.\n");
    }
}

}  // namespace

const Analysis& afterFixes(const Analysis& analysis, const std::vector<Fix>& plan) {
    const auto firstOptional = std::ranges::find(plan, true, &Fix::optional);
    return firstOptional == plan.begin() ? analysis : *std::prev(firstOptional)->result;
}

void writeMarks(const CheckMarks& marks, std::ostream& out) {
    for (const auto& [name, mark] : marks.named())
        out << fmt::format("   {:<14}{}: {}\n", name, nameOf(mark->state), printable(mark->text));
}

Json toJson(const CheckMarks& marks) {
    Json json;
    for (const auto& [name, mark] : marks.named()) {
        std::string key(name);
        std::ranges::replace(key, ' ', '_');
        const bool isChecked = mark->state != CheckMark::State::NotChecked;
        json.set(key, Json().set("passed", isChecked ? Json(mark->passed()) : Json()).set("text", mark->text));
    }
    return json;
}

void writeRepairAsText(const Analysis& analysis, const Repair& repair, std::ostream& out) {
    const std::vector<Fix>& plan = repair.fixes;
    for (std::size_t index = 0; index < plan.size(); ++index) writeFix(plan[index], index + 1, out);
    const Analysis& fixed = afterFixes(analysis, plan);
    writeWhatIsLeft(analysis, fixed, repair, out);
    if (const auto applied = std::ranges::count(plan, false, &Fix::optional); applied > 0) {
        out << fmt::format("With {}, checked by {} again: {}.\n", applied == 1 ? "this fix" : "these fixes in turn",
                           fixed.session ? "asking the runtime" : "selecting", outcomeLine(fixed.summary));
        writeMarks(plan.front().marks, out);
    }
    std::set<std::string_view> told{""};
    for (const Fix& fix : plan) {
        if (told.insert(fix.whereRun).second) out << "On what to write: " << fix.whereRun << '\n';
    }
    out << "Rules: " << printable(analysis.provenance()) << ".\n";
}

void writeRepairAsJson(const Analysis& analysis, const Repair& repair, std::ostream& out) {
    Json::Array suggestions, left;
    for (const Fix& fix : repair.fixes) {
        Json::Array changed;
        for (const NodeChange& change : fix.effect.changes) changed.emplace_back(change.name);
        suggestions.push_back(Json()
                                  .set("title", fix.title)
                                  .set("problem", fix.problem)
                                  .set("optional", fix.optional)
                                  .set("alternative", fix.isAlternative)
                                  .set("risk", fix.risk)
                                  .set("code", Json::arrayOf(fix.code))
                                  .set("where_run", fix.whereRun)
                                  .set("effect", effectTextOf(fix))
                                  .set("checked", fix.checked)
                                  .set("checked_with", fix.checkedWith)
                                  .set("marks", toJson(fix.marks))
                                  .set("before", toJson(fix.effect.before))
                                  .set("after", toJson(fix.effect.after))
                                  .set("changed_nodes", std::move(changed)));
    }
    const Analysis& fixed = afterFixes(analysis, repair.fixes);
    for (const Problem& problem : unmended(fixed, repair)) {
        left.push_back(Json()
                           .set("title", problem.title)
                           .set("cause", problem.cause)
                           .set("nodes", problem.nodes.size())
                           .set("why_no_fix", repair.whyNoFixFor(problem)));
    }
    writeOutline(Json()
                     .set("kernelscope_suggestions", 1)
                     .set("rules", analysis.provenance())
                     .set("before", toJson(analysis.summary))
                     .set("after", toJson(fixed.summary))
                     .set("suggestions", std::move(suggestions))
                     .set("unmended", std::move(left)),
                 out);
}

void writeFixesAsText(const Analysis& analysis, const std::vector<Fix>& plan, std::ostream& out) {
    writeRepairAsText(analysis, {.fixes = plan}, out);
}

void writeFixesAsJson(const Analysis& analysis, const std::vector<Fix>& plan, std::ostream& out) {
    writeRepairAsJson(analysis, {.fixes = plan}, out);
}

}  // namespace kernelscope
