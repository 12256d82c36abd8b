#include "app/gui/precision/precision_panel.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QSplitter>
#include <cmath>

#include "app/gui/precision/error_plot.h"
#include "app/gui/precision/sample_button.h"
#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/analysis/checking.h"
#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/drawing/look.h"
#include "engine/reports/precision_report.h"
#include "engine/writers/model_writer.h"

namespace kernelscope {
namespace {

QLineEdit* newField(const QString& name, const QString& title, const QString& tip, int characters) {
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setAccessibleName(title);
    field->setPlaceholderText(title);
    field->setToolTip(tip);
    field->setFixedWidth(characters * field->fontMetrics().averageCharWidth());
    return field;
}

std::vector<std::string> namesIn(const QLineEdit& field) {
    std::vector<std::string> names;
    for (const QString& name : field.text().split(',')) {
        if (!name.trimmed().isEmpty()) names.push_back(name.trimmed().toStdString());
    }
    return names;
}

double numberIn(const QLineEdit& field, double least) {
    bool isNumber = false;
    const double number = field.text().replace(',', '.').toDouble(&isNumber);
    if (isNumber && number >= least && std::isfinite(number)) return number;
    throw Error(
        {.place = field.accessibleName().toStdString(), .cause = fmt::format("expected a number from {} up", least)});
}

/// The rows after the groups.
std::vector<std::string> notesOf(const PrecisionResult& result) {
    std::vector<std::string> notes = remarksOn(result);
    notes.insert(notes.begin(), fmt::format("Checks: {}.", marksLine(result.marks)));
    notes.emplace_back(kPrecisionCaveat);
    notes.push_back(fmt::format("Rules: {}.", result.converted->provenance()));
    return notes;
}

TableCell groupCell(const PrecisionResult& result, const WideGroup& group, int column) {
    if (column == 0) return countCell(group.ops.size());
    if (column == 1) return {.text = lineOf(group.why), .wraps = true};
    return {.text = lineOf(opTypesOf(result.converted->document->graph, group.ops)), .wraps = true};
}

}  // namespace

PrecisionPanel::PrecisionPanel(Workspace& workspace)
    : m_workspace(workspace),
      m_job(workspace.activity()),
      m_saveJob(workspace.activity(), Job::Stake::UsersWork),
      m_findButton(new QPushButton),
      m_dtype(new QComboBox),
      m_tolerance(newField("precisionTolerance", "Tolerance",
                           "The largest error of an output, over its largest magnitude", 10)),
      m_headroom(newField("precisionHeadroom", "Headroom",
                          "Leave room for values this many times as large as those of the samples", 6)),
      m_keep(newField("precisionKeep", "Keep wide", "Nodes, scopes or op types, with commas between", 18)),
      m_release(newField("precisionRelease", "Make narrow",
                         "Nodes, scopes or op types that are narrowed whatever their numbers", 18)),
      m_narrowsInterface(new QCheckBox("Inputs and outputs too")),
      m_samples(new SampleButton(workspace)),
      m_answer(new MarkedLabel(TextLabel::Style::Strong)),
      m_groups(new DataTable(workspace.activity(), "precisionGroups")),
      m_plot(new ErrorPlot) {
    layOut();
    connect(m_findButton, &QPushButton::clicked, this, [this] {
        if (!m_job.running()) return find();
        m_job.cancel();
        showAnswer();
    });
    const auto noteChange = [this] {
        m_settingsChanged = true;
        showAnswer();
    };
    for (QLineEdit* field : {m_tolerance, m_headroom, m_keep, m_release}) {
        connect(field, &QLineEdit::returnPressed, this, &PrecisionPanel::find);
        connect(field, &QLineEdit::textEdited, this, noteChange);
    }
    connect(m_dtype, &QComboBox::currentIndexChanged, this, noteChange);
    connect(m_narrowsInterface, &QCheckBox::clicked, this, noteChange);
    connect(&m_job, &Job::cancelled, this, &PrecisionPanel::showAnswer, Qt::QueuedConnection);
    connect(m_samples, &SampleButton::added, this, [this] {
        if (isVisible()) find();
    });
    connect(m_groups, &DataTable::rowChosen, this, &PrecisionPanel::showGroup);
    connect(&workspace, &Workspace::analysed, this, [this](bool sameGraph) {
        m_obstacle.reset();
        if (sameGraph) return showAnswer();
        m_job.cancel();
        m_keep->clear();
        m_release->clear();
        adopt(nullptr);
    });
    adopt(nullptr);
}

void PrecisionPanel::layOut() {
    m_groups->setLinesPerRow(2);
    m_findButton->setObjectName("precisionStart");
    m_answer->setObjectName("precisionAnswer");
    m_dtype->setAccessibleName("The narrow dtype");
    m_dtype->addItems({"float16", "bfloat16"});
    m_tolerance->setText(QString::number(kUsualTolerance));
    m_headroom->setText(QString::number(kUsualHeadroom));
    QLayout* controls = newFlow();
    for (QWidget* control :
         std::array<QWidget*, 8>{m_findButton, m_samples, m_dtype, labelled("Tolerance", m_tolerance),
                                 labelled("Headroom", m_headroom), m_keep, m_release, m_narrowsInterface}) {
        controls->addWidget(control);
    }
    m_saveModel = addButton(*controls, "Save the Model…", [this] {
        emit saveRequested(m_result->converted->document, toQString(nameOf(m_result->request.to)));
    });
    m_saveList = addButton(*controls, "Save the List…", [this] { saveList(); });
    m_saveList->setToolTip("The names of the ops to keep, for the target's own converter");
    m_preview = addButton(*controls, "Preview", [this] {
        takeChange(m_workspace,
                   {.title = "Convert to " + toQString(nameOf(m_result->request.to)),
                    .from = m_foundFor,
                    .to = m_result->converted->document},
                   true);
    });

    auto* splitter = new QSplitter;
    splitter->addWidget(m_groups);
    splitter->addWidget(m_plot);
    splitter->setChildrenCollapsible(false);
    splitter->setSizes({7000, 3000});
    splitter->setMinimumSize(1, 1);  // else its needs would bind every panel of the dock
    QBoxLayout* column = newColumn(this, 4);
    column->addWidget(m_answer);
    column->addLayout(controls);
    column->addWidget(splitter, 1);
}

PrecisionRequest PrecisionPanel::request() const {
    return {m_dtype->currentIndex() == 0 ? DType::Float16 : DType::BFloat16,
            numberIn(*m_tolerance, 0),
            namesIn(*m_keep),
            namesIn(*m_release),
            m_narrowsInterface->isChecked(),
            numberIn(*m_headroom, 1)};
}

void PrecisionPanel::find() {
    if (!m_workspace.written()) return;
    emit started();
    const auto refuse = [this](const Diagnostic& diagnostic) {
        m_obstacle = diagnostic;
        showAnswer();
    };
    try {
        // The samples may be newer than the analysis.
        m_job.start(
            [document = m_workspace.document(), written = m_workspace.written(),
             request = request()](Progress& progress) {
                const auto analysis =
                    written->document == document ? written : analyse(document, progress, written.get());
                return freedInBackground(
                    std::make_shared<const PrecisionResult>(choosePrecision(*analysis, request, progress)));
            },
            [this, document = m_workspace.document()](std::shared_ptr<const PrecisionResult> result) {
                m_foundFor = document;
                adopt(std::move(result));
            },
            refuse);
    } catch (const Error& error) {
        return refuse(error.diagnostic());
    }
    m_settingsChanged = false;
    adopt(nullptr);
}

void PrecisionPanel::adopt(std::shared_ptr<const PrecisionResult> result) {
    m_result = std::move(result);
    m_obstacle.reset();
    m_plot->present(m_result);
    showAnswer();
    if (!m_result) {
        m_foundFor.reset();
        return m_groups->presentNothing(
            "The ops that must stay in float32 are listed here, each group with its reason.");
    }
    const std::vector<std::string> notes = notesOf(*m_result);
    m_groups->present(
        {{"Ops", 5}, {"Why they stay in float32", 30, 3}, {"Which", 14, 1}}, m_result->groups.size() + notes.size(),
        [result = m_result, notes](std::size_t row, int column) {
            if (row < result->groups.size()) return groupCell(*result, result->groups[row], column);
            if (column != 0) return TableCell();
            return TableCell{
                .text = lineOf(notes[row - result->groups.size()]), .faded = true, .wraps = true, .spans = true};
        });
}

void PrecisionPanel::showAnswer() {
    m_findButton->setText(m_job.running() ? "Cancel" : "Find");
    const auto& document = m_workspace.document();
    const bool isPreviewed =
        m_result && document && document->graph.ops() == m_result->converted->document->graph.ops() &&
        document != m_foundFor && m_workspace.baseline() && m_workspace.baseline()->document == m_foundFor;
    const bool isCurrent = m_result && !m_settingsChanged && (document == m_foundFor || isPreviewed);
    m_saveModel->setEnabled(isCurrent && writerFor(*document));
    m_saveList->setEnabled(isCurrent);
    m_preview->setEnabled(isCurrent && !isPreviewed);
    if (m_job.running()) return m_answer->say(std::nullopt, "Running the samples with different ops kept wide…");
    if (m_obstacle) {
        // The graph's own name is in the window's title; a tensor file's is not.
        const bool ofGraph = !document || m_obstacle->file == document->name || m_obstacle->file == document->path;
        const Diagnostic brief{
            .file = ofGraph ? "" : m_obstacle->file, .place = m_obstacle->place, .cause = m_obstacle->cause};
        return m_answer->say(Mark::Warning,
                             toQString(fmt::format("It cannot be converted: {}. {}", toText(brief), m_obstacle->hint)));
    }
    if (!m_result) {
        return m_answer->say(std::nullopt,
                             document && !document->samples.empty()
                                 ? "Find the ops that must stay in float32 when the rest is narrowed."
                                 : "Add real sample inputs, then find the ops that must stay in float32.");
    }
    const Mark mark = !m_result->isMet() ? Mark::NoKernel : m_result->hasMadeUpValues ? Mark::Warning : Mark::Exact;
    m_answer->say(mark, (isCurrent ? "" : "Out of date: ") +
                            (m_result->hasMadeUpValues ? toQString(kMadeUpSamples) + ' ' : QString()) +
                            lineOf(headlineOf(*m_result)));
}

void PrecisionPanel::showGroup(std::size_t row) {
    if (row >= m_result->groups.size()) return;
    std::vector<NodeId> ops = m_result->groups[row].ops;
    std::erase_if(ops, [this](NodeId op) { return !m_workspace.written()->graph.contains(op); });
    if (ops.empty()) return;
    m_workspace.selectWritten(ops.front());
    for (NodeId& op : ops) op = m_workspace.shownNodeFor(op);
    std::erase(ops, NodeId::None);
    emit m_workspace.focus().lightRequested(Light::Cause, ops, {});
}

void PrecisionPanel::saveList() {
    askWhereToSave(*window(), "Save the ops to keep", "keep_dtype.txt", "A name on each line (*.txt);;A list (*.json)",
                   [this, result = m_result](const std::filesystem::path& path) {
                       m_saveJob.start(
                           [result, path, inputs = m_workspace.inputs()](Progress& /*progress*/) {
                               inputs.check(path);
                               saveKeepList(*result, path);
                               return true;
                           },
                           [this, path](bool) { emit m_workspace.remarked("Saved " + pathText(path.filename())); });
                   });
}

}  // namespace kernelscope
