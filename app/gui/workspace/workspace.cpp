#include "app/gui/workspace/workspace.h"

#include <QScopedValueRollback>
#include <algorithm>
#include <utility>

#include "app/gui/base/text.h"
#include "engine/analysis/diff.h"
#include "engine/analysis/search.h"
#include "engine/catalog.h"
#include "engine/named_input.h"
#include "engine/run/executor.h"
#include "engine/session/as_it_runs.h"

namespace kernelscope {
namespace {

bool holds(const Finding& finding, NodeId node) {
    return std::ranges::find(finding.nodes, node) != finding.nodes.end();
}

NodeId worstNode(const std::vector<Finding>& findings) {
    const auto found = std::ranges::find_if(findings, [](const Finding& finding) { return !finding.nodes.empty(); });
    return found == findings.end() ? NodeId::None : found->nodes.front();
}

}  // namespace

struct Workspace::Opened {
    Analyses analyses;
    NodeId asked = NodeId::None;
    std::optional<Diagnostic> notFound;
};

class Workspace::Step : public QUndoCommand {
public:
    Step(Workspace& workspace, const QString& title, State after)
        : QUndoCommand(withoutMnemonic(title.simplified())),
          m_workspace(workspace),
          m_before(workspace.m_state),
          m_after(std::move(after)) {}
    void undo() override { m_workspace.restore(m_before); }
    void redo() override { m_workspace.restore(m_after); }

private:
    Workspace& m_workspace;
    State m_before, m_after;
};

Workspace::Workspace() {
    connect(&m_undoStack, &QUndoStack::indexChanged, this, [this](int index) {
        if (m_baseline && m_baseline->undoIndex && index <= *m_baseline->undoIndex) endComparison();
    });
    connect(&m_focus, &NodeFocus::changed, this, &Workspace::followSelection);
    connect(&m_editJob, &Job::cancelled, this, [this] { m_requests.clear(); });
    // Where the usual runtime is slow to answer, cancelling leaves the graph as it was opened.
    connect(&m_analysisJob, &Job::cancelled, this, [this] {
        if (!outOfDate() || m_undoStack.count() > 0) return;
        m_state.document = written()->document;
        emit documentChanged();
    });
}

Workspace::~Workspace() { m_undoStack.disconnect(); }

void Workspace::open(Loader load, Opening opening, std::string node) {
    if (opening == Opening::Reload && writtenSelection() != NodeId::None)
        node = written()->graph[writtenSelection()].name;
    m_openJob.start(
        [load = std::move(load), node](Progress& progress) {
            Opened found{
                Analyses(freedInBackground(std::make_shared<const Document>(load(progress))), nullptr, progress)};
            try {
                if (!node.empty()) found.asked = findNode(*found.analyses.written.analysis, node);
            } catch (const Error& error) {
                found.notFound = error.diagnostic();
            }
            return found;
        },
        [this, opening, began = revision()](Opened found) {
            const auto replace = [this, opening, found = std::move(found)] {
                adopt(found, opening);
                if (found.notFound && opening == Opening::Fresh) report(*found.notFound);
            };
            beforeReplacing ? beforeReplacing(began, replace) : replace();
        });
}

void Workspace::open(const std::filesystem::path& path, std::string node) {
    open([path](Progress& progress) { return readDocument(openInput(path), progress); }, Opening::Fresh,
         std::move(node));
}

void Workspace::close() {
    m_openJob.cancel();
    adopt({}, Opening::Fresh);
}

void Workspace::adopt(Opened found, Opening opening) {
    m_analysisJob.cancel();
    m_editJob.cancel();
    m_requests.clear();
    m_baseline.reset();
    m_nextSelection.reset();
    m_undoStack.clear();
    m_fileIsGone = false;
    m_savedAt.clear();
    m_tensorFiles = {};
    const std::shared_ptr<const Analysis>& analysis = found.analyses.written.analysis;
    m_state = {analysis ? analysis->document : nullptr, ++m_lastRevision};
    m_savedRevision = opening == Opening::Recovered ? 0 : m_state.revision;
    const bool reloaded = opening == Opening::Reload;
    if (!reloaded) m_focus.search({});
    if (!reloaded) m_view = View::AsItRuns;
    m_showsWorst = analysis && found.asked == NodeId::None && !reloaded;
    const NodeId first = m_showsWorst ? worstNode(*found.analyses.written.findings) : found.asked;
    emit opened(opening);
    publish(std::move(found.analyses), first, reloaded);
    emit documentChanged();
    emit modifiedChanged();
    if (opening == Opening::Fresh) askUsualRuntime();
}

void Workspace::askUsualRuntime() {
    if (!usualRequest || !document() || document()->sessionRequest) return;
    Document asking = withSessionRequest(*document(), usualRequest(*document()));
    if (asking.sessionRequest) restore({std::make_shared<const Document>(std::move(asking)), m_state.revision});
}

void Workspace::publish(Analyses analyses, std::optional<NodeId> first, bool sameGraph) {
    const bool hadNoFinding = written() && writtenFindings()->empty();
    const NodeId selected = first ? *first : writtenSelection();
    const bool wasRunning = showsRunning();
    const Session* const before = written() ? written()->session.get() : nullptr;
    const Analyses old = std::exchange(m_analyses, std::move(analyses));
    if (m_baseline) m_baseline->analysis = m_analyses.written.compared;
    const bool hasNewSession = written() && written()->session.get() != before;
    // The nodes of another session have other ids.
    const bool keepsIds = wasRunning == showsRunning() && !(wasRunning && hasNewSession);
    if (hasNewSession && m_showsWorst) {
        m_meant = worstNode(*writtenFindings());
    } else if (first || !keepsIds) {
        m_meant = selected;
    }
    // Under another target, a graph that had no finding may have its first.
    const bool hasFirstFinding =
        !first && hadNoFinding && selected == NodeId::None && written() && !writtenFindings()->empty();
    if (hasFirstFinding) m_meant = worstNode(*writtenFindings());
    const bool selectsAnew = first || !keepsIds || hasFirstFinding || (hasNewSession && m_showsWorst);
    moveFocus(selectsAnew ? std::optional(shownNodeFor(*m_meant)) : std::nullopt);
    emit analysed(sameGraph);
    emit analysisChanged(sameGraph && keepsIds);
    emit comparisonChanged();
    if (const auto next = std::exchange(m_nextSelection, std::nullopt))
        m_focus.select(shownNodeFor(next->first), next->second);
}

void Workspace::moveFocus(std::optional<NodeId> first) {
    m_focus.follow(analysis(), first);
    m_chosenFinding = findingOf(m_focus.node());
}

void Workspace::showView(View view) {
    const bool wasRunning = showsRunning();
    m_meant = writtenSelection();
    m_view = view;
    if (wasRunning == showsRunning()) return;
    const std::optional<std::size_t> finding = m_chosenFinding;
    moveFocus(shownNodeFor(*m_meant));
    if (finding && holds((*findings())[*finding], m_focus.node())) m_chosenFinding = finding;
    emit analysisChanged(false);
    emit comparisonChanged();
    emit findingChosen();
}

NodeId Workspace::shownNodeFor(NodeId node) const { return showsRunning() ? runningNodeFor(*written(), node) : node; }

NodeId Workspace::writtenSelection() const {
    if (!showsRunning()) return m_focus.node();
    return m_meant && written()->graph.contains(*m_meant) ? *m_meant : writtenNodeFor(*written(), m_focus.node());
}

void Workspace::selectWritten(NodeId node) {
    m_focus.select(shownNodeFor(node));
    // Several written nodes share a fused one, and panels are to show this one.
    if (showsRunning() && std::exchange(m_meant, node) != node) {
        const QScopedValueRollback keeping(m_keepsMeant, true);
        emit m_focus.changed();
    }
}

void Workspace::selectConversion(std::uint32_t conversion) {
    if (showsRunning()) return m_focus.select(runningNodeForConversion(*written(), conversion));
    m_focus.selectConversion(conversion);
}

void Workspace::reanalyse() {
    if (!m_state.document) return;
    m_analysisJob.start(
        [document = m_state.document, previous = written(), baseline = m_baseline](Progress& progress) {
            Analyses analyses(document, previous.get(), progress);
            if (baseline) {
                analyses.compareWith(
                    baseline->analysis ? baseline->analysis : freedInBackground(analyse(baseline->document, progress)),
                    progress);
            }
            return analyses;
        },
        [this](Analyses analyses) { publish(std::move(analyses), std::nullopt, true); },
        [this](const Diagnostic& diagnostic) {
            m_nextSelection.reset();
            if (outOfDate()) {
                m_undoStack.undo();
            } else {
                endComparison();
            }
            report(diagnostic);
        });
}

void Workspace::restore(const State& state) {
    m_state = state;
    reanalyse();
    emit documentChanged();
    emit modifiedChanged();
}

void Workspace::apply(EditRequest request) {
    m_showsWorst = false;
    m_requests.push_back(std::move(request));
    if (m_requests.size() == 1) applyNext();
}

void Workspace::applyNext() {
    if (m_requests.empty()) return;
    const auto takeRequest = [this] {
        EditRequest request = std::move(m_requests.front());
        m_requests.pop_front();
        return request;
    };
    m_editJob.start(
        [before = document(), edits = m_requests.front().edits,
         change = m_requests.front().targetChange](Progress& progress) {
            progress.step("Editing");
            Document after =
                edits.empty() ? *before : applyEdits(*before, edits, findPolicy(before->target.policy).info().dialect);
            return change ? retarget(std::move(after), *change) : after;
        },
        [this, takeRequest, before = document()](Document after) {
            if (document() != before) return applyNext();  // an undo came between
            const EditRequest request = takeRequest();
            if (request.edits.empty() && after.target == before->target) return applyNext();
            const auto added = static_cast<NodeId>(after.graph.idLimit() - 1);
            if (request.onTrial) beginWhatIf(request.title);
            change(request.title, std::move(after), request.worthSaving ? Keep::WorthSaving : Keep::Passing);
            if (request.selectsAdded) selectWhenAnalysed(added, NodeFocus::Move::Reveal);
            applyNext();
        },
        [this, takeRequest](const Diagnostic& diagnostic) {
            const EditRequest request = takeRequest();
            applyNext();
            request.refused ? request.refused(diagnostic) : report(diagnostic);
        });
}

void Workspace::change(const QString& title, Document next, Keep keep) {
    auto document = freedInBackground(std::make_shared<const Document>(std::move(next)));
    m_undoStack.push(
        new Step(*this, title, {std::move(document), keep == Keep::Passing ? m_state.revision : ++m_lastRevision}));
}

void Workspace::changeTarget(const QString& title, TargetChange change, bool onTrial) {
    if (!document()) return;
    // Only a graph file holds its target; for a model or a sample it is a way of looking.
    const bool saved = isGraphFile(*document()) && !document()->path.empty();
    apply({.title = title, .onTrial = onTrial, .worthSaving = saved, .targetChange = std::move(change)});
}

void Workspace::selectWhenAnalysed(NodeId node, NodeFocus::Move move) {
    if (outOfDate()) {
        m_nextSelection = {node, move};
    } else {
        m_focus.select(shownNodeFor(node), move);
    }
}

void Workspace::markSaved(std::uint64_t revision, const std::filesystem::path& path) {
    m_savedRevision = revision;
    m_fileIsGone = false;
    if (!path.empty()) m_savedAt = path;
    emit modifiedChanged();
}

void Workspace::setFileGone(bool gone) {
    if (std::exchange(m_fileIsGone, gone) != gone) emit modifiedChanged();
}

InputGuard Workspace::inputsForSaving() const {
    InputGuard guard = m_tensorFiles;
    if (document()) guard.addForSaving(*document());
    if (m_baseline) guard.addForSaving(*m_baseline->document);
    return guard;
}

InputGuard Workspace::inputs() const {
    InputGuard guard = inputsForSaving();
    if (document()) guard.add(document()->path);
    if (m_baseline) guard.add(m_baseline->document->path);
    guard.add(m_savedAt);
    return guard;
}

std::shared_ptr<const RunResult> Workspace::currentRun() const {
    auto run = m_lastRun.lock();
    return run && run->analysis == written() ? run : nullptr;
}

void Workspace::beginWhatIf(const QString& title) {
    if (m_baseline && m_baseline->undoIndex) {
        m_baseline->title += "; " + title;
    } else {
        m_analyses.endComparison();
        m_baseline = Baseline{title, document(), outOfDate() ? nullptr : written(), m_undoStack.index()};
    }
}

void Workspace::compareWith(const QString& title, Document other) {
    m_analyses.endComparison();
    m_baseline = Baseline{title, freedInBackground(std::make_shared<const Document>(std::move(other)))};
    reanalyse();
}

void Workspace::endComparison() {
    if (!std::exchange(m_baseline, std::nullopt)) return;
    m_analyses.endComparison();
    if (m_analysisJob.running()) reanalyse();
    emit comparisonChanged();
}

void Workspace::discardWhatIf() {
    if (m_baseline && m_baseline->undoIndex) m_undoStack.setIndex(*m_baseline->undoIndex);
    endComparison();
}

std::optional<std::size_t> Workspace::findingOf(NodeId node) const {
    for (std::size_t index = 0; findings() && index < findings()->size(); ++index) {
        if (holds((*findings())[index], node)) return index;
    }
    return std::nullopt;
}

void Workspace::followSelection() {
    if (!m_keepsMeant) m_meant.reset();
    m_showsWorst = false;
    if (m_chosenFinding && holds((*findings())[*m_chosenFinding], m_focus.node())) return;
    const std::optional<std::size_t> finding = findingOf(m_focus.node());
    if (std::exchange(m_chosenFinding, finding) != finding) emit findingChosen();
}

void Workspace::chooseFinding(std::size_t index) {
    m_chosenFinding = index;
    const Finding& finding = (*findings())[index];
    if (!finding.nodes.empty()) m_focus.select(finding.nodes.front());
    emit findingChosen();
}

void Workspace::stepThroughFindings(int direction) {
    if (!findings() || findings()->empty()) return;
    const std::size_t count = findings()->size();
    const std::size_t from = m_chosenFinding.value_or(direction > 0 ? count - 1 : 0);
    chooseFinding((from + (direction > 0 ? 1 : count - 1)) % count);
}

}  // namespace kernelscope
