#include "tests/engine/rules/reached_rules.h"

#include <sstream>

#include "engine/analysis/explanation.h"
#include "engine/analysis/problems.h"
#include "engine/analysis/recorded.h"
#include "engine/base/json_parser.h"
#include "engine/reports/json_report.h"
#include "engine/session/as_it_runs.h"

namespace kernelscope::testing {
namespace {

class Collector {
public:
    std::map<std::string, std::string> rules;

    void add(const Reason& reason) {
        if (reason.rule) rules.emplace(reason.rule->id, describe(reason));
        if (reason.cause) add(*reason.cause);
    }

    void add(const std::vector<Reason>& reasons) {
        for (const Reason& reason : reasons) add(reason);
    }

    void add(const Trace& trace) {
        add(trace.verdict.why);
        add(trace.verdict.decidedBy.value_or(Reason()));
        for (const auto* reasons : {&trace.assumptions, &trace.notes, &trace.warnings}) add(*reasons);
        for (const Stage& stage : trace.stages) {
            if (stage.reached) add(Reason{stage.rule});
            for (const Check& check : stage.checks) add(check.refusal.value_or(Reason()));
        }
    }

    void add(const Selection& selection) {
        for (const NodeId op : selection.order) {
            add(selection.trace(op));
            if (const auto& body = selection.decision(op).body) add(*body);
        }
        for (const Placement& placement : selection.placements) add(placement.why);
        for (const Rewrite& rewrite : selection.rewrites.log) add(rewrite.why);
    }

    /// The report gives some reasons of its own.
    void addReport(const Analysis& analysis) {
        std::ostringstream out;
        Progress progress;
        writeJsonReport({analysis, progress}, out);
        const Json report = parseJson(out.str(), "report");
        for (const Json& node : report["nodes"].items()) {
            for (const Json& reason : node["assumptions"].items())
                rules.emplace(reason["rule"].text(), reason["text"].text());
        }
    }
};

}  // namespace

std::map<std::string, std::string> rulesReachedBy(const Analysis& analysis) {
    Collector collector;
    collector.add(analysis);
    for (const NodeId op : analysis.order) {
        collector.add(answerFor(analysis, op));
        collector.add(reasonsOnRecord(analysis, op));
    }
    for (const Problem& problem : findProblems(analysis)) collector.add(problem.reasons);
    collector.addReport(analysis);
    if (Progress progress; canShowAsItRuns(analysis)) collector.add(*asItRuns(analysis, progress));
    return std::move(collector.rules);
}

}  // namespace kernelscope::testing
