#include "app/gui/run/run_panel.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>
#include <QToolButton>
#include <algorithm>

#include "app/gui/run/feed_editor.h"
#include "app/gui/run/tensor_view.h"
#include "app/gui/run/tool_button.h"
#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/base/text.h"
#include "engine/ops/dialect.h"
#include "engine/run/input_samples.h"
#include "engine/run/run_report.h"
#include "engine/run/session_run_report.h"
#include "engine/session/session.h"

namespace kernelscope {
namespace {

using Extent = RunPanel::Extent;

constexpr std::int64_t kKeptBytes = std::int64_t{1} << 30;
constexpr double kRankingSeconds = 5;
constexpr std::size_t kMostNodesOfAnExample = 64;
constexpr double kMostBytesOfAnExample = 1 << 20;

/// Empty for the whole graph.
std::vector<NodeId> opsIn(const Analysis& analysis, Extent extent, NodeId op, const std::vector<NodeId>& many) {
    if (extent == Extent::Graph) return {};
    if (extent == Extent::Node && !many.empty()) return many;
    if (extent == Extent::UpToNode) return withProducers(analysis, std::array{op});
    const std::string& name = analysis.graph[op].name;
    const std::size_t slash = name.rfind('/');
    return extent == Extent::Node || slash == std::string::npos ? std::vector{op}
                                                                : opsNamed(analysis, name.substr(0, slash + 1));
}

/// A small graph file that spells out its inputs' values was written to be run.
bool isWorkedExample(const Analysis& analysis) {
    // An exported model may hold values for its inputs too, as defaults.
    const bool isExported = dialectNamed(analysis.document->dialect).leavesTypesOpen();
    if (analysis.graph.idLimit() > kMostNodesOfAnExample || isExported) return false;
    const RunPlan plan = planRun(analysis, {});
    return !plan.feeds.empty() && plan.feeds.front().kind == NodeKind::Input &&
           std::ranges::all_of(plan.feeds, &Feed::hasOwnValues) && !obstacleTo(analysis, plan) &&
           peakBytesOf(analysis, plan, {}) < kMostBytesOfAnExample;
}

std::optional<Mark> markFor(const NodeRun& run) {
    if (run.brokenFrom == run.op) return Mark::NoKernel;
    if (run.total.breaks() || run.total.flipped > 0) return Mark::Differs;
    return run.own.any() ? Mark::Reduced : Mark::Exact;
}

/// What is lost counts as more than any error.
double magnitudeOf(const Deviation& difference) {
    return difference.breaks() || difference.flipped > 0 ? std::max(difference.relative, 1.0) : difference.relative;
}

TableCell errorCell(const Deviation& difference) {
    QString text = toQString(errorText(difference.relative));
    if (difference.flipped > 0) text = groupedNumber(difference.flipped) + " flip";
    if (difference.nans > 0) text = groupedNumber(difference.nans) + " NaN";
    if (difference.overflows > 0) text = groupedNumber(difference.overflows) + " over";
    const std::string tip =
        fmt::format("Relative error {}, absolute {}\n{} of {} differ: {} overflow, {} NaN, {} flipped",
                    errorText(difference.relative), errorText(difference.absolute), difference.differing,
                    counted(difference.elements, "element"), difference.overflows, difference.nans, difference.flipped);
    return {.text = text,
            .tip = toQString(tip),
            .number = magnitudeOf(difference),
            .mono = true,
            .bold = magnitudeOf(difference) >= 1,
            .faded = !difference.any()};
}

TableCell nodeCell(const RunResult& result, const NodeRun& run, int column) {
    switch (column) {
        case 0:
            return {.text = lineOf(result.analysis->graph[run.op].name),
                    .tip = toQString(findingAt(result, run)),
                    .mark = markFor(run),
                    .cutsLeft = true};
        case 1: return errorCell(run.total);
        case 2: return errorCell(run.own);
        case 3: return errorCell(run.inherited);
        case 4:
            return {.text = run.effect ? toQString(errorText(*run.effect)) : "",
                    .number = run.effect.value_or(-1),
                    .mono = true};
        case 5: return {.text = toQString(kernelLabel(*result.analysis, run.op))};
        default: return {.text = toQString(secondsText(run.seconds)), .number = run.seconds};
    }
}

TableCell runtimeCell(const RunResult& result, const NodeRun& run, int column) {
    // A node inside a fusion has neither a tensor nor a time of its own.
    if ((column == 1 && run.total.elements == 0) || (column == 3 && run.seconds == 0)) return {.number = -1};
    constexpr std::array kUsualColumns{0, 1, 5, 6};
    return nodeCell(result, run, kUsualColumns[column]);
}

}  // namespace

RunPanel::RunPanel(Workspace& workspace)
    : LazyPanel(workspace),
      m_runJob(workspace.activity()),
      m_planJob(workspace.activity()),
      m_saveJob(workspace.activity(), Job::Stake::UsersWork),
      m_runButton(new QPushButton("Run")),
      m_extent(new QComboBox),
      m_inputsButton(newToolButton("Inputs", "runInputs", "Choose the values that the run reads")),
      m_runtimeButton(newToolButton("In the runtime", "runInRuntime",
                                    "Take tensors and times from the chosen runtime, not from our reference kernels")),
      m_colourButton(newToolButton("Colour graph", "runColour", "Colour each node by its error")),
      m_saveButton(newToolButton("Save run…", "runSave", "Save the outputs as .npy files, with a JSON report")),
      m_answer(new MarkedLabel(TextLabel::Style::Strong)),
      m_nodeAnswer(new MarkedLabel),
      m_lists(new QStackedWidget),
      m_feeds(new FeedEditor(workspace.activity())),
      m_nodes(new DataTable(workspace.activity(), "runNodes")),
      m_tensors(new TensorView(workspace)),
      m_footer(new ElidedLabel) {
    layOut();
    connect(&workspace, &Workspace::analysed, this, &RunPanel::followAnalysis);
    connect(&workspace.focus(), &NodeFocus::changed, this, [this] {
        if (extent() != Extent::Graph) invalidate();
        showSelectedNode();
    });
    connect(m_runButton, &QPushButton::clicked, this, [this] {
        if (!m_runJob.running()) return run(extent());
        m_runJob.cancel();
        showAnswer();
    });
    connect(&m_runJob, &Job::cancelled, this, &RunPanel::showAnswer, Qt::QueuedConnection);
    connect(m_extent, &QComboBox::activated, this, &LazyPanel::invalidate);
    connect(m_inputsButton, &QToolButton::toggled, this, [this](bool on) { m_lists->setCurrentIndex(on ? 0 : 1); });
    connect(m_runtimeButton, &QToolButton::clicked, this, &LazyPanel::invalidate);
    connect(m_colourButton, &QToolButton::clicked, this, &RunPanel::colourGraph);
    connect(m_saveButton, &QToolButton::clicked, this, &RunPanel::save);
    connect(m_feeds, &FeedEditor::submitted, this, [this] { run(extent()); });
    connect(m_feeds, &FeedEditor::changed, this, [this] {
        m_inputsChanged = true;
        showAnswer();
    });
    connect(m_nodes, &DataTable::rowChosen, this, [this](std::size_t row) {
        const NodeId op = m_result->nodes[row].op;
        if (m_workspace.written()->graph.contains(op)) m_workspace.selectWritten(op);
    });
    followAnalysis(false);
}

void RunPanel::layOut() {
    m_runButton->setObjectName("runStart");
    m_extent->setObjectName("runExtent");
    m_extent->setAccessibleName("What to run");
    m_extent->addItems({"Whole graph", "Node alone", "Up to node", "Node's scope"});
    m_inputsButton->setCheckable(true);
    m_runtimeButton->setCheckable(true);
    m_runtimeButton->setChecked(true);
    m_answer->setObjectName("runAnswer");
    m_nodeAnswer->setObjectName("runNodeAnswer");
    m_footer->setObjectName("runFooter");
    m_footer->setForegroundRole(QPalette::PlaceholderText);
    m_lists->addWidget(m_feeds);
    m_lists->addWidget(m_nodes);

    auto* left = new QWidget;
    QBoxLayout* controls = newRow();
    for (QWidget* control : std::array<QWidget*, 6>{m_runButton, m_extent, m_runtimeButton, m_inputsButton,
                                                    m_colourButton, m_saveButton}) {
        controls->addWidget(control);
    }
    controls->addStretch();
    QBoxLayout* leftColumn = newColumn(left);
    leftColumn->addLayout(controls);
    leftColumn->addWidget(m_lists, 1);

    auto* splitter = new QSplitter;
    splitter->addWidget(left);
    splitter->addWidget(m_tensors);
    splitter->setChildrenCollapsible(false);
    splitter->setSizes({4800, 5200});
    splitter->setMinimumSize(1, 1);  // else its needs would bind every panel of the dock
    QBoxLayout* column = newColumn(this, 4);
    column->addWidget(m_answer);
    column->addWidget(m_nodeAnswer);
    column->addWidget(splitter, 1);
    column->addWidget(m_footer);
}

Extent RunPanel::extent() const { return static_cast<Extent>(m_extent->currentIndex()); }

bool RunPanel::hasRuntime() const {
    const auto& analysis = m_workspace.written();
    return analysis && analysis->session && analysis->session->canBeAskedAgain;
}

bool RunPanel::runsInRuntime() const { return hasRuntime() && m_runtimeButton->isChecked(); }

NodeId RunPanel::selectedOp() const {
    const NodeId node = m_workspace.writtenSelection();
    const auto& analysis = m_workspace.written();
    return analysis && analysis->graph.contains(node) && !analysis->graph[node].isSource() ? node : NodeId::None;
}

std::vector<NodeId> RunPanel::manySelected() const {
    std::vector<NodeId> ops = m_workspace.showsRunning() ? std::vector<NodeId>() : m_workspace.focus().nodes();
    std::erase_if(ops, [this](NodeId node) { return m_workspace.written()->graph[node].isSource(); });
    return ops;
}

void RunPanel::followAnalysis(bool sameGraph) {
    if (!sameGraph) {
        m_runJob.cancel();
        m_shownNode = nullptr;
        releaseInBackground(std::exchange(m_result, nullptr));
        m_obstacle.reset();
        m_feeds->forget();
        m_sample.clear();
        m_extent->setCurrentIndex(0);
        m_inputsButton->setChecked(true);
        showNodes();
        m_tensors->presentNothing("After a run, each node's tensors show here as declared and as selected.");
    }
    const auto& document = m_workspace.document();
    if (document && !document->samples.empty() && m_sample != document->samples.front()) {
        m_sample = document->samples.front();
        m_feeds->choose(requestFor(m_sample));
    }
    showAnswer();
    if (!sameGraph && m_workspace.written() && isWorkedExample(*m_workspace.written())) run(Extent::Graph);
}

void RunPanel::refresh() {
    const NodeId op = selectedOp();
    if (extent() != Extent::Graph && op == NodeId::None) {
        m_planJob.cancel();
        m_feeds->present({});
        return showAnswer();
    }
    m_planJob.start(
        [analysis = m_workspace.written(), extent = extent(), op, many = manySelected(),
         inRuntime = runsInRuntime()](Progress& /*progress*/) {
            RunPlan plan =
                inRuntime ? planRunInRuntime(*analysis) : planRun(*analysis, opsIn(*analysis, extent, op, many));
            auto obstacle = inRuntime ? std::nullopt : obstacleTo(*analysis, plan);
            return std::pair(std::move(plan.feeds), std::move(obstacle));
        },
        [this](std::pair<std::vector<Feed>, std::optional<Diagnostic>> planned) {
            m_feeds->present(std::move(planned.first));
            m_obstacle = std::move(planned.second);
            showAnswer();
        });
}

void RunPanel::run(Extent extent) {
    if (!m_workspace.written()) return;
    if (extent != this->extent()) {
        m_extent->setCurrentIndex(static_cast<int>(extent));
        invalidate();
    }
    emit started();
    RunRequest request{.keptBytes = kKeptBytes,
                       .watched = selectedOp(),
                       .rankingSeconds = kRankingSeconds,
                       .inRuntime = runsInRuntime()};
    if (extent != Extent::Graph && request.watched == NodeId::None) return showAnswer();
    m_feeds->fill(request);
    m_inputsChanged = false;
    m_workspace.noteInputsOf(request);
    m_ranOn = m_workspace.written();
    m_runJob.start(
        [analysis = m_workspace.written(), request, extent, many = manySelected()](Progress& progress) mutable {
            request.ops = opsIn(*analysis, extent, request.watched, many);
            // What was chosen for another extent, or for a tensor since renamed, does not apply.
            const std::vector<Feed> feeds =
                (request.inRuntime ? planRunInRuntime(*analysis) : planRun(*analysis, request.ops)).feeds;
            std::erase_if(request.recipes,
                          [&](const auto& entry) { return std::ranges::count(feeds, entry.first, &Feed::name) == 0; });
            return runGraph(analysis, request, progress);
        },
        [this](RunResult result) { adopt(std::move(result)); },
        [this](const Diagnostic& diagnostic) {
            m_planJob.cancel();
            m_obstacle = diagnostic;
            showAnswer();
            emit finished();
        });
    showAnswer();
}

void RunPanel::adopt(RunResult result) {
    m_shownNode = nullptr;
    releaseInBackground(std::exchange(m_result, std::make_shared<const RunResult>(std::move(result))));
    m_workspace.noteRun(m_result);
    m_obstacle.reset();
    m_inputsButton->setChecked(false);
    showNodes();
    // The user's own choice of node stands, unless something broke elsewhere.
    const NodeRun* culprit = culpritOf(*m_result);
    const bool alarming = culprit && magnitudeOf(culprit->total) >= 1;
    const NodeRun* first = culprit ? culprit : m_result->nodes.empty() ? nullptr : &m_result->nodes.back();
    if (first && (!m_result->find(selectedOp()) || (alarming && extent() == Extent::Graph)) &&
        m_workspace.written()->graph.contains(first->op)) {
        m_workspace.selectWritten(first->op);
    }
    showSelectedNode();
    showAnswer();
    emit finished();
}

void RunPanel::showAnswer() {
    const bool running = m_runJob.running();
    m_runButton->setText(running ? "Cancel" : "Run");
    m_runButton->setEnabled(m_workspace.written() != nullptr);
    m_colourButton->setEnabled(m_result != nullptr);
    m_saveButton->setEnabled(m_result != nullptr);
    m_runtimeButton->setVisible(hasRuntime());
    const bool ranInRuntime = m_result && !m_result->ranIn.empty();

    std::string footer;
    if (m_shownNode) {
        footer =
            fmt::format("{}{} {}{}{}, {}. ", printable(m_result->analysis->graph[m_shownNode->op].op.view()),
                        ranInRuntime ? "; in the session:" : " on", kernelLabel(*m_result->analysis, m_shownNode->op),
                        m_shownNode->path.empty() ? "" : ": ", m_shownNode->path, secondsText(m_shownNode->seconds));
    }
    footer += (m_result ? ranInRuntime : runsInRuntime())
                  ? session_runs::kCaveat
                  : "Only rounding at the ports is modelled, and times are this CPU's.";
    for (const std::string& note : m_result ? m_result->notes : std::vector<std::string>()) footer += " " + note;
    m_footer->say(toQString(footer));
    m_nodeAnswer->say(std::nullopt, {});

    if (running)
        return m_answer->say(std::nullopt,
                             runsInRuntime() ? "Running in the runtime…" : "Running as declared and as selected…");
    if (extent() != Extent::Graph && selectedOp() == NodeId::None)
        return m_answer->say(std::nullopt, "Select an op to run.");
    if (m_obstacle) {
        // The graph's own name is in the window's title; a tensor file's is not.
        const auto& document = m_workspace.document();
        const bool ofGraph = !document || m_obstacle->file == document->name || m_obstacle->file == document->path;
        const std::string text = toText(Diagnostic{
            .file = ofGraph ? "" : m_obstacle->file, .place = m_obstacle->place, .cause = m_obstacle->cause});
        return m_answer->say(Mark::Warning, toQString(fmt::format("It cannot run: {}. {}", text, m_obstacle->hint)));
    }
    if (!m_result)
        return m_answer->say(std::nullopt, runsInRuntime()
                                               ? "Run the graph to see the runtime's own times and tensors."
                                               : "Run the graph to see what the selected kernels do to its numbers.");
    const NodeRun* culprit = culpritOf(*m_result);
    const bool outOfDate = m_inputsChanged || m_ranOn.lock() != m_workspace.written();
    const bool ofNode = m_shownNode && m_shownNode != culprit && (m_shownNode->total.any() || ranInRuntime);
    m_answer->say(culprit ? markFor(*culprit) : Mark::Exact,
                  (outOfDate ? "Out of date: " : "") + toQString(headlineOf(*m_result)));
    if (ofNode) m_nodeAnswer->say(markFor(*m_shownNode), toQString(findingAt(*m_result, *m_shownNode)));
}

void RunPanel::showNodes() {
    if (!m_result) return m_nodes->presentNothing("Nothing has run yet.");
    if (!m_result->ranIn.empty()) {
        return m_nodes->present(
            {{"Node", 12, 1},
             {"Error", 7, 0, "Against a session without optimisation, relative to its largest value"},
             {"Runs in", 14},
             {"Time", 9, 0, "Of its kernel in the runtime, and of the conversions before that"}},
            m_result->nodes.size(), [result = m_result](std::size_t row, int column) {
                return runtimeCell(*result, result->nodes[row], column);
            });
    }
    m_nodes->present({{"Node", 12, 1},
                      {"Error", 7, 0, "As selected against as declared, relative to the largest declared value"},
                      {"Own", 7, 0, "The error that the node makes from exact inputs"},
                      {"Inherited", 9, 0, "The error that its inputs alone would cause"},
                      {"Effect", 7, 0, "The outputs' error if only this node ran as selected"},
                      {"Kernel", 10},
                      {"Time", 9, 0, "Of the reference kernel on this CPU, not of the device"}},
                     m_result->nodes.size(), [result = m_result](std::size_t row, int column) {
                         return nodeCell(*result, result->nodes[row], column);
                     });
}

void RunPanel::showSelectedNode() {
    const NodeRun* run = m_result ? m_result->find(selectedOp()) : nullptr;
    if (!run || run == m_shownNode) return;
    m_shownNode = run;
    m_nodes->choose(run - m_result->nodes.data());
    if (!m_result->ranIn.empty() && run->total.elements == 0) {
        m_tensors->presentNothing(
            "The optimised graph has no tensor for this node. That of a fusion is at its last node.");
    } else if (run->outputs.empty()) {
        m_tensors->presentNothing("To save memory, this node's tensors were not kept. Run again while it is selected.");
    } else {
        m_tensors->present(*m_result, *run);
    }
    showAnswer();
}

void RunPanel::colourGraph() {
    NodeNumbers numbers{.title = "Relative error"};
    for (const NodeRun& run : m_result->nodes) {
        const bool hasNumber =
            m_workspace.written()->graph.contains(run.op) && (m_result->ranIn.empty() || run.total.elements > 0);
        if (hasNumber) numbers.values.emplace_back(m_workspace.shownNodeFor(run.op), magnitudeOf(run.total));
    }
    emit m_workspace.focus().numbersRequested(numbers);
}

void RunPanel::save() {
    askForFolder(*this, "Save the Run In", [this, result = m_result](const std::filesystem::path& folder) {
        m_saveJob.start(
            [result, folder, inputs = m_workspace.inputs()](Progress& /*progress*/) {
                inputs.check(folder / "run.json");
                for (const char* pass : {"selected", "declared"}) {
                    for (const auto& file : outputFiles(*result, folder / pass)) inputs.check(file);
                }
                saveOutputs(*result, folder / "selected", Pass::Selected);
                saveOutputs(*result, folder / "declared", Pass::Declared);
                writeFileAtomically(folder / "run.json", [&](std::ostream& out) { writeRunJson(out, *result); });
                return folder;
            },
            [this](const std::filesystem::path& saved) {
                emit m_workspace.remarked("Saved the run in " + pathText(saved));
            });
    });
}

}  // namespace kernelscope
