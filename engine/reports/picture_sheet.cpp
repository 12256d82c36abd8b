#include "engine/reports/picture_sheet.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/text.h"
#include "engine/drawing/draw_scene.h"
#include "engine/reports/answer.h"
#include "engine/reports/paragraphs.h"
#include "engine/reports/wording.h"

namespace kernelscope {
namespace {

// Long, so that a busy machine gives the same bytes as an idle one.
constexpr std::chrono::seconds kLayoutDeadline{30};
constexpr double kMargin = 24, kTextWidth = 620;

}  // namespace

Scene layOutReport(const ReportRequest& request, std::size_t mostCards) {
    const auto hierarchy = std::make_shared<const Hierarchy>(buildHierarchy(request.analysis, request.progress));
    Folding folding(hierarchy);
    const std::vector<Problem> problems = problemsOf(request);
    const auto worst =
        std::find_if(problems.begin(), problems.end(), [](const Problem& each) { return !each.nodes.empty(); });
    const std::uint32_t centre = worst == problems.end() ? 0 : hierarchy->unitOf(worst->nodes.front());
    if (request.only.empty()) {
        // Where not all fits, a page of thousands of cards would help no more than one of a few hundred.
        folding.unfoldAround(centre,
                             hierarchy->units.size() <= mostCards ? mostCards : std::min<std::size_t>(mostCards, 200));
    } else {
        folding.foldAll();
        if (worst != problems.end()) folding.show(centre);
        std::size_t cards = 0;
        for (const NodeId op : request.only) {
            const std::uint32_t group = hierarchy->units[hierarchy->unitOf(op)].group;
            cards += folding.isOpen(group) ? 0 : hierarchy->groups[group].members.size();
            if (cards > mostCards) break;
            folding.setOpen(group, true);
        }
    }
    Layouter layouter(kLayoutDeadline);
    return buildScene(folding, layouter, request.progress);
}

Picture drawReport(const ReportRequest& request, const Scene& scene, const Palette& palette) {
    Emphasis emphasis;
    if (!request.only.empty()) emphasis.hits = NodeSet(request.only);
    return drawScene(scene, lookOf(scene, emphasis, {}, palette), scene.bounds.grown(kMargin), 1);
}

Picture drawSheet(const ReportRequest& request, std::size_t mostCards) {
    const Analysis& analysis = request.analysis;
    const Palette& palette = lightPalette();
    const Scene scene = layOutReport(request, mostCards);
    const Colouring outcomes = colourNodes(analysis, ColourBy::Outcome, {}, palette);
    const Rect legend = legendSize(outcomes);
    const double width = std::ceil(std::max(scene.bounds.width, kTextWidth + kMargin + legend.width));

    Paragraphs text{kTextWidth};
    text.add(analysis.document->name, 16, Face::Bold, palette.text);
    text.add(verdictOf(request), 12, Face::Bold, palette.text);
    text.add(outcomeLine(analysis.summary), 12, Face::Plain, palette.text);
    text.add(conversionLine(analysis.summary), 12, Face::Plain, palette.text);
    text.add("Rules: " + analysis.provenance(), 11, Face::Plain, palette.mutedText);
    if (!request.only.empty())
        text.add(counted(request.only.size(), "op") + " chosen; the others are dimmed or folded.", 11, Face::Plain,
                 palette.mutedText);
    if (!outcomes.legend.empty()) addLegend(text.picture, outcomes, palette, {kTextWidth + kMargin, 0});

    const double top = std::ceil(std::max(text.y, legend.height)) + kMargin;
    text.y = top + scene.bounds.height + kMargin / 2;
    for (const std::string& caveat : caveatsOf(analysis))
        text.add("Note: " + caveat, 10, Face::Plain, palette.mutedText);

    Picture sheet{{0, 0, width + 2 * kMargin, std::ceil(text.y) + 2 * kMargin}, palette.canvas};
    const double left = std::floor((width - scene.bounds.width) / 2 - scene.bounds.x);
    append(sheet, drawReport(request, scene, palette), {kMargin + left + 0.5, kMargin + top + 0.5});
    append(sheet, std::move(text.picture), {kMargin, kMargin});
    return sheet;
}

}  // namespace kernelscope
