#include "engine/run/session_run_report.h"

#include <algorithm>
#include <ostream>

#include "engine/base/text.h"
#include "engine/reports/text_table.h"
#include "engine/run/run_report.h"
#include "engine/session/verdicts.h"

namespace kernelscope::session_runs {
namespace {

const NodeRun* slowestOf(const RunResult& result) {
    return result.nodes.empty() ? nullptr : &*std::ranges::max_element(result.nodes, {}, &NodeRun::seconds);
}

std::string nameAt(const RunResult& result, NodeId op) { return printable(result.analysis->graph[op].name); }

double shareOf(const RunResult& result, const NodeRun& run) {
    return result.seconds > 0 ? 100 * run.seconds / result.seconds : 0;
}

std::string deviationText(const Deviation& deviation) {
    if (deviation.shapesDiffer) return "another shape";
    if (deviation.elements == 0) return "nothing to compare";
    if (deviation.breaks()) return counted(deviation.overflows + deviation.nans, "element") + " infinite or NaN";
    return deviation.any() ? "a relative error of " + errorText(deviation.relative) : "the same numbers";
}

}  // namespace

const NodeRun* culpritOf(const RunResult& result) {
    const auto broken = std::ranges::find_if(result.nodes, [](const NodeRun& run) { return run.total.breaks(); });
    return broken == result.nodes.end() ? slowestOf(result) : &*broken;
}

std::string headlineOf(const RunResult& result) {
    Deviation worst;
    for (const RunOutput& output : result.outputs) {
        const auto badness = [](const Deviation& one) {
            return std::tuple(one.breaks(), one.relative, one.any(), one.elements);
        };
        if (badness(output.difference) > badness(worst)) worst = output.difference;
    }
    std::string text = fmt::format("The session's kernels take {} a run.", secondsText(result.seconds));
    if (const NodeRun* slowest = slowestOf(result); slowest && slowest->seconds > 0)
        text +=
            fmt::format(" The slowest is {}, with {:.0f}%.", nameAt(result, slowest->op), shareOf(result, *slowest));
    if (worst.elements > 0 || worst.shapesDiffer)
        text += fmt::format(" Beside a session without optimisation, the outputs have {}.", deviationText(worst));
    return text;
}

std::string findingAt(const RunResult& result, const NodeRun& run) {
    const Analysis& analysis = *result.analysis;
    const std::string fate = asSentence(sessions::fateReason(*analysis.session, analysis.graph, run.op));
    if (run.total.elements == 0) return fmt::format("{} has no tensor to compare. {}", nameAt(result, run.op), fate);
    return fmt::format("{} has {} beside a session without optimisation. {}", nameAt(result, run.op),
                       deviationText(run.total), fate);
}

std::string launchLabel(const Analysis& analysis, NodeId op) {
    const Session& session = *analysis.session;
    if (session.lineage.fateOf(op).launches.empty())
        return std::string(sessions::fateWord(session, analysis.graph, op));
    return printable(session.graph[sessions::chiefLaunchOf(session, op)].op.view());
}

void writeText(std::ostream& out, const RunResult& result, bool allNodes) {
    constexpr std::size_t kMostRows = 15;
    std::vector<const NodeRun*> rows;
    for (const NodeRun& run : result.nodes) rows.push_back(&run);
    if (!allNodes && rows.size() > kMostRows) {
        std::ranges::stable_sort(rows, std::greater(), &NodeRun::seconds);
        rows.resize(kMostRows);
    }
    TextTable table;
    table.add({"node", "runs in", "time", "share", "relative error"});
    for (const NodeRun* run : rows) {
        const bool isTimed = run->seconds > 0;
        table.add({result.analysis->graph[run->op].name, launchLabel(*result.analysis, run->op),
                   isTimed ? secondsText(run->seconds) : "",
                   isTimed ? fmt::format("{:.1f}%", shareOf(result, *run)) : "",
                   run->total.breaks()       ? deviationText(run->total)
                   : run->total.elements > 0 ? errorText(run->total.relative)
                                             : ""});
    }
    table.write(out << session_runs::headlineOf(result) << "\n\n", "");
    if (rows.size() < result.nodes.size())
        out << fmt::format("These are the slowest {} of {}; --all lists every one.\n", rows.size(),
                           counted(result.nodes.size(), "node"));
    out << '\n';
    for (std::size_t index = 0; index < result.outputs.size(); ++index) {
        const auto& [name, value, difference] = result.outputs[index];
        out << fmt::format("Output {}, {}: {}, {}\n", index, printable(name), typeText(value.selected),
                           deviationText(difference));
    }
    out << "\nIt ran in " << printable(result.ranIn) << ".\n";
    for (const std::string& note : result.notes) out << note << '\n';
    out << kCaveat << '\n';
}

}  // namespace kernelscope::session_runs
