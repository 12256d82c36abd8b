#include "engine/reports/change_reports.h"

#include <ostream>

#include "engine/base/text.h"
#include "engine/reports/json_report.h"
#include "engine/reports/verdict.h"
#include "engine/reports/wording.h"

namespace kernelscope {
namespace {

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

void writeDiffAsText(const Analysis& before, const Analysis& after, const Difference& difference, std::ostream& out) {
    for (const NodeChange& change : difference.changes) {
        out << fmt::format("{}\n  - {}\n  + {}\n", printable(change.name), printable(choiceText(before, change.before)),
                           printable(choiceText(after, change.after)));
    }
    out << (difference.empty() ? "No difference.\n"
                               : fmt::format("\n{} changed: {}.\n", counted(difference.changes.size(), "node"),
                                             effectText(difference.before, difference.after)));
    if (before.provenance() == after.provenance() && targetTextOf(before) != targetTextOf(after))
        out << printable(fmt::format("From {} to {}.", targetTextOf(before), targetTextOf(after))) << '\n';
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
