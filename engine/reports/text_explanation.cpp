#include <map>
#include <ostream>

#include "engine/analysis/cause_chain.h"
#include "engine/analysis/explanation.h"
#include "engine/base/text.h"
#include "engine/reports/text_report.h"
#include "engine/reports/text_table.h"
#include "engine/reports/wording.h"

namespace kernelscope {
namespace {

void writeSentences(const Explanation& explanation, std::ostream& out) {
    for (const std::string* line : {&explanation.answer, &explanation.decidedBy, &explanation.recorded}) {
        if (!line->empty()) out << printable(*line) << '\n';
    }
    for (const auto& [label, lines] : {std::pair("Warning", &explanation.warnings),
                                       {"Assumed", &explanation.assumptions},
                                       {"Note", &explanation.notes}}) {
        for (const std::string& line : *lines) out << label << ": " << printable(line) << '\n';
    }
}

void writeFunnel(const Trace& trace, std::ostream& out) {
    out << '\n' << counted(trace.candidates.size(), "kernel");
    for (const Stage& stage : trace.stages) {
        if (stage.reached) out << fmt::format(" > {} ({})", stage.rule->sentence, stage.survivors());
    }
    out << '\n';
}

void writeCandidates(const Policy& policy, const Trace& trace, std::ostream& out) {
    const bool scored = trace.verdict.selected && trace.counts(*trace.verdict.selected);
    std::vector<std::string> header{"", "#", "backend", "kernel"};
    for (std::size_t position = 0; scored && position < trace.scorePositions; ++position)
        header.emplace_back(policy.info().scorePositions[position].name);
    header.emplace_back("why not");
    TextTable table;
    table.add(header);
    for (const std::size_t index : rankedCandidates(trace)) {
        const Kernel& kernel = trace.candidates[index].kernel;
        const bool won = trace.verdict.selected == index;
        std::vector<std::string> row{won ? "*" : "", std::to_string(index), kernel.backend.str(), signatureOf(kernel)};
        const auto counts = trace.counts(index);
        for (std::size_t position = 0; scored && counts && position < counts->size(); ++position) {
            row.push_back(fmt::format(fmt::runtime(trace.decidingPosition(index) == position ? "[{}]" : "{}"),
                                      (*counts)[position]));
        }
        row.resize(header.size() - 1);
        row.push_back(won ? "" : whyNot(policy, trace, index));
        table.add(row);
    }
    table.write(out);
}

void writeInputs(const Analysis& analysis, NodeId op, std::ostream& out) {
    const Trace& trace = analysis.trace(op);
    const std::vector<Value>& inputs = analysis.graph[op].inputs;
    const Kernel* kernel = trace.selectedKernel();
    const auto* credits = kernel && trace.candidates[*trace.verdict.selected].credits
                              ? &*trace.candidates[*trace.verdict.selected].credits
                              : nullptr;
    std::map<std::uint32_t, std::vector<std::string>> points;
    for (const Credit& credit : credits ? *credits : std::vector<Credit>()) {
        if (credit.from.side != Side::Input) continue;
        points[credit.from.index].push_back(
            fmt::format("{} +{}", analysis.policy->info().scorePositions[credit.position].name, credit.points));
    }
    TextTable table;
    table.add({"input", "from", "inferred", "had", "kernel takes", credits ? "points" : "", "inserted"});
    for (std::uint32_t index = 0; index < std::min(inputs.size(), trace.query.inputs.size()); ++index) {
        const QueryInput& input = trace.query.inputs[index];
        if (!input.present) continue;
        std::vector<std::string> steps;
        for (const std::uint32_t step : analysis.conversionsTo({op, index}))
            steps.push_back(labelOf(analysis.conversions[step].step));
        const bool fresh = input.origin != NodeKind::Op && input.device.dtype == DType::Unknown;
        table.add({std::to_string(index), analysis.graph.referenceTo(inputs[index]),
                   fmt::format("{} {}", input.type.dtype, toText(input.type.shape)),
                   fresh ? "not placed" : toShortText(input.device),
                   kernel && index < kernel->inputs.size() ? toShortText(kernel->inputs[index]) : "-",
                   fmt::format("{}", fmt::join(points[index], ", ")), fmt::format("{}", fmt::join(steps, ", "))});
    }
    out << '\n';
    table.write(out);
}

void writeOrigin(const Analysis& analysis, Value value, Aspect aspect, std::ostream& out) {
    const CauseChain chain = causeChain(analysis, value, aspect);
    if (chain.links.empty()) return;
    const CauseLink& origin = chain.links.back();
    const Port state = analysis.state(value);
    const DType dtype = state.dtype == DType::Unknown ? analysis.graph.typeOf(value).dtype : state.dtype;
    out << printable(fmt::format("{} comes from {}. {}", aspect == Aspect::DType ? nameOf(dtype) : state.format.view(),
                                 analysis.graph[origin.value.node].name, origin.text))
        << '\n';
}

void writeOrigins(const Analysis& analysis, NodeId op, std::ostream& out) {
    const Node& node = analysis.graph[op];
    const auto blamed = analysis.trace(op).verdict.why.at;
    if (blamed && blamed->side == Side::Input && blamed->index < node.inputs.size()) {
        const Value input = node.inputs[blamed->index];
        const DType lies = analysis.state(input).dtype;
        if (lies == DType::Unknown || lies == analysis.graph.typeOf(input).dtype)
            writeOrigin(analysis, input, Aspect::DType, out << '\n');
    } else if (!node.outputs.empty() && analysis.state({op}).format != kDefaultFormat) {
        writeOrigin(analysis, {op}, Aspect::Format, out << '\n');
    }
}

void writeBody(const Selection& body, std::ostream& out) {
    TextTable table;
    for (const NodeId op : body.order) {
        const Trace& trace = body.trace(op);
        table.add({body.graph[op].name, body.graph[op].op.str(), std::string(nameOf(trace.verdict.status)),
                   trace.selectedKernel() ? signatureOf(*trace.selectedKernel()) : describe(trace.verdict.why)});
    }
    table.write(out << "\nBody\n");
}

}  // namespace

void writeExplanation(const Analysis& analysis, NodeId id, bool colour, std::ostream& out) {
    const Node& node = analysis.graph[id];
    TextTable title;
    title.add({node.isSource() ? node.name : fmt::format("{} ({}): {}", node.name, node.op, outcomeOf(analysis, id))},
              node.isSource() ? "" : escapeFor(analysis.statusOf(id), colour));
    title.write(out, "");
    if (!node.sourceLine.empty()) out << "Made at " << printable(node.sourceLine) << '\n';
    writeSentences(explain(analysis, id), out);
    if (!node.isSource()) {
        const Trace& trace = analysis.trace(id);
        if (!trace.candidates.empty()) {
            writeFunnel(trace, out);
            writeCandidates(*analysis.policy, trace, out);
        }
        if (!node.inputs.empty()) writeInputs(analysis, id, out);
        writeOrigins(analysis, id, out);
        if (const auto& body = analysis.decision(id).body) writeBody(*body, out);
    }
    out << "\nRules: " << printable(analysis.provenance()) << ".\n";
    for (const std::string& caveat : caveatsOf(analysis)) out << "Note: " << printable(caveat) << '\n';
}

}  // namespace kernelscope
