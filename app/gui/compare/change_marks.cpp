#include "app/gui/compare/change_marks.h"

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/analysis/diff.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

constexpr qsizetype kLongestTitle = 160;

std::string_view statusWord(Status status) { return status == Status::Unmatched ? "no kernel" : nameOf(status); }

/// The first thing that differs, in few enough words for a card.
std::string captionOf(const Analysis& before, const Analysis& after, const NodeChange& change) {
    if (change.before == NodeId::None) return "new";
    const Status was = before.statusOf(change.before), now = after.statusOf(change.after);
    if (was != now) return fmt::format("{} → {}", statusWord(was), statusWord(now));
    const Kernel *old = before.trace(change.before).selectedKernel(),
                 *kernel = after.trace(change.after).selectedKernel();
    if (!old || !kernel) return "changed";
    if (old->backend != kernel->backend) return fmt::format("{} → {}", old->backend, kernel->backend);
    if (old->inputs.size() != kernel->inputs.size() || old->outputs.size() != kernel->outputs.size())
        return "other ports";
    for (const PortRef port : kernel->ports()) {
        const Port from = old->at(port), to = kernel->at(port);
        const auto brief = [](Symbol format) { return format == kDefaultFormat ? "Default" : format.view(); };
        if (from.dtype != to.dtype) return fmt::format("{} → {}", shortNameOf(from.dtype), shortNameOf(to.dtype));
        if (from.format != to.format) return fmt::format("{} → {}", brief(from.format), brief(to.format));
    }
    return "other conversions";
}

}  // namespace

ChangeMarks::ChangeMarks(Workspace& workspace, GraphCanvas& canvas)
    : Banner("Comparison"), m_workspace(workspace), m_canvas(canvas), m_job(workspace.activity()) {
    connect(&workspace, &Workspace::comparisonChanged, this, &ChangeMarks::showComparison);
    connect(&workspace, &Workspace::analysisChanged, this, &ChangeMarks::showLastEdit);
    connect(&workspace.focus(), &NodeFocus::dismissed, this, [this] {
        if (!m_comparing) m_canvas.setLit(Light::Changed, {});
    });
}

void ChangeMarks::showLastEdit(bool sameGraph) {
    const auto after = m_workspace.analysis(), before = std::exchange(m_previous, after);
    m_job.cancel();
    m_canvas.setLit(Light::Changed, {});
    if (m_workspace.baseline()) m_beforeTrial = m_workspace.baseline()->document;
    if (after && !m_workspace.baseline() && std::exchange(m_beforeTrial, {}).lock() == after->document) return;
    // Under another policy every kernel is another.
    if (!sameGraph || m_workspace.baseline() || before->policy != after->policy) return;
    m_job.start(
        [before, after](Progress&) {
            std::vector<NodeId> ops;
            for (const NodeChange& change : diff(*before, *after).changes) {
                if (change.after != NodeId::None) ops.push_back(change.after);
            }
            return ops;
        },
        [this](const std::vector<NodeId>& ops) {
            m_canvas.setLit(Light::Changed, ops);
            emit m_workspace.remarked(ops.empty() ? "No kernel changed"
                                                  : toQString(counted(ops.size(), "node") + " changed"));
        });
}

void ChangeMarks::showComparison() {
    const auto& difference = m_workspace.difference();
    if (!std::exchange(m_comparing, difference != nullptr) && !difference) return;
    std::vector<NodeId> changed;
    std::vector<std::pair<NodeId, std::string>> captions;
    for (const NodeChange& change : difference ? std::span(difference->changes) : std::span<const NodeChange>()) {
        if (change.after == NodeId::None) continue;
        changed.push_back(change.after);
        captions.emplace_back(change.after, captionOf(*m_workspace.compared(), *m_workspace.analysis(), change));
    }
    m_canvas.setLit(Light::Changed, changed);
    m_canvas.setCaptions(captions);
    if (!difference) return hide();

    const Baseline& baseline = *m_workspace.baseline();
    const QString title =
        baseline.title.size() > kLongestTitle ? baseline.title.left(kLongestTitle) + "…" : baseline.title;
    const QString effect = toQString(fmt::format("{} changed; {}.", counted(difference->changes.size(), "op"),
                                                 effectText(difference->before, difference->after)));
    const auto end = [this] { m_workspace.endComparison(); };
    if (baseline.undoIndex) {
        offer(Status::Raised, std::nullopt, QString("What if: %1.\n%2").arg(title, effect),
              {{"Apply", end}, {"Discard", [this] { m_workspace.discardWhatIf(); }}});
    } else {
        offer(Status::Raised, std::nullopt, QString("From %1 to this graph:\n%2").arg(title, effect),
              {{"Stop Comparing", end}});
    }
}

}  // namespace kernelscope
