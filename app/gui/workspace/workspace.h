#pragma once

#include <QObject>
#include <QUndoStack>
#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "app/gui/base/job.h"
#include "app/gui/workspace/analyses.h"
#include "app/gui/workspace/fix_search.h"
#include "app/gui/workspace/node_focus.h"
#include "engine/analysis/findings.h"
#include "engine/base/files.h"
#include "engine/editing/edit.h"
#include "engine/input_guard.h"
#include "engine/retarget.h"
#include "engine/session/session_request.h"

namespace kernelscope {

struct RunResult;

/// Edits that make one undo step.
struct EditRequest {
    QString title;
    std::vector<Edit> edits;
    bool onTrial = false;  ///< as a what-if
    bool selectsAdded = false;
    bool worthSaving = true;
    Job::Failure refused;                      ///< the banner if empty
    std::optional<TargetChange> targetChange;  ///< made after the edits
};

/// What the current analysis is compared with.
struct Baseline {
    QString title;
    std::shared_ptr<const Document> document;
    std::shared_ptr<const Analysis> analysis;  ///< null until it is computed
    std::optional<int> undoIndex;              ///< of a what-if: where Discard goes back to
};

/// The open document, its undo history and its analysis. Panels talk to it, never to each other.
class Workspace : public QObject {
    Q_OBJECT
public:
    using Loader = std::function<Document(Progress&)>;
    enum class Opening : std::uint8_t {
        Fresh,
        Reload,     ///< keeps the view and the selection
        Recovered,  ///< counts as unsaved
    };
    /// Whether closing should ask about a change. A log or a profile that can be attached again need not be saved.
    enum class Keep : std::uint8_t { WorthSaving, Passing };

    enum class View : std::uint8_t { AsWritten, AsItRuns };

    Workspace();
    ~Workspace() override;

    Activity& activity() { return m_activity; }
    NodeFocus& focus() { return m_focus; }
    FixSearch& fixes() { return m_fixes; }
    QUndoStack& undoStack() { return m_undoStack; }

    /// Reads and analyses on another thread. If that fails, the open graph stays. `node` names what to select.
    void open(Loader load, Opening opening = Opening::Fresh, std::string node = {});
    void open(const std::filesystem::path& path, std::string node = {});
    void close();
    /// Stands between a file that has been read and the open graph, which may have been edited meanwhile. It gets the
    /// revision at which opening began, and calls `replace` if the graph may go.
    std::function<void(std::uint64_t revision, std::function<void()> replace)> beforeReplacing;
    /// The runtime to ask about a document that has just been opened. Until it answers, the graph shows as written.
    std::function<SessionRequest(const Document&)> usualRequest;

    /// Null until something is open. After an edit it is ahead of the analysis for a moment.
    const std::shared_ptr<const Document>& document() const { return m_state.document; }
    /// These two are of the view that is shown, and so is every id in the focus.
    const std::shared_ptr<const Analysis>& analysis() const { return shown().analysis; }
    const std::shared_ptr<const std::vector<Finding>>& findings() const { return shown().findings; }
    /// Of the document's own nodes, which edits, fixes and runs are about.
    const std::shared_ptr<const Analysis>& written() const { return m_analyses.written.analysis; }
    const std::shared_ptr<const std::vector<Finding>>& writtenFindings() const { return m_analyses.written.findings; }
    const std::string& verdict() const { return m_analyses.verdict; }
    bool outOfDate() const { return written() && written()->document != m_state.document; }
    void reanalyse();

    bool canShowRunning() const { return m_analyses.running.analysis != nullptr; }
    bool showsRunning() const { return m_view == View::AsItRuns && canShowRunning(); }
    /// The selection moves to the node that stands for it there.
    void showView(View view);
    /// A written node's counterpart in the view that is shown, and the selection's among the written nodes.
    NodeId shownNodeFor(NodeId node) const;
    NodeId writtenSelection() const;
    /// These take what is the written analysis's.
    void selectWritten(NodeId node);
    void selectConversion(std::uint32_t conversion);

    /// Made on another thread, in the order asked.
    void apply(EditRequest request);
    /// One named undo step. A document that cannot be analysed is undone again.
    void change(const QString& title, Document next, Keep keep = Keep::WorthSaving);
    void changeTarget(const QString& title, TargetChange change, bool onTrial = false);
    /// Selects the written node once the analysis has caught up with the document.
    void selectWhenAnalysed(NodeId node, NodeFocus::Move move);

