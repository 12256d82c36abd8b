#include <ostream>

#include "engine/analysis/explanation.h"
#include "engine/base/text.h"
#include "engine/reports/table_reports.h"

namespace kernelscope {
namespace {

std::string csvCell(std::string_view text) {
    std::string cell;
    if (!text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos) cell += '\'';
    for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
    return text.find_first_of(",;\"\r\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

std::string portsText(const std::vector<Port>& ports) {
    std::string text;
    for (const Port port : ports) text += (text.empty() ? "" : " ") + toText(port);
    return text;
}

}  // namespace

void writeCsvReport(const ReportRequest& request, std::ostream& out) {
    const Analysis& analysis = request.analysis;
    const std::string rules = csvCell(analysis.provenance());
    out << "name,op,status,fell_back,assumed,backend,inputs,outputs,conversions,estimated_bytes,why,recorded,rules\r\n";
    std::size_t done = 0;
    for (const NodeId op : request.ops()) {
        request.progress.step("Writing the report", done++, request.ops().size());
        const Node& node = analysis.graph[op];
        const Trace& trace = analysis.trace(op);
        const Kernel kernel = trace.selectedKernel() ? *trace.selectedKernel() : Kernel();
        // A shared conversion counts for its first reader, so that the column sums to the total on inputs.
        std::size_t conversions = 0;
        std::int64_t bytes = 0;
        for (std::uint32_t input = 0; input < node.inputs.size(); ++input) {
            for (const std::uint32_t index : analysis.conversionsTo({op, input})) {
                const Conversion& conversion = analysis.conversions[index];
                if (conversion.firstReader != op || conversion.step.kind == ConversionKind::Helper) continue;
                ++conversions;
                bytes += conversion.bytes.value_or(0);
            }
        }
        const Explanation explanation = explain(analysis, op);
        out << fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{}\r\n", csvCell(node.name), csvCell(node.op.view()),
                           nameOf(analysis.statusOf(op)), trace.verdict.fellBack, analysis.decision(op).assumed(),
                           csvCell(kernel.backend.view()), csvCell(portsText(kernel.inputs)),
                           csvCell(portsText(kernel.outputs)), conversions, bytes, csvCell(explanation.answer),
                           csvCell(explanation.recorded), rules);
    }
}

}  // namespace kernelscope
