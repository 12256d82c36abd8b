#pragma once

#include <memory>

#include "app/gui/base/job.h"
#include "app/gui/workspace/lazy_panel.h"
#include "engine/run/executor.h"

class QComboBox;
class QPushButton;
class QStackedWidget;
class QToolButton;

namespace kernelscope {

class DataTable;
class ElidedLabel;
class FeedEditor;
class MarkedLabel;
class TensorView;

/// Runs the graph, or a part of it, as declared and as selected, and shows where the numbers part.
class RunPanel : public LazyPanel {
    Q_OBJECT
public:
    /// In the order of the panel's list. All but the first are about the selected node.
    enum class Extent : std::uint8_t { Graph, Node, UpToNode, Scope };

    explicit RunPanel(Workspace& workspace);

    void run(Extent extent);
    /// Null until a run has finished on the open graph.
    const RunResult* result() const { return m_result.get(); }

signals:
    /// A run has begun, so the panel should come into view.
    void started();
    void finished();

protected:
    void refresh() override;

private:
    void layOut();
    Extent extent() const;
    bool hasRuntime() const;
    bool runsInRuntime() const;
    NodeId selectedOp() const;
    std::vector<NodeId> manySelected() const;
    void followAnalysis(bool sameGraph);
    void adopt(RunResult result);
    void showAnswer();
    void showNodes();
    void showSelectedNode();
    void colourGraph();
    void save();

    Job m_runJob, m_planJob, m_saveJob;
    std::shared_ptr<const RunResult> m_result;
    std::weak_ptr<const Analysis> m_ranOn;
    const NodeRun* m_shownNode = nullptr;  ///< of `m_result`
    std::optional<Diagnostic> m_obstacle;  ///< what the plan or the last run met
    bool m_inputsChanged = false;
    InputSample m_sample;  ///< the first of the document's, as last seen

    QPushButton* m_runButton;
    QComboBox* m_extent;
    QToolButton *m_inputsButton, *m_runtimeButton, *m_colourButton, *m_saveButton;
    MarkedLabel *m_answer, *m_nodeAnswer;
    QStackedWidget* m_lists;
    FeedEditor* m_feeds;
    DataTable* m_nodes;
    TensorView* m_tensors;
    ElidedLabel* m_footer;
};

}  // namespace kernelscope
