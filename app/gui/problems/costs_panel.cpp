#include "app/gui/problems/costs_panel.h"

#include <QBoxLayout>
#include <QToolButton>

#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/analysis/costs.h"
#include "engine/analysis/optimum.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

constexpr auto kInvitation =
    "The framework decides op by op. Another choice of kernels, of no lower precision, may convert less.";

TableCell costCell(const ScopeCost& cost, int column) {
    switch (column) {
        case 0:
            if (cost.scope.empty()) return {.text = "the whole graph", .bold = true};
            return {.text = QString(3 * std::min<qsizetype>(cost.depth, 12), ' ') + lineOf(cost.scope),
                    .cutsLeft = true};
        case 1: return countCell(cost.ops);
        case 2: return countCell(cost.conversions);
        case 3: return bytesCell(cost.convertedBytes, cost.someUnsized);
        case 4: return bytesCell(cost.paddingBytes, cost.somePaddingUnsized);
        default:
            return {.text = cost.microseconds ? measuredTimeText(*cost.microseconds) : "",
                    .number = cost.microseconds.value_or(-1),
                    .mono = true};
    }
}

std::string gapText(const Optimum& best) {
    if (best.pins.empty()) {
        return best.proven ? "No choice of kernels converts less than the framework's, by our estimate."
                           : "No better choice was found, but the graph is too wide to search in full.";
    }
    return fmt::format("The framework's choice converts about {}; the best {}converts about {}, with {}.",
                       bytesText(best.frameworkBytes), best.proven ? "" : "that was found ", bytesText(best.bestBytes),
                       counted(best.pins.size(), "pin"));
}

}  // namespace

CostsPanel::CostsPanel(Workspace& workspace)
    : LazyPanel(workspace),
      m_table(new DataTable(workspace.activity(), "Costs by scope")),
      m_gap(new ElidedLabel),
      m_costsJob(workspace.activity()),
      m_searchJob(workspace.activity()) {
    QBoxLayout *column = newColumn(this), *row = newRow();
    row->setContentsMargins(4, 0, 4, 0);
    m_gap->setObjectName("Gap");
    row->addWidget(m_gap, 1);
    m_find = addButton(*row, "Find the Best Assignment", [this] { findBestAssignment(); });
    m_preview = addButton(*row, "Preview", [this] { takeChange(m_workspace, *m_pins, true); });
    m_apply = addButton(*row, "Apply", [this] { takeChange(m_workspace, *m_pins, false); });
    column->addWidget(m_table, 1);
    column->addLayout(row);
    connect(m_table, &DataTable::rowChosen, this, [this](std::size_t index) { revealScope((*m_costs)[index].scope); });
    connect(&m_searchJob, &Job::cancelled, this, [this] { showGap(kInvitation, false, std::nullopt); });
    connect(&m_costsJob, &Job::cancelled, this, [this] { m_table->presentNothing("Cancelled. F5 sums them again."); });
    connect(&workspace, &Workspace::analysisChanged, this, [this] {
        m_searchJob.cancel();
        showGap(kInvitation, false, std::nullopt);
    });
}

void CostsPanel::refresh() {
    m_costsJob.start([analysis = m_workspace.written()](Progress&) { return costsByScope(*analysis); },
                     [this](std::vector<ScopeCost> found) {
                         m_costs = std::make_shared<const std::vector<ScopeCost>>(std::move(found));
                         std::vector<TableColumn> columns{
                             {"scope", 24, 1},
                             {"ops", 8},
                             {"conversions", 12},
                             {"converted, about", 18, 0, "An estimate: bytes that the conversions read and write"},
                             {"padding, about", 18, 0, "An estimate: what device formats add to outputs and weights"}};
                         if (!m_costs->empty() && m_costs->front().microseconds)
                             columns.push_back({"measured time", 16});
                         m_table->present(std::move(columns), m_costs->size(),
                                          [costs = m_costs](std::size_t row, int column) {
                                              return costCell((*costs)[row], column);
                                          });
                     });
}

void CostsPanel::revealScope(const std::string& scope) {
    const Graph& graph = m_workspace.analysis()->graph;
    const auto first = std::ranges::find_if(
        graph.ops(), [&, prefix = scope + '/'](NodeId op) { return graph[op].name.starts_with(prefix); });
    if (first != graph.ops().end()) emit m_workspace.focus().revealRequested(*first);
}

void CostsPanel::findBestAssignment() {
    showGap("Searching…", true, std::nullopt);
    m_searchJob.start(
        [analysis = m_workspace.written()](Progress& progress) {
            const Optimum best = findOptimum(*analysis, progress);
            std::optional<CheckedChange> pins;
            if (best.result)
                pins = CheckedChange{.title = toQString("Pin " + counted(best.pins.size(), "kernel")),
                                     .from = analysis->document,
                                     .to = best.result->document};
            return std::pair(toQString(gapText(best)), pins);
        },
        [this](const std::pair<QString, std::optional<CheckedChange>>& found) {
            showGap(found.first, true, found.second);
        },
        [this](const Diagnostic& diagnostic) { showGap(lineOf(diagnostic.cause), false, std::nullopt); });
}

void CostsPanel::showGap(const QString& text, bool searched, std::optional<CheckedChange> pins) {
    m_pins = std::move(pins);
    m_gap->say(text);
    m_find->setVisible(!searched);
    m_preview->setVisible(m_pins.has_value());
    m_apply->setVisible(m_pins.has_value());
}

}  // namespace kernelscope
