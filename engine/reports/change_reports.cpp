#include "engine/reports/change_reports.h"

#include <algorithm>
#include <ostream>
#include <set>

#include "engine/base/text.h"
#include "engine/reports/json_report.h"
#include "engine/reports/wording.h"

namespace kernelscope {
namespace {

std::vector<Problem> unmended(const Analysis& analysis) {
    std::vector<Problem> problems = findProblems(analysis);
    std::erase_if(problems, [](const Problem& problem) {
        using enum ProblemKind;
        return problem.kind == LostPrecision || problem.kind == Raised || problem.kind == Conversions ||
               isAdvice(problem);
    });
    return problems;
}

Json sideJson(const Analysis& analysis, NodeId op) {
    if (op == NodeId::None) return {};
    const Kernel* kernel = analysis.trace(op).selectedKernel();
    return Json()
        .set("op", analysis.graph[op].op.view())
        .set("status", nameOf(analysis.statusOf(op)))
        .set("kernel", kernel ? toJson(*kernel) : Json())
        .set("text", choiceText(analysis, op));
}

Json headJson(const Analysis& analysis) {
    return Json()
        .set("name", analysis.document->name)
        .set("rules", analysis.provenance())
        .set("summary", toJson(analysis.summary));
}

}  // namespace

const Analysis& afterFixes(const Analysis& analysis, const std::vector<Fix>& plan) {
    const auto firstOptional = std::ranges::find(plan, true, &Fix::optional);
    return firstOptional == plan.begin() ? analysis : *std::prev(firstOptional)->result;
}

void writeFixesAsText(const Analysis& analysis, const std::vector<Fix>& plan, std::ostream& out) {
    std::size_t number = 0;
    for (const Fix& fix : plan) {
        out << printable(fix.optional ? fmt::format("Optional (--apply leaves it out): {}", fix.title)
                                      : fmt::format("{}. {}", ++number, fix.title))
            << '\n';
        out << fmt::format("   For:    {}\n   Effect: {}{}\n   Risk:   {}\n", printable(fix.problem), effectTextOf(fix),
                           fix.checked ? fmt::format("; {} changed", counted(fix.effect.changes.size(), "node")) : "",
                           printable(fix.risk));
        for (const std::string& line : fix.code)
            out << (&line == fix.code.data() ? "   Write:  " : "           ") << printable(line) << '\n';
        out << '\n';
    }
    const Analysis& fixed = afterFixes(analysis, plan);
    const std::vector<Problem> left = unmended(fixed);
    for (const Problem& problem : left) {
        out << fmt::format("No fix found: {} ({}). {}\n", printable(problem.title), extentOf(problem),
                           printable(problem.cause));
    }
    if (analysis.summary.failedInLog) {
        out << "No fix found for the failure in the log.\n";
        for (const std::string& notice : analysis.document->notices) out << "Note: " << printable(notice) << '\n';
    } else if (plan.empty() && left.empty()) {
        out << (analysis.summary.conversions() == 0 ? "Nothing to fix.\n"
                                                    : "Every op has a kernel, and no change of dtypes removes a "
                                                      "conversion. `costs` shows where they are.\n");
    }
    if (number > 0)
        out << fmt::format("With {}, checked by {} again: {}.\n", number == 1 ? "this fix" : "these fixes in turn",
                           fixed.session ? "asking the runtime" : "selecting", outcomeLine(fixed.summary));
    std::set<std::string_view> told;
    for (const Fix& fix : plan) {
        if (told.insert(fix.whereRun).second) out << "On what to write: " << fix.whereRun << '\n';
    }
    out << "Rules: " << printable(analysis.provenance()) << ".\n";
}

void writeFixesAsJson(const Analysis& analysis, const std::vector<Fix>& plan, std::ostream& out) {
    Json::Array suggestions, left;
    for (const Fix& fix : plan) {
        Json::Array changed;
        for (const NodeChange& change : fix.effect.changes) changed.emplace_back(change.name);
        suggestions.push_back(Json()
                                  .set("title", fix.title)
                                  .set("problem", fix.problem)
                                  .set("optional", fix.optional)
                                  .set("risk", fix.risk)
                                  .set("code", Json::arrayOf(fix.code))
                                  .set("where_run", fix.whereRun)
                                  .set("effect", effectTextOf(fix))
                                  .set("checked", fix.checked)
                                  .set("before", toJson(fix.effect.before))
                                  .set("after", toJson(fix.effect.after))
                                  .set("changed_nodes", std::move(changed)));
    }
    const Analysis& fixed = afterFixes(analysis, plan);
    for (const Problem& problem : unmended(fixed))
        left.push_back(
            Json().set("title", problem.title).set("cause", problem.cause).set("nodes", problem.nodes.size()));
    writeOutline(Json()
                     .set("kernelscope_suggestions", 1)
                     .set("rules", analysis.provenance())
                     .set("before", toJson(analysis.summary))
                     .set("after", toJson(fixed.summary))
                     .set("suggestions", std::move(suggestions))
                     .set("unmended", std::move(left)),
                 out);
}

void writeDiffAsText(const Analysis& before, const Analysis& after, const Difference& difference, std::ostream& out) {
    for (const NodeChange& change : difference.changes) {
        out << fmt::format("{}\n  - {}\n  + {}\n", printable(change.name), printable(choiceText(before, change.before)),
                           printable(choiceText(after, change.after)));
    }
    out << (difference.empty() ? "No difference.\n"
                               : fmt::format("\n{} changed: {}.\n", counted(difference.changes.size(), "node"),
                                             effectText(difference.before, difference.after)));
    for (const auto& [sign, side] : {std::pair('-', &before), {'+', &after}}) {
        out << fmt::format("{} {} under {}\n", sign, printable(side->document->name), printable(side->provenance()));
    }
}

void writeDiffAsJson(const Analysis& before, const Analysis& after, const Difference& difference, std::ostream& out) {
    Json::Array changes;
    for (const NodeChange& change : difference.changes) {
        changes.push_back(Json()
                              .set("name", change.name)
                              .set("before", sideJson(before, change.before))
                              .set("after", sideJson(after, change.after)));
    }
    writeOutline(Json()
                     .set("kernelscope_diff", 1)
                     .set("same", difference.empty())
                     .set("before", headJson(before))
                     .set("after", headJson(after))
                     .set("changes", std::move(changes)),
                 out);
}

}  // namespace kernelscope
