#pragma once

#include <QWidget>
#include <memory>
#include <optional>

#include "app/gui/inspector/trace_tables.h"

class QLineEdit;
class QToolButton;

namespace kernelscope {

class TextLabel;
class Workspace;

/// The funnel, the candidates that it filters, and the ports of the chosen candidate.
class CandidatesView : public QWidget {
    Q_OBJECT
public:
    explicit CandidatesView(Workspace& workspace);
    void showOp(NodeId op);

signals:
    void valueChosen(kernelscope::Value value);
    /// Nothing: let the framework choose again.
    void pinRequested(std::optional<std::size_t> candidate);

private:
    void showFunnel();
    void chooseStage(std::optional<std::size_t> stage);
    void showCandidates();
    void showCandidate(std::optional<std::size_t> candidate);
    void lightPorts(const std::vector<PortRef>& ports);

    Workspace& m_workspace;
    QLayout* m_funnel;
    std::vector<QToolButton*> m_stageButtons;
    QLineEdit* m_filter;
    TextLabel *m_caption, *m_whyNot, *m_portsHeading;
    QToolButton* m_pin;
    DataTable *m_candidates, *m_ports;

    std::shared_ptr<const TraceTables> m_tables;
    std::optional<std::size_t> m_stage, m_candidate;
    CandidateList m_ranked, m_listed;
};

}  // namespace kernelscope
