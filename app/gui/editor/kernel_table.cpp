#include "app/gui/editor/kernel_table.h"

#include <QBoxLayout>
#include <QDialog>
#include <QHeaderView>
#include <QTableWidget>

#include "app/gui/editor/typed_values.h"
#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/labels.h"
#include "engine/analysis/plausibility.h"
#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "engine/graph/type_json.h"

namespace kernelscope {
namespace {

enum Column : std::uint8_t { BackendColumn, InputsColumn, OutputsColumn, DetailsColumn, ColumnCount };

QString spelled(const std::vector<Port>& ports) {
    QStringList texts;
    for (const Port port : ports)
        texts << toQString(port.format == kDefaultFormat ? std::string(nameOf(port.dtype)) : toText(port));
    return texts.join(' ');
}

void insertRow(QTableWidget& table, int row, const QStringList& texts) {
    table.insertRow(row);
    for (int column = 0; column < ColumnCount; ++column)
        table.setItem(row, column, new QTableWidgetItem(texts.value(column)));
}

QStringList textsAt(const QTableWidget& table, int row) {
    QStringList texts;
    for (int column = 0; column < ColumnCount; ++column) texts << table.item(row, column)->text().trimmed();
    return texts;
}

Json typedPorts(const Analysis& analysis, const QString& text) {
    Json::Array ports;
    for (const QString& word : text.split(' ', Qt::SkipEmptyParts)) {
        const QString spelling = word.endsWith(',') ? word.chopped(1) : word;
        if (!parsePort(spelling.toStdString())) typedDType(spelling.section(':', 0, 0));
        refuseImpossibleFormat(analysis, parsePort(spelling.toStdString()).value_or(Port()));
        ports.emplace_back(spelling.toStdString());
    }
    return ports;
}

/// A row is read as a graph file's would be.
Kernel typedKernel(const Analysis& analysis, const QStringList& texts) {
    Json kernel = typedJson(texts[DetailsColumn]);
    if (!kernel.isNull() && !kernel.isObject())
        throw Error({.cause = R"(the details are a JSON object, such as {"ref": true})"});
    if (texts[BackendColumn].isEmpty()) throw Error({.cause = "a kernel needs a backend"});
    kernel.set("backend", texts[BackendColumn].toStdString())
        .set("inputs", typedPorts(analysis, texts[InputsColumn]))
        .set("outputs", typedPorts(analysis, texts[OutputsColumn]));
    const std::string text = Json(Json::Array{kernel}).dump();
    const JsonSource source{"", text};
    return readKernels(JsonField(parseJson(text, {}), source), {}).front();
}

std::vector<Kernel> typedKernels(const Analysis& analysis, QTableWidget& table) {
    std::vector<Kernel> kernels;
    for (int row = 0; row < table.rowCount(); ++row) {
        try {
            kernels.push_back(typedKernel(analysis, textsAt(table, row)));
        } catch (const Error& error) {
            table.selectRow(row);
            throw Error({.place = fmt::format("row {}", row + 1),
                         .cause = error.diagnostic().cause,
                         .hint = error.diagnostic().hint});
        }
    }
    return kernels;
}

void addRowButtons(QLayout& row, QTableWidget& table) {
    addButton(row, "Add a Row", [&table] {
        const int at = table.currentRow();
        insertRow(table, at + 1, at < 0 ? QStringList() : textsAt(table, at));
        table.setCurrentCell(at + 1, InputsColumn);
    });
    addButton(row, "Remove", [&table] { table.removeRow(table.currentRow()); });
    for (const auto& [text, step] : {std::pair{"Earlier", -1}, {"Later", 1}}) {
        addButton(row, text, [&table, step = step] {
            const int from = table.currentRow(), to = from + step;
            if (from < 0 || to < 0 || to >= table.rowCount()) return;
            const QStringList texts = textsAt(table, from);
            table.removeRow(from);
            insertRow(table, to, texts);
            table.setCurrentCell(to, InputsColumn);
        });
    }
}

}  // namespace

void askForKernelTable(QWidget& parent, const std::shared_ptr<const Analysis>& analysis, Symbol op,
                       const std::vector<Kernel>& kernels,
                       const std::function<void(std::optional<std::vector<Kernel>>)>& chosen) {
    auto* content = new QWidget;
    auto* table = new QTableWidget(0, ColumnCount);
    table->setObjectName("Kernel table");
    table->setAccessibleName("Kernels");
    table->setHorizontalHeaderLabels({"backend", "inputs", "outputs", "details"});
    table->horizontalHeader()->setSectionResizeMode(InputsColumn, QHeaderView::Stretch);
    table->setColumnWidth(OutputsColumn, 12 * table->fontMetrics().height());
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->setMinimumSize(52 * table->fontMetrics().height(), 18 * table->fontMetrics().height());
    for (const Kernel& kernel : kernels) {
        insertRow(*table, table->rowCount(),
                  {toQString(kernel.backend.view()), spelled(kernel.inputs), spelled(kernel.outputs),
                   kernel.details.members().empty() ? QString() : toQString(kernel.details.dump())});
    }
    QBoxLayout *column = newColumn(content), *buttons = newRow();
    column->addWidget(table, 1);
    column->addLayout(buttons);
    addRowButtons(*buttons, *table);
    buttons->addStretch();
    addButton(*buttons, "Use the Registry's Again", [content, chosen] {
        chosen(std::nullopt);
        content->window()->close();
    });
    askAbout(parent, "Kernels of " + lineOf(op.view()),
             "These stand in for the registry's, for every node of this op, and are saved with the graph. The "
             "framework looks at "
             "them in this order. Write a port as float32 or float16:NC1HWC0, with spaces between.",
             content, [analysis, table, chosen] { chosen(typedKernels(*analysis, *table)); });
}

}  // namespace kernelscope
