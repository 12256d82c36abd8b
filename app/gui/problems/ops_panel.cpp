#include "app/gui/problems/ops_panel.h"

#include <QBoxLayout>
#include <algorithm>
#include <map>

#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/base/text.h"

namespace kernelscope {

struct OpsPanel::Tally {
    Symbol op, backend;
    Status status = Status::Exact;
    DType dtype = DType::Unknown;  ///< of the first output
    std::size_t count = 0;
};

namespace {

using Tally = OpsPanel::Tally;

std::vector<Tally> talliesOf(const Analysis& analysis) {
    std::map<std::tuple<std::uint32_t, std::uint32_t, Status, DType>, std::size_t> places;
    std::vector<Tally> tallies;
    for (const NodeId op : analysis.graph.ops()) {
        const Node& node = analysis.graph[op];
        const Kernel* kernel = analysis.trace(op).selectedKernel();
        const Tally own{node.op, kernel ? kernel->backend : Symbol(), analysis.statusOf(op),
                        node.outputs.empty() ? DType::Unknown : analysis.state({op}).dtype};
        const auto [place, isNew] =
            places.try_emplace({own.op.id(), own.backend.id(), own.status, own.dtype}, tallies.size());
        if (isNew) tallies.push_back(own);
        ++tallies[place->second].count;
    }
    std::ranges::stable_sort(tallies, std::greater(), &Tally::count);
    return tallies;
}

TableCell tallyCell(const Tally& tally, int column) {
    switch (column) {
        case 0: return {.text = lineOf(tally.op.view())};
        case 1: return countCell(tally.count);
        case 2:
            return {.text = tally.status == Status::Unmatched ? "no kernel" : toQString(nameOf(tally.status)),
                    .mark = markOf(tally.status)};
        case 3: return {.text = lineOf(tally.backend.view())};
        default: return {.text = tally.dtype == DType::Unknown ? "" : lineOf(shortNameOf(tally.dtype)), .mono = true};
    }
}

QString queryFor(const Tally& tally) {
    std::string query = fmt::format("op:{} status:{}", tally.op, nameOf(tally.status));
    if (!tally.backend.empty()) query += fmt::format(" backend:{}", tally.backend);
    if (tally.dtype != DType::Unknown) query += fmt::format(" dtype:{}", tally.dtype);
    return toQString(query);
}

}  // namespace

OpsPanel::OpsPanel(Workspace& workspace)
    : LazyPanel(workspace), m_table(new DataTable(workspace.activity(), "Ops by type")), m_job(workspace.activity()) {
    newColumn(this)->addWidget(m_table);
    m_table->setEmptyText("The graph has no ops.");
    connect(m_table, &DataTable::rowChosen, this, [this](std::size_t row) {
        m_workspace.focus().search(queryFor((*m_tallies)[row]));
        m_workspace.focus().stepThroughHits(1);
    });
}

void OpsPanel::refresh() {
    m_job.start([analysis = m_workspace.analysis()](Progress&) { return talliesOf(*analysis); },
                [this](std::vector<Tally> found) {
                    m_tallies = std::make_shared<const std::vector<Tally>>(std::move(found));
                    m_table->present({{"op", 14, 1},
                                      {"count", 7},
                                      {"outcome", 12},
                                      {"runs on", 9},
                                      {"gives", 6, 0, "The dtype of the first output"}},
                                     m_tallies->size(), [tallies = m_tallies](std::size_t row, int column) {
                                         return tallyCell((*tallies)[row], column);
                                     });
                });
}

}  // namespace kernelscope
