#include <cmath>
#include <map>
#include <ostream>
#include <unordered_map>

#include "engine/analysis/explanation.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/drawing/cards.h"
#include "engine/reports/answer.h"
#include "engine/reports/markup.h"
#include "engine/reports/picture_reports.h"
#include "engine/reports/picture_sheet.h"
#include "engine/reports/verdict.h"
#include "engine/reports/wording.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostCards = 15'000;

using Array = Json::Array;

Json number(double value) {
    const double rounded = std::round(value * 10) / 10;
    return rounded == std::floor(rounded) ? Json(static_cast<std::int64_t>(rounded)) : Json(rounded);
}

/// Writes the data that resources/report/data.js reads. Texts and colours are indexes into tables at its end.
class DataWriter {
public:
    DataWriter(const ReportRequest& request, const Answer& answer, std::ostream& out)
        : m_request(request),
          m_answer(answer),
          m_analysis(request.analysis),
          m_scene(layOutReport(request, kMostCards)),
          m_out(out),
          m_rowByNode(m_analysis.graph.idLimit(), -1) {
        for (std::size_t row = 0; row < request.ops().size(); ++row) m_rowByNode[indexOf(request.ops()[row])] = row;
    }

    void write() {
        const Rect& bounds = m_scene.bounds;
        m_out << "{\"bounds\":";
        put(Array{number(bounds.x), number(bounds.y), number(bounds.width), number(bounds.height)});
        const Picture light = drawReport(m_request, m_scene, lightPalette());
        const Picture dark = drawReport(m_request, m_scene, darkPalette());
        list("shapes", light.shapes.size(), [&](std::size_t index) {
            return std::visit(
                [&]<typename Kind>(const Kind& shape) { return row(shape, std::get<Kind>(dark.shapes[index])); },
                light.shapes[index]);
        });
        list("cards", m_scene.cards.size(), [this](std::size_t index) { return cardRow(m_scene.cards[index]); });
        list("nodes", m_request.ops().size(), [this](std::size_t index) { return nodeRow(m_request.ops()[index]); });
        list("traces", m_traces.size(), [this](std::size_t index) { return traceRow(*m_traces[index]); });
        list("findings", m_answer.findings.size(),
             [&](std::size_t index) { return findingRow(m_answer.findings[index], m_answer.fixes[index]); });
        const std::vector<ScorePosition>& positions = m_analysis.policy->info().scorePositions;
        list("positions", positions.size(),
             [&](std::size_t index) { return Array{positions[index].name, positions[index].help}; });
        list("colours", m_colours.size(), [this](std::size_t index) { return m_colours[index]; });
        list("texts", m_texts.size(), [this](std::size_t index) { return *m_texts[index]; });
        m_out << '}';
    }

private:
    /// Inside a script element only `<` can start markup.
    void put(const Json& value) {
        std::string text = value.dump();
        for (std::size_t at = text.find('<'); at != std::string::npos; at = text.find('<', at))
            text.replace(at, 1, "\\u003c");
        m_out << text;
    }

    void list(std::string_view key, std::size_t count, const std::function<Json(std::size_t)>& item) {
        m_out << ",\n\"" << key << "\":[";
        for (std::size_t index = 0; index < count; ++index) {
            m_request.progress.step("Writing", index, count);
            if (index > 0) m_out << (index % 64 == 0 ? ",\n" : ",");
            put(item(index));
        }
        m_out << ']';
    }

    Json text(std::string_view words) {
        const auto [found, isNew] = m_textIndexes.try_emplace(printable(words), m_texts.size());
        if (isNew) m_texts.push_back(&found->first);
        return found->second;
    }

    Json colour(Colour light, Colour dark) {
        if (!light.visible()) return -1;
        const auto [found, isNew] = m_colourIndexes.try_emplace({toHex(light), toHex(dark)}, m_colours.size());
        if (isNew) m_colours.emplace_back(Array{found->first.first, found->first.second});
        return found->second;
    }

