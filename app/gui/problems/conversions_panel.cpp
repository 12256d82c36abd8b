#include "app/gui/problems/conversions_panel.h"

#include <QBoxLayout>

#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/analysis/explanation.h"

namespace kernelscope {
namespace {

std::vector<std::uint32_t> costliestFirst(const Analysis& analysis) {
    std::vector<std::uint32_t> order;
    for (std::uint32_t index = 0; index < analysis.conversions.size(); ++index) {
        if (analysis.conversions[index].step.kind != ConversionKind::Helper) order.push_back(index);
    }
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::uint32_t index) { return analysis.conversions[index].bytes.value_or(-1); });
    return order;
}

TableCell conversionCell(const Analysis& analysis, std::uint32_t index, int column) {
    const Conversion& conversion = analysis.conversions[index];
    switch (column) {
        case 0: return {.text = lineOf(labelOf(conversion.step)), .mono = true};
        case 1: return bytesCell(conversion.bytes);
        case 2: return {.text = lineOf(toText(analysis.graph.typeOf(conversion.value).shape)), .mono = true};
        case 3: return {.text = lineOf(analysis.graph.referenceTo(conversion.value)), .cutsLeft = true};
        case 4:
            if (conversion.firstReader == NodeId::None) return {.text = "the graph's output", .faded = true};
            return {.text = lineOf(analysis.graph[conversion.firstReader].name), .cutsLeft = true};
        default: return {.text = isRoundTrip(analysis, index) ? "round trip" : "", .faded = true};
    }
}

}  // namespace

ConversionsPanel::ConversionsPanel(Workspace& workspace)
    : LazyPanel(workspace),
      m_table(new DataTable(workspace.activity(), "Conversion list")),
      m_job(workspace.activity()) {
    newColumn(this)->addWidget(m_table);
    connect(m_table, &DataTable::rowChosen, this, [this](std::size_t row) {
        if (!m_job.running()) m_workspace.selectConversion((*m_listed)[row]);
    });
    connect(&m_job, &Job::cancelled, m_table, [this] { m_table->presentNothing("Cancelled. F5 lists them again."); });
}

void ConversionsPanel::refresh() {
    const auto analysis = m_workspace.written();
    m_job.start([analysis](Progress&) { return costliestFirst(*analysis); },
                [this, analysis](std::vector<std::uint32_t> order) {
                    m_listed = std::make_shared<const std::vector<std::uint32_t>>(std::move(order));
                    m_table->setEmptyText(analysis->rewrites.isWhole ? "The session has inserted no conversion."
                                                                     : "The framework would insert no conversion.");
                    m_table->present({{"conversion", 36, 1},
                                      {"est. size", 9, 0, "An estimate: bytes read and written, with padding"},
                                      {"shape", 20},
                                      {"of the value", 14, 2},
                                      {"first read by", 14, 2},
                                      {"note", 10}},
                                     m_listed->size(), [analysis, listed = m_listed](std::size_t row, int column) {
                                         return conversionCell(*analysis, (*listed)[row], column);
                                     });
                });
}

}  // namespace kernelscope
