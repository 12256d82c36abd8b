#include <ostream>

#include "engine/analysis/explanation.h"
#include "engine/base/text.h"
#include "engine/drawing/cards.h"
#include "engine/drawing/look.h"
#include "engine/drawing/picture.h"
#include "engine/reports/picture_reports.h"
#include "engine/reports/wording.h"

namespace kernelscope {
namespace {

constexpr double kWidestLine = 240;  // in ems; Graphviz fails on huge labels

/// Graphviz reads escapes such as `\N` and entities such as `&amp;` in a label.
std::string label(const std::vector<std::string>& lines) {
    std::string text;
    for (const std::string& line : lines) {
        if (!text.empty()) text += "\\n";
        for (const char letter : fitted(line, kWidestLine, 1, Face::Mono)) {
            if (letter == '"' || letter == '\\') text += '\\';
            text += letter;
            if (letter == '&') text += "amp;";
        }
    }
    return "label=\"" + text + '"';
}

class DotWriter {
public:
    DotWriter(const ReportRequest& request, std::ostream& out)
        : m_request(request),
          m_analysis(request.analysis),
          m_hierarchy(buildHierarchy(m_analysis, request.progress)),
          m_out(out),
          m_wantedBefore{0} {
        const NodeSet only(request.only);
        for (const Unit& unit : m_hierarchy.units) {
            m_wantedBefore.push_back(m_wantedBefore.back() + (only.empty() || only.contains(unit.node) ? 1 : 0));
        }
    }

    void write() {
        std::vector<std::string> heading{m_analysis.document->name, outcomeLine(m_analysis.summary),
                                         "Rules: " + m_analysis.provenance()};
        for (const std::string& caveat : caveatsOf(m_analysis)) heading.push_back("Note: " + caveat);
        m_out << "digraph kernelscope {\n"
              << fmt::format("graph [{}, labelloc=t, fontname=\"DejaVu Sans\", fontsize=10, nslimit=2];\n",
                             label(heading))
              << "node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=\"DejaVu Sans\", fontsize=10];\n"
              << fmt::format("edge [color=\"{}\", fontname=\"DejaVu Sans\", fontsize=9];\n",
                             toHex(lightPalette().edge));
        writeGroup(0);
        for (const UnitEdge& edge : m_hierarchy.edges) {
            if (!isWanted(edge.from, edge.from + 1) || !isWanted(edge.to, edge.to + 1)) continue;
            std::vector<std::string> lines{valueLabel(m_analysis, valueAt(m_analysis.graph, edge.use), false)};
            for (const std::uint32_t step : m_analysis.conversionsTo(edge.use))
                lines.push_back(labelOf(m_analysis.conversions[step].step));
            m_out << fmt::format("n{} -> n{} [{}];\n", edge.from, edge.to, label(lines));
        }
        m_out << "}\n";
    }

private:
    bool isWanted(std::uint32_t begin, std::uint32_t end) const { return m_wantedBefore[end] > m_wantedBefore[begin]; }

    void writeGroup(std::uint32_t index) {
        const Group& group = m_hierarchy.groups[index];
        if (!isWanted(group.begin, group.end)) return;
        const bool isScope = index != 0 && group.part == 0;
        if (isScope)
            m_out << fmt::format("subgraph cluster_{} {{\n{}; labeljust=l; color=gray; style=rounded;\n", index,
                                 label({m_hierarchy.labelOf(index)}));
        for (const Member member : group.members) {
            if (member.group != kNoIndex) {
                writeGroup(member.group);
            } else if (isWanted(member.unit, member.unit + 1)) {
                writeUnit(member.unit);
            }
        }
        if (isScope) m_out << "}\n";
    }

    void writeUnit(std::uint32_t index) {
        m_request.progress.step("Writing", index, m_hierarchy.units.size());
        const Unit& unit = m_hierarchy.units[index];
        const Node& node = m_analysis.graph[unit.node];
        if (unit.isOutput() || node.isSource()) {
            m_out << fmt::format("n{} [{}, shape=ellipse];\n", index,
                                 label({unit.isOutput() ? fmt::format("output {}", unit.graphOutput) : node.name}));
            return;
        }
        std::vector<std::string> lines{fmt::format("{} ({})", node.op, outcomeOf(m_analysis, unit.node)), node.name};
        if (const Kernel* kernel = m_analysis.trace(unit.node).selectedKernel()) {
            lines.push_back(fmt::format("{} {}", kernel->backend,
                                        node.outputs.empty() ? "" : valueLabel(m_analysis, {unit.node}, false)));
        }
        const Tone& tone = lightPalette().tone(m_analysis.statusOf(unit.node));
        m_out << fmt::format("n{} [{}, color=\"{}\", fillcolor=\"{}\"];\n", index, label(lines), toHex(tone.ink),
                             toHex(tone.fill));
    }

    const ReportRequest& m_request;
    const Analysis& m_analysis;
    Hierarchy m_hierarchy;
    std::ostream& m_out;
    std::vector<std::uint32_t> m_wantedBefore;  // by unit
};

}  // namespace

void writeDotReport(const ReportRequest& request, std::ostream& out) { DotWriter(request, out).write(); }

}  // namespace kernelscope
