#include "engine/reports/report_pages.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/drawing/draw_scene.h"
#include "engine/drawing/scene.h"
#include "engine/reports/answer.h"
#include "engine/reports/paragraphs.h"
#include "engine/reports/verdict.h"
#include "engine/reports/wording.h"

namespace kernelscope {
namespace {

constexpr double kMargin = 50, kWidth = kPageWidth - 2 * kMargin, kBottom = kPageHeight - kMargin;
constexpr double kBody = 9.5, kSmall = 8.5, kCode = 7, kInsetHeight = 215, kInsetScale = 0.62;
constexpr std::size_t kMostPictures = 12, kMostFindings = 100, kMostCodeLines = 25;
constexpr std::chrono::seconds kLayoutDeadline{30};

class PageWriter {
public:
    explicit PageWriter(const ReportRequest& request) : m_request(request), m_analysis(request.analysis) { newPage(); }

    std::vector<Page> run() && {
        const Answer answer = answerOf(m_request, FixDepth::Proven);
        add(m_analysis.document->name, 16, Face::Bold);
        m_y += kBody / 2;
        add(answer.verdict, 11, Face::Bold);
        for (const std::string& notice : m_analysis.document->notices) add(notice, kBody);
        for (std::size_t index = 0; index < std::min(answer.findings.size(), kMostFindings); ++index)
            addFinding(answer.findings[index], answer.fixes[index], index);
        if (answer.findings.size() > kMostFindings)
            addHeading("And " + counted(answer.findings.size() - kMostFindings, "smaller finding"));
        if (answer.findings.empty() && !m_request.ops().empty()) addPicture(m_request.ops().front(), {});
        if (m_request.run) {
            addHeading("The run");
            for (const std::string& line : runLinesOf(*m_request.run)) add(line, kBody);
        }
        addWholeGraph();
        for (std::size_t index = 0; index < m_pages.size(); ++index) {
            m_pages[index].text.shapes.emplace_back(
                TextShape{{kPageWidth / 2, kBottom + kMargin / 2},
                          fmt::format("Kernelscope {}, page {} of {}", programVersion(), index + 1, m_pages.size()),
                          kSmall,
                          Face::Plain,
                          Align::Centre,
                          m_palette.mutedText});
        }
        return std::move(m_pages);
    }

private:
    void newPage() {
        m_pages.push_back({{{0, 0, kPageWidth, kPageHeight}, Colour::rgb(0xFFFFFF)}});
        m_y = kMargin;
    }

    void need(double height) {
        if (m_y + height > kBottom) newPage();
    }

    void addLine(std::string line, double size, Face face, Colour colour) {
        need(size * kLineSpacing);
        m_y += size * kLineSpacing;
        m_pages.back().text.shapes.emplace_back(
            TextShape{{kMargin, m_y}, std::move(line), size, face, Align::Left, colour});
    }

    void add(std::string_view text, double size, Face face = Face::Plain) {
        if (text.empty()) return;
        for (std::string& line : wrappedLines(text, kWidth, size, face))
            addLine(std::move(line), size, face, size < kBody ? m_palette.mutedText : m_palette.text);
    }

    void addHeading(std::string_view text, double roomBelow = 4 * kBody) {
        m_y += kBody;
        need(2 * kBody + roomBelow);
        add(text, 11, Face::Bold);
    }

    /// A line that is broken would not run when it is copied.
    void addCode(const std::vector<std::string>& code) {
        const auto fits = [](const std::string& line) {
            return textWidth(printable(line), kCode, Face::Mono) <= kWidth;
        };
        if (code.size() > kMostCodeLines || !std::ranges::all_of(code, fits))
            return add("The fix's code is too long for a page. The HTML and Markdown reports hold it.", kSmall);
        for (const std::string& line : code) addLine(printable(line), kCode, Face::Mono, m_palette.text);
    }

    void addFinding(const Finding& finding, const FixText& fix, std::size_t index) {
        const bool hasPicture = index < kMostPictures && !finding.nodes.empty() && !finding.harmless;
        addHeading(
            finding.harmless ? "Needs no action: " + finding.title : fmt::format("{}. {}", index + 1, finding.title),
            14 * kBody + (hasPicture ? kInsetHeight : 0));
        add(costTextOf(finding) + (finding.nodes.empty() ? "" : ". Nodes: " + nodesTextOf(m_analysis.graph, finding)),
            kSmall);
        add(finding.cause, kBody);
        add(fix.line(), kBody, fix.title.empty() ? Face::Plain : Face::Bold);
        add(fix.risk, kBody);
        add(fix.marks, kSmall);
        addCode(fix.code);
        if (hasPicture) addPicture(finding.nodes.front(), finding.nodes.front());
    }

    void addPicture(NodeId centre, std::optional<NodeId> selected) {
        if (!m_hierarchy)
            m_hierarchy = std::make_shared<const Hierarchy>(buildHierarchy(m_analysis, m_request.progress));
        Folding folding(m_hierarchy);
        folding.showWithNeighbours(m_hierarchy->unitOf(centre));
        const Scene scene = buildScene(folding, m_layouter, m_request.progress);
        const std::optional<Rect> card = scene.rectOf(centre);
        if (!card) return;
        m_y += kBody;
        need(kInsetHeight);
        const Rect area = Rect::around(card->centre(), kWidth / kInsetScale, kInsetHeight / kInsetScale);
        Emphasis emphasis;
        emphasis.selected = selected.value_or(NodeId::None);
        Picture picture = drawScene(scene, lookOf(scene, emphasis, {}, m_palette), area, 1);
        picture.bounds = area;
        m_pages.back().insets.push_back({std::move(picture), {kMargin, m_y, kWidth, kInsetHeight}});
        m_y += kInsetHeight;
    }

    void addWholeGraph() {
        addHeading("The whole graph");
        add(fmt::format("{}. {}.", outcomeLine(m_analysis.summary), conversionLine(m_analysis.summary)), kBody);
        add("Rules: " + m_analysis.provenance(), kSmall);
        const std::vector<std::string> caveats = caveatsOf(m_analysis);
        for (const std::string& caveat : std::span(caveats).subspan(m_analysis.document->notices.size()))
            add("Note: " + caveat, kSmall);
        std::map<std::string_view, std::map<std::string, std::size_t>> tallies;
        for (const NodeId op : m_request.ops()) ++tallies[m_analysis.graph[op].op.view()][outcomeOf(m_analysis, op)];
        if (!tallies.empty()) addHeading(m_request.only.empty() ? "Ops by type" : "The chosen ops by type");
        std::string text;
        for (const auto& [op, outcomes] : tallies) {
            std::vector<std::string> parts;
            for (const auto& [outcome, count] : outcomes) parts.push_back(fmt::format("{} {}", count, outcome));
            text += fmt::format("{}: {}. ", op, fmt::join(parts, "; "));
        }
        add(text, kBody);
    }

    const ReportRequest& m_request;
    const Analysis& m_analysis;
    const Palette& m_palette = lightPalette();
    std::shared_ptr<const Hierarchy> m_hierarchy;
    Layouter m_layouter{kLayoutDeadline};
    std::vector<Page> m_pages;
    double m_y = 0;
};

}  // namespace

std::vector<Page> layOutPages(const ReportRequest& request) { return PageWriter(request).run(); }

}  // namespace kernelscope
