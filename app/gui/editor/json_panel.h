#pragma once

#include <QTimer>
#include <memory>

#include "app/gui/widgets/lazy_panel.h"
#include "app/gui/workspace/job.h"
#include "engine/graph/document.h"

class QPlainTextEdit;

namespace kernelscope {

class MarkedLabel;

/// The graph file's text, in step with the graph both ways. An error is marked at its line and changes nothing.
class JsonPanel : public LazyPanel {
    Q_OBJECT
public:
    explicit JsonPanel(Workspace& workspace);

protected:
    void refresh() override;

private:
    void showText(const std::optional<QString>& text);
    void readText();
    void showError(const std::optional<Diagnostic>& error);
    void findSelectedNode();

    QPlainTextEdit* m_editor;
    MarkedLabel* m_error;
    std::weak_ptr<const Document> m_shown;
    bool m_replacing = false;
    QTimer m_pause;
    Job m_writeJob, m_readJob;
};

}  // namespace kernelscope