    /// Names the document's content, for `markSaved`.
    std::uint64_t revision() const { return m_state.revision; }
    bool modified() const { return m_state.revision != m_savedRevision || m_fileIsGone; }
    void markSaved(std::uint64_t revision, const std::filesystem::path& path = {});
    /// While its file is gone, the document counts as unsaved.
    void setFileGone(bool gone);

    /// What an export must not replace.
    InputGuard inputs() const;
    InputGuard inputsForSaving() const;
    void noteInputsOf(const RunRequest& request) { m_tensorFiles.add(request); }

    /// Reports hold the last run, as long as it is of the graph as it stands.
    void noteRun(const std::shared_ptr<const RunResult>& result) { m_lastRun = result; }
    std::shared_ptr<const RunResult> currentRun() const;

    /// Changes from here on are on trial, until `endComparison`.
    void beginWhatIf(const QString& title);
    void compareWith(const QString& title, Document other);
    void endComparison();
    void discardWhatIf();
    const std::optional<Baseline>& baseline() const { return m_baseline; }

    /// From the baseline to the current analysis; null without both.
    const std::shared_ptr<const Difference>& difference() const { return shown().difference; }
    /// The baseline in the view that is shown.
    const std::shared_ptr<const Analysis>& compared() const { return shown().compared; }

    /// Selects the finding's costliest node.
    void chooseFinding(std::size_t index);
    void stepThroughFindings(int direction);
    /// It follows the selection.
    std::optional<std::size_t> chosenFinding() const { return m_chosenFinding; }

    void report(const Diagnostic& diagnostic) { emit m_activity.failed(diagnostic); }

signals:
    /// Before `analysisChanged`.
    void opened(kernelscope::Workspace::Opening opening);
    void documentChanged();
    /// There is a new `written`. `sameGraph` is false for another document.
    void analysed(bool sameGraph);
    /// After that, and when the view is switched. `sameGraph` is false where the canvas should start anew.
    void analysisChanged(bool sameGraph);
    void modifiedChanged();
    void comparisonChanged();
    void findingChosen();
    /// Panels hand in what is being typed, and add a line to `refusals` for what they could not apply.
    void typingWanted(QStringList& refusals);
    /// The user gave up what could not be applied.
    void typingDropped();
    /// A few words for the status bar.
    void remarked(const QString& text);

private:
    struct State {
        std::shared_ptr<const Document> document;
        std::uint64_t revision = 0;
    };
    struct Opened;
    class Step;

    const Analyses::Side& shown() const { return showsRunning() ? m_analyses.running : m_analyses.written; }
    void applyNext();
    void askUsualRuntime();
    void moveFocus(std::optional<NodeId> first);
    void followSelection();
    std::optional<std::size_t> findingOf(NodeId node) const;
    void restore(const State& state);
    void adopt(Opened found, Opening opening);
    void publish(Analyses analyses, std::optional<NodeId> first, bool sameGraph);

    Activity m_activity;
    NodeFocus m_focus{m_activity};
    Job m_openJob{m_activity}, m_editJob{m_activity, Job::Stake::UsersWork};
    Job m_analysisJob{m_activity, Job::Stake::UsersWork};  ///< it undoes an edit that cannot be analysed
    std::deque<EditRequest> m_requests;
    QUndoStack m_undoStack;

    State m_state;
    std::uint64_t m_savedRevision = 0, m_lastRevision = 0;
    bool m_fileIsGone = false;
    std::filesystem::path m_savedAt;
    InputGuard m_tensorFiles;
    std::weak_ptr<const RunResult> m_lastRun;
    Analyses m_analyses;
    View m_view = View::AsItRuns;
    /// The written node that the selection stands for, where it was chosen as that. A fused node stands for several.
    std::optional<NodeId> m_meant;
    bool m_keepsMeant = false;
    bool m_showsWorst = false;  ///< the user has selected nothing yet
    std::optional<std::size_t> m_chosenFinding;
    std::optional<Baseline> m_baseline;
    std::optional<std::pair<NodeId, NodeFocus::Move>> m_nextSelection;
    FixSearch m_fixes{*this};
};

}  // namespace kernelscope
