#pragma once

#include "app/gui/inspector/node_facts.h"
#include "app/gui/workspace/lazy_panel.h"

class QBoxLayout;
class QScrollArea;

namespace kernelscope {

class CandidatesView;
class CauseView;
class DataTable;
class ElidedLabel;
class MarkedLabel;
class TextLabel;

/// Why the selected node got its kernel: the answer, then its evidence. With nothing selected, it sums up the graph.
class InspectorPanel : public LazyPanel {
    Q_OBJECT
public:
    explicit InspectorPanel(Workspace& workspace);

protected:
    void refresh() override;

private:
    void showStatements(const std::vector<Statement>& statements);
    void showFacts(std::vector<NodeFact> facts);
    void showReaders(NodeId node);
    void showBody(NodeId op);

    QScrollArea* m_scroll;
    ElidedLabel* m_subject;
    MarkedLabel* m_answer;
    QBoxLayout* m_statements;
    CandidatesView* m_candidates;
    CauseView* m_cause;
    TextLabel* m_listHeading;
    DataTable* m_list;  ///< an op's body
    TextLabel* m_readersHeading;
    DataTable *m_readers, *m_facts;
    NodeId m_shown = NodeId::None;
};

}  // namespace kernelscope
