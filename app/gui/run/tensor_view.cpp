#include "app/gui/run/tensor_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QSpinBox>
#include <QStackedWidget>
#include <QToolButton>
#include <cmath>

#include "app/gui/run/tensor_charts.h"
#include "app/gui/run/tool_button.h"
#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/editing/written_inputs.h"
#include "engine/run/tensor_files.h"
#include "engine/selection/execution.h"
#include "kernels/execution/threads.h"
#include "kernels/transdata/transdata.h"

namespace kernelscope {
namespace {

constexpr std::int64_t kMostTableRows = 1'000'000;

/// Kernels refuse with an exception of their own, which a job does not know.
template <typename Work>
auto cancellably(Progress& progress, Work work) {
    const kernels::ThreadSettings settings(0, [&progress] {
        if (progress.cancelled()) throw Cancelled();
    });
    progress.step("Preparing the tensor");
    try {
        return work();
    } catch (const KernelError& error) {
        throw Error({.cause = error.what()});
    }
}

Tensor laidOut(const Tensor& tensor, Symbol format, std::int64_t channelBlock) {
    return format.empty() ? tensor : kernels::toDeviceFormat(tensor, {format.view(), channelBlock});
}

}  // namespace

TensorView::TensorView(Workspace& workspace)
    : m_workspace(workspace),
      m_job(workspace.activity()),
      m_saveJob(workspace.activity(), Job::Stake::UsersWork),
      m_controls(new QWidget),
      m_port(new QComboBox),
      m_view(new QComboBox),
      m_pickerRow(newRow()),
      m_place(new ElidedLabel),
      m_toWorst(newToolButton("Largest error", "runLargestError",
                              "Zoom to the first overflow or NaN, else to the largest error")),
      m_pages(new QStackedWidget),
      m_heatmaps(new Heatmaps),
      m_table(new DataTable(workspace.activity(), "runElements")),
      m_histograms(new Histograms),
      m_message(new TextLabel(TextLabel::Style::Muted)) {
    m_port->setObjectName("runPort");
    m_port->setAccessibleName("Tensor");
    m_port->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_view->setObjectName("runView");
    m_view->setAccessibleName("View");
    m_view->addItems({"Heatmap", "Table", "Histogram"});
    m_message->setAlignment(Qt::AlignCenter);
    QToolButton* save = newToolButton("Save…", "runSaveTensor", "Save this tensor, as selected, to a .npy file");
    for (QWidget* page : std::array<QWidget*, 4>{m_heatmaps, m_table, m_histograms, m_message})
        m_pages->addWidget(page);

    QBoxLayout* controls = newRow(m_controls);
    controls->addWidget(m_port);
    controls->addWidget(m_view);
    controls->addLayout(m_pickerRow);
    controls->addWidget(m_place, 1);
    controls->addWidget(m_toWorst);
    controls->addWidget(save);
    QBoxLayout* column = newColumn(this);
    column->addWidget(m_controls);
    column->addWidget(m_pages, 1);

    connect(m_port, &QComboBox::activated, this, [this] { load(std::nullopt); });
    connect(m_view, &QComboBox::currentIndexChanged, this, &TensorView::showPage);
    connect(m_toWorst, &QToolButton::clicked, this, [this] { load(std::nullopt, true); });
    connect(save, &QToolButton::clicked, this, &TensorView::saveTensor);
    connect(m_table, &DataTable::rowChosen, m_heatmaps, &Heatmaps::moveCursor);
    connect(m_heatmaps, &Heatmaps::cursorMoved, this,
            [this] { m_place->say(toQString(m_slice->placeOf(*m_heatmaps->cursorIndex()))); });
}

void TensorView::offer(const Analysis& analysis, const QString& title, const TensorPair& pair, Port port) {
    if (!pair.declared || !pair.selected || pair.declared.shape() != pair.selected.shape()) return;
    m_port->addItem(title);
    m_port->setItemData(m_port->count() - 1, toQString(typeText(pair.declared)), Qt::ToolTipRole);
    m_choices.push_back({pair});
    const auto deviceShape = analysis.policy->deviceShape(pair.declared.shape(), port);
    if (!deviceShape || *deviceShape == pair.declared.shape() || deviceShape->rank() == 0) return;
    m_port->addItem(title + ", " + lineOf(port.format.view()));
    m_port->setItemData(m_port->count() - 1, "As it lies on the device: " + toQString(toText(*deviceShape)),
                        Qt::ToolTipRole);
    m_choices.push_back({pair, port.format, deviceShape->dims.back()});
}

void TensorView::present(const RunResult& result, const NodeRun& run) {
    const Analysis& analysis = *result.analysis;
    m_ofRuntime = !result.ranIn.empty();
    m_port->clear();
    m_choices.clear();
    int first = 0;
    for (std::uint32_t index = 0; index < run.outputs.size(); ++index) {
        if (index == run.total.output) first = m_port->count();
        const bool hasPort = index < analysis.graph[run.op].outputs.size();
        offer(analysis, QString("Output %1").arg(index), run.outputs[index],
              hasPort ? analysis.state({run.op, index}) : Port());
    }
    const Execution execution(analysis);

    // The ports of a fused or an expanded node are not those of any one kernel.
    const Kernel* kernel =
        execution.rewriteOf(run.op) ? nullptr : execution.kernelOf(execution.launchesOf(run.op).front());
    for (std::uint32_t index = 0; index < run.inputs.size(); ++index) {
        const std::optional<Use> use = mappedUse(analysis.graph, {run.op, index});
        offer(analysis, QString("Input %1").arg(index), run.inputs[index],
              kernel && use && use->index < kernel->inputs.size() ? kernel->inputs[use->index] : Port());
    }
    if (m_choices.empty()) return presentNothing("This node's tensors have other shapes in the two passes.");
    m_port->setCurrentIndex(std::min(first, m_port->count() - 1));
    load(std::nullopt);
}

void TensorView::presentNothing(const QString& why) {
    m_job.cancel();
    m_choices.clear();
    m_slice.reset();
    m_heatmaps->present(nullptr);
    m_histograms->present(nullptr);
    m_table->presentNothing({});
    m_message->say(why);
    showPage();
}

void TensorView::load(std::optional<std::int64_t> sliceIndex, bool zoom) {
    if (m_choices.empty()) return;
    m_job.start(
        [choice = m_choices[m_port->currentIndex()], sliceIndex, ofRuntime = m_ofRuntime](Progress& progress) {
            return cancellably(progress, [&] {
                return sliceOf({laidOut(choice.pair.declared, choice.format, choice.channelBlock),
                                laidOut(choice.pair.selected, choice.format, choice.channelBlock)},
                               sliceIndex, ofRuntime);
            });
        },
        [this, toWorst = !sliceIndex, zoom](TensorSlice slice) { adopt(std::move(slice), toWorst, zoom); });
}

void TensorView::adopt(TensorSlice slice, bool toWorst, bool zoom) {
    m_slice = std::make_shared<const TensorSlice>(std::move(slice));
    m_heatmaps->present(m_slice);
    m_histograms->present(m_slice);
    m_message->say("This tensor has no elements.");
    m_place->say({});
    m_toWorst->setEnabled(m_slice->worst.has_value());
    showPickers();
    showTable();
    showPage();
    if (toWorst && m_slice->worst) {
        const std::int64_t index = *m_slice->worst - m_slice->first;
        m_heatmaps->moveCursor(index);
        if (index < kMostTableRows) m_table->choose(index);
        if (zoom) m_heatmaps->zoomToCursor();
    } else if (const auto cursor = m_heatmaps->cursorIndex()) {
        m_heatmaps->moveCursor(*cursor);
    }
}

void TensorView::showPickers() {
    const Shape& shape = m_slice->shape;
    const std::size_t leading = shape.rank() < 2 ? 0 : shape.rank() - 2;
    while (m_pickers.size() < leading) {
        auto* picker = new QSpinBox;
        picker->setObjectName(QString("runAxis%1").arg(m_pickers.size()));
        picker->setAccessibleName(QString("Index on axis %1").arg(m_pickers.size()));
        connect(picker, &QSpinBox::valueChanged, this, [this] { load(pickedSlice()); });
        m_pickerRow->addWidget(m_pickers.emplace_back(picker));
    }
    const std::vector<std::int64_t> coordinates = coordinatesOf(m_slice->first, shape);
    for (std::size_t axis = 0; axis < m_pickers.size(); ++axis) {
        QSpinBox& picker = *m_pickers[axis];
        const QSignalBlocker blocker(picker);
        const Dim length = axis < leading ? shape[axis] : 1;
        picker.setRange(0, std::clamp<Dim>(length - 1, 0, INT_MAX));
        picker.setValue(axis < leading ? coordinates[axis] : 0);
        picker.setToolTip(QString("Axis %1, of %2").arg(axis).arg(length));
        picker.setVisible(length > 1);
    }
}

std::int64_t TensorView::pickedSlice() const {
    std::int64_t index = 0;
    for (const QSpinBox* picker : m_pickers) index = index * (picker->maximum() + std::int64_t{1}) + picker->value();
    return index;
}

void TensorView::showTable() {
    const std::int64_t size = m_slice->rows * m_slice->columns;
    std::vector<TableColumn> columns{{size > kMostTableRows ? "Element (the first million)" : "Element", 12}};
    for (const Pane& pane : m_slice->panes) columns.push_back({toQString(pane.title), 12, 1});
    m_table->present(std::move(columns), std::min(size, kMostTableRows),
                     [slice = m_slice](std::size_t row, int column) {
                         if (column == 0)
                             return TableCell{.text = toQString(slice->placeOf(row)), .number = row, .mono = true};
                         const Tensor& values = slice->panes[column - 1].values;
                         const double value = values.part(row, 1).number();
                         const bool agrees = slice->panes.back().values.data<double>()[row] == 0;
                         const double order = column == 3 ? std::abs(value) : value;
                         return TableCell{.text = toQString(values.textAt(row)),
                                          .number = std::isnan(value) ? INFINITY : order,
                                          .mono = true,
                                          .bold = column == 2 && !agrees,
                                          .faded = column == 3 && agrees};
                     });
}

void TensorView::showPage() {
    m_controls->setVisible(m_slice != nullptr);
    m_pages->setCurrentIndex(m_slice && m_slice->rows > 0 ? m_view->currentIndex() : m_pages->indexOf(m_message));
}

void TensorView::saveTensor() {
    if (m_choices.empty()) return;
    askWhereToSave(*this, "Save the Tensor", "tensor.npy", "NumPy arrays (*.npy)",
                   [this, choice = m_choices[m_port->currentIndex()]](const std::filesystem::path& path) {
                       m_saveJob.start(
                           [choice, path, inputs = m_workspace.inputs()](Progress& progress) {
                               inputs.check(path);
                               cancellably(progress, [&] {
                                   writeNpy(path, laidOut(choice.pair.selected, choice.format, choice.channelBlock));
                               });
                               return true;
                           },
                           [](bool) {});
                   });
}

}  // namespace kernelscope