    template <typename Kind>
    Array paintRow(int kind, const Kind& light, const Kind& dark) {
        return {kind, colour(light.fill, dark.fill), colour(light.stroke.colour, dark.stroke.colour),
                number(light.stroke.dashed ? -light.stroke.width : light.stroke.width)};
    }
    Json row(const BoxShape& light, const BoxShape& dark) {
        Array items = paintRow(0, light, dark);
        for (const double value : {light.rect.x, light.rect.y, light.rect.width, light.rect.height, light.radius})
            items.push_back(number(value));
        return items;
    }
    Json row(const PathShape& light, const PathShape& dark) {
        Array items = paintRow(light.curved ? 2 : 1, light, dark);
        for (const Point point : light.points) items.insert(items.end(), {number(point.x), number(point.y)});
        return items;
    }
    Json row(const TextShape& light, const TextShape& dark) {
        return Array{3,
                     colour(light.colour, dark.colour),
                     text(light.text),
                     number(light.size),
                     number(light.at.x),
                     number(light.at.y),
                     static_cast<int>(light.face),
                     static_cast<int>(light.align)};
    }

    Json cardRow(const Card& card) {
        NodeId node = m_scene.nodeOf(card);
        if (card.isStub()) {
            const UnitEdge& edge = m_scene.hierarchy->edges[card.edges.front()];
            node = m_scene.hierarchy->units[card.kind == CardKind::StubIn ? edge.from : edge.to].node;
        }
        return Array{number(card.rect.x),       number(card.rect.y),
                     number(card.rect.width),   number(card.rect.height),
                     text(nameOf(card.status)), node == NodeId::None ? -1 : m_rowByNode[indexOf(node)]};
    }

    Json sentencesOf(NodeId op) {
        const Explanation explanation = explain(m_analysis, op);
        Array sentences;
        for (const std::string* line : {&explanation.answer, &explanation.decidedBy, &explanation.recorded}) {
            if (!line->empty()) sentences.push_back(text(*line));
        }
        for (const auto& [label, lines] : {std::pair("Warning: ", &explanation.warnings),
                                           {"Assumed: ", &explanation.assumptions},
                                           {"Note: ", &explanation.notes}}) {
            for (const std::string& line : *lines) sentences.push_back(text(label + line));
        }
        return sentences;
    }

    Json inputsOf(NodeId op) {
        const std::vector<Value>& inputs = m_analysis.graph[op].inputs;
        const Kernel* kernel = m_analysis.trace(op).selectedKernel();
        Array rows;
        for (std::uint32_t index = 0; index < inputs.size(); ++index) {
            if (!inputs[index].present()) continue;
            std::vector<std::string> steps;
            for (const std::uint32_t step : m_analysis.conversionsTo({op, index}))
                steps.push_back(labelOf(m_analysis.conversions[step].step));
            rows.emplace_back(Array{
                index, m_rowByNode[indexOf(inputs[index].node)], text(m_analysis.graph.referenceTo(inputs[index])),
                text(valueLabel(m_analysis, inputs[index], true)),
                text(kernel && index < kernel->inputs.size() ? toShortText(kernel->inputs[index]) : ""),
                text(fmt::format("{}", fmt::join(steps, ", ")))});
        }
        return rows;
    }

    Json nodeRow(NodeId op) {
        const Node& node = m_analysis.graph[op];
        const Trace& trace = m_analysis.trace(op);
        const auto [found, isNew] = m_traceIndexes.try_emplace(&trace, m_traces.size());
        if (isNew) m_traces.push_back(&trace);
        const Port port = node.outputs.empty() ? Port{} : m_analysis.state({op});
        return Array{text(node.name),
                     text(node.op.view()),
                     text(outcomeOf(m_analysis, op)),
                     text(trace.selectedKernel() ? trace.selectedKernel()->backend.view() : ""),
                     text(nameOf(port.dtype)),
                     text(port.format.view()),
                     m_scene.cardOf(m_scene.hierarchy->unitOf(op)),
                     found->second,
                     sentencesOf(op),
                     inputsOf(op)};
    }

