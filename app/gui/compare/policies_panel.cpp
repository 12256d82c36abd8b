#include "app/gui/compare/policies_panel.h"

#include <QBoxLayout>

#include "app/gui/commands/target_commands.h"
#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/catalog.h"
#include "engine/records/log_reader.h"

namespace kernelscope {
namespace {

struct PolicyRow {
    const Policy* policy = nullptr;
    bool current = false;
    Summary summary;
    std::string note;  ///< its worst problem, or why it could not be tried
    bool failed = false;
};

std::vector<PolicyRow> underEveryPolicy(const Analysis& current, Progress& progress) {
    std::vector<PolicyRow> rows;
    for (const Policy* policy : allPolicies()) {
        PolicyRow& row = rows.emplace_back(PolicyRow{policy, policy == current.policy});
        try {
            Document document = retarget(*current.document, {.policy = std::string(policy->info().name)});
            const auto other =
                row.current ? nullptr : analyse(std::make_shared<const Document>(std::move(document)), progress);
            const Analysis& analysis = other ? *other : current;
            row.summary = analysis.summary;
            if (const auto problems = findProblems(analysis); !problems.empty()) row.note = problems.front().title;
        } catch (const Error& error) {
            row.note = error.diagnostic().cause;
            row.failed = true;
        }
    }
    return rows;
}

TableCell policyCell(const PolicyRow& row, int column) {
    const PolicyInfo& info = row.policy->info();
    if (column == 0)
        return {.text = toQString(info.name),
                .tip = toQString(info.title) + '\n' + toQString(info.rules),
                .bold = row.current};
    if (row.failed)
        return column == 1 ? TableCell{.text = lineOf(row.note), .faded = true, .spans = true} : TableCell{};
    if (column <= std::ssize(kStatusesWorstFirst)) return countCell(row.summary.count(kStatusesWorstFirst[column - 1]));
    switch (column - kStatusesWorstFirst.size()) {
        case 1: return countCell(row.summary.fellBack);
        case 2: return countCell(row.summary.conversions());
        case 3: return bytesCell(row.summary.convertedBytes, row.summary.unsizedConversions > 0);
        case 4: return {.text = lineOf(row.note)};
        default: return {.text = toQString(info.rules), .faded = true};
    }
}

}  // namespace

PoliciesPanel::PoliciesPanel(Workspace& workspace)
    : LazyPanel(workspace), m_table(new DataTable(workspace.activity(), "Policy list")), m_job(workspace.activity()) {
    newColumn(this)->addWidget(m_table);
    connect(m_table, &DataTable::rowActivated, this,
            [this](std::size_t row) { switchPolicy(m_workspace, *allPolicies()[row]); });
    connect(&m_job, &Job::cancelled, m_table, [this] { m_table->presentNothing("Cancelled. F5 tries again."); });
}

void PoliciesPanel::refresh() {
    if (m_workspace.document()->format == kFailureLogReader.name) {
        m_job.cancel();
        m_table->presentNothing(
            "A log tells of one framework, and too little of its nodes to try another. Open the model.");
        return;
    }
    m_table->presentNothing("Selecting under every policy…");
    m_job.start(
        [analysis = m_workspace.written()](Progress& progress) { return underEveryPolicy(*analysis, progress); },
        [this](std::vector<PolicyRow> rows) {
            const std::size_t count = rows.size();
            m_table->present(
                {{"policy", 16, 0, "Double-click one to switch to it"},
                 {"no kernel", 6},
                 {"unmapped", 6},
                 {"reduced", 7},
                 {"raised", 7},
                 {"unknown", 7},
                 {"exact", 7},
                 {"fell back", 6},
                 {"conversions", 6},
                 {"est. size", 9, 0, "An estimate of the bytes that they move"},
                 {"worst problem", 20, 1},
                 {"rules", 20, 1}},
                count, [rows = std::move(rows)](std::size_t row, int column) { return policyCell(rows[row], column); });
        });
}

}  // namespace kernelscope
