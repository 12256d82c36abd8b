#include "app/gui/shell/registry_browser.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>

#include "app/gui/inspector/trace_tables.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/base/text.h"
#include "engine/catalog.h"

namespace kernelscope {
namespace {

constexpr qsizetype kLongestDetails = 600;

/// A kernel, or an entry that lists none.
struct RegistryRow {
    const OpEntry* entry;
    const Kernel* kernel;
};

std::vector<RegistryRow> rowsOf(const Registry& registry, Symbol op) {
    std::vector<RegistryRow> rows;
    for (const OpEntry& entry : registry.entriesOf(op)) {
        for (const Kernel& kernel : entry.kernels) rows.push_back({&entry, &kernel});
        if (entry.kernels.empty() && !entry.backend.empty()) rows.push_back({&entry, nullptr});
    }
    return rows;
}

TableCell registryCell(const RegistryRow& row, std::size_t number, int column) {
    if (column == 0) return {.text = QString::number(number), .number = static_cast<double>(number), .mono = true};
    if (column == 1) return {.text = lineOf((row.kernel ? row.kernel->backend : row.entry->backend).view())};
    const QString domain = row.entry->domain.empty() ? QString() : "domain: " + lineOf(row.entry->domain.view());
    QStringList details{domain, row.kernel ? detailsText(row.kernel->details) : QString(),
                        detailsText(row.entry->details)};
    details.removeAll(QString());
    if (!row.kernel || (row.kernel->inputs.empty() && row.kernel->outputs.empty())) {
        return column == 2 ? TableCell{.text = details.join(", "), .wraps = true, .spans = true} : TableCell{};
    }
    if (column == 2)
        return {.text = portsText(row.kernel->inputs) + "\n→ " + portsText(row.kernel->outputs), .mono = true};
    return {.text = details.join(", "), .faded = true, .wraps = true};
}

}  // namespace

RegistryBrowser::RegistryBrowser(Workspace& workspace, QWidget* parent)
    : QDialog(parent),
      m_names(new QComboBox),
      m_filter(new QLineEdit),
      m_ops(new DataTable(workspace.activity(), "Ops")),
      m_kernels(new DataTable(workspace.activity(), "Kernels")),
      m_origin(new TextLabel(TextLabel::Style::Muted)),
      m_details(new TextLabel),
      m_job(workspace.activity()) {
    setWindowTitle("Registries");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(1000, 560);
    m_names->setAccessibleName("Registry");
    m_filter->setAccessibleName("Op");
    m_filter->setPlaceholderText("Find an op");
    m_filter->setClearButtonEnabled(true);
    m_kernels->setLinesPerRow(2);
    QBoxLayout *left = newColumn(), *right = newColumn(), *row = newRow(this, 8);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_names, m_filter, m_ops}) left->addWidget(widget);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_details, m_kernels, m_origin}) right->addWidget(widget);
    row->addLayout(left, 2);
    row->addLayout(right, 5);

    for (const Policy* policy : allPolicies()) {
        for (const std::string& name : builtInRegistries(*policy)) {
            if (m_names->findText(toQString(name)) < 0) m_names->addItem(toQString(name));
        }
    }
    if (const auto& analysis = workspace.analysis()) {
        m_ownRegistry = analysis->registry;
        const QString name = lineOf(m_ownRegistry->info.name);
        if (m_names->findText(name) < 0) m_names->addItem(name);
        m_names->setCurrentText(name);
        if (const NodeId node = workspace.focus().node(); node != NodeId::None) m_op = analysis->graph[node].op;
    }
    connect(m_names, &QComboBox::currentIndexChanged, this, &RegistryBrowser::load);
    connect(m_filter, &QLineEdit::textChanged, this, [this] {
        m_op = {};
        showOps();
    });
    connect(m_ops, &DataTable::rowChosen, this, [this](std::size_t index) {
        m_op = m_listed[index];
        showKernels();
    });
    m_filter->setFocus();
    load();
}

void RegistryBrowser::load() {
    m_job.start(
        [name = m_names->currentText().toStdString(), own = m_ownRegistry](Progress& progress) {
            progress.step("Reading the registry");
            return own && printable(own->info.name) == name ? own : loadRegistry(name);
        },
        [this](std::shared_ptr<const Registry> registry) { showRegistry(std::move(registry)); });
}

void RegistryBrowser::showRegistry(std::shared_ptr<const Registry> registry) {
    m_registry = std::move(registry);
    const RegistryInfo& info = m_registry->info;
    m_origin->say(lineOf(fmt::format(
        "{} {}, {}. Origin: {}. Licence: {}.", info.framework, info.version, counted(m_registry->ops().size(), "op"),
        info.origin.empty() ? "not stated" : info.origin, info.licence.empty() ? "not stated" : info.licence)));
    showOps();
}

void RegistryBrowser::showOps() {
    if (!m_registry) return;
    const QString typed = m_filter->text().trimmed();
    m_listed = m_registry->ops();
    std::erase_if(m_listed, [&](Symbol op) { return !toQString(op.view()).contains(typed, Qt::CaseInsensitive); });
    std::ranges::sort(m_listed, std::less<>());
    std::ranges::stable_partition(
        m_listed, [name = typed.toStdString()](Symbol op) { return equalIgnoringCase(op.view(), name); });
    m_ops->setEmptyText(QString("No op's name holds “%1”.").arg(typed));
    m_ops->present({{"op", 12, 1}, {"kernels", 4}}, m_listed.size(),
                   [registry = m_registry, ops = m_listed](std::size_t row, int column) {
                       return column == 0 ? TableCell{.text = lineOf(ops[row].view())}
                                          : countCell(rowsOf(*registry, ops[row]).size());
                   });
    if (std::ranges::find(m_listed, m_op) == m_listed.end()) m_op = m_listed.empty() ? Symbol() : m_listed.front();
    m_ops->choose(std::ranges::find(m_listed, m_op) - m_listed.begin());
    showKernels();
}

void RegistryBrowser::showKernels() {
    QString schema;
    for (const OpEntry& entry : m_registry->entriesOf(m_op)) {
        if (entry.backend.empty()) schema = detailsText(entry.details);
    }
    if (schema.size() > kLongestDetails) schema = schema.left(kLongestDetails) + "…";
    m_details->say(lineOf(m_op.view()) + (schema.isEmpty() ? "" : ": " + schema));
    std::vector<RegistryRow> rows = rowsOf(*m_registry, m_op);
    const std::size_t count = rows.size();
    m_kernels->setEmptyText(m_op.empty() ? "Choose an op." : "The registry knows this op, but no kernel for it.");
    m_kernels->present(
        {{"#", 3, 0, "The order of registration"}, {"backend", 8}, {"kernel", 30, 1}, {"details", 20, 1}}, count,
        [registry = m_registry, rows = std::move(rows)](std::size_t row, int column) {
            return registryCell(rows[row], row, column);
        });
}

}  // namespace kernelscope