    Json traceRow(const Trace& trace) {
        std::string funnel = counted(trace.candidates.size(), "kernel");
        for (const Stage& stage : trace.stages) {
            if (stage.reached) funnel += fmt::format(" › {} {}", stage.rule->sentence, stage.survivors());
        }
        Array candidates;
        for (const std::size_t index : rankedCandidates(trace)) {
            const Kernel& kernel = trace.candidates[index].kernel;
            const bool won = trace.verdict.selected == index;
            const std::optional<std::size_t> deciding = won ? std::nullopt : trace.decidingPosition(index);
            candidates.emplace_back(Array{index, won ? 1 : 0, text(kernel.backend.view()), text(signatureOf(kernel)),
                                          Json::arrayOf(trace.counts(index).value_or(std::vector<int>())),
                                          deciding ? Json(*deciding) : Json(-1),
                                          text(whyNot(*m_analysis.policy, trace, index))});
        }
        return Array{text(funnel), std::move(candidates)};
    }

    Json findingRow(const Finding& finding, const FixText& fix) {
        Array rows;
        for (const NodeId node : finding.nodes) {
            if (m_rowByNode[indexOf(node)] >= 0) rows.emplace_back(m_rowByNode[indexOf(node)]);
        }
        Array code;
        for (const std::string& line : fix.code) code.push_back(text(line));
        return Array{text((finding.harmless ? "Needs no action: " : "") + finding.title),
                     text(costTextOf(finding)),
                     text(finding.cause),
                     std::move(rows),
                     text(fix.line()),
                     text(fix.risk),
                     text(fix.marks),
                     std::move(code)};
    }

    const ReportRequest& m_request;
    const Answer& m_answer;
    const Analysis& m_analysis;
    Scene m_scene;
    std::ostream& m_out;
    std::vector<std::int64_t> m_rowByNode;
    std::unordered_map<std::string, std::size_t> m_textIndexes;
    std::vector<const std::string*> m_texts;
    std::map<std::pair<std::string, std::string>, std::size_t> m_colourIndexes;
    std::vector<Json> m_colours;
    std::unordered_map<const Trace*, std::size_t> m_traceIndexes;
    std::vector<const Trace*> m_traces;
};

std::string colourVariables(const Palette& palette) {
    std::string text = fmt::format("--text:{};--muted:{};--canvas:{};--edge:{};--lit:{};--panel:{};",
                                   toHex(palette.text), toHex(palette.mutedText), toHex(palette.canvas),
                                   toHex(palette.edge), toHex(palette.lit), toHex(palette.tone(Status::Exact).fill));
    for (const Status status : kStatusesWorstFirst) {
        text += fmt::format("--{}:{};", nameOf(status), toHex(palette.tone(status).ink));
    }
    return text;
}

std::string_view asset(std::string_view name) { return findResource(fmt::format("report/{}", name)).value(); }

}  // namespace

void writeHtmlReport(const ReportRequest& request, std::ostream& out) {
    const Analysis& analysis = request.analysis;
    const Answer answer = answerOf(request, FixDepth::Proven);
    // The page's placeholders are filled in one pass, so that none in a user's text is taken for one.
    const std::vector<std::string_view> pieces = split(asset("page.html"), '%');
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        const std::string_view piece = pieces[index];
        if (index % 2 == 0) {
            out << piece;
        } else if (piece == "name") {
            out << escapeMarkup(analysis.document->name);
        } else if (piece == "verdict") {
            out << escapeMarkup(answer.verdict);
        } else if (piece == "run") {
            for (const std::string& line : request.run ? runLinesOf(*request.run) : std::vector<std::string>())
                out << "<li>" << escapeMarkup(line) << "</li>";
        } else if (piece == "summary") {
            out << outcomeLine(analysis.summary) << ". " << conversionLine(analysis.summary) << '.';
        } else if (piece == "rules") {
            out << escapeMarkup(analysis.provenance());
        } else if (piece == "notes") {
            for (const std::string& caveat : caveatsOf(analysis)) out << "<li>" << escapeMarkup(caveat) << "</li>";
        } else if (piece == "light" || piece == "dark") {
            out << colourVariables(piece == "dark" ? darkPalette() : lightPalette());
        } else if (piece == "data") {
            DataWriter(request, answer, out).write();
        } else {
            out << asset(piece);
        }
    }
}

}  // namespace kernelscope
