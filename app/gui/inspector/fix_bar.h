#pragma once

#include <QWidget>

class QBoxLayout;
class QPlainTextEdit;
class QToolButton;

namespace kernelscope {

class TextLabel;
class Workspace;

/// The chosen finding's fix, with Preview and Apply. In full it has the cause, the risk, the marks and the code too.
class FixBar : public QWidget {
    Q_OBJECT
public:
    enum class Form : std::uint8_t { Brief, Full };
    FixBar(Workspace& workspace, Form form);
    /// At the start of their row.
    void addToButtons(QWidget* widget);

private:
    void refresh();

    Workspace& m_workspace;
    QBoxLayout* m_buttons;
    TextLabel* m_line;
    TextLabel *m_cause = nullptr, *m_text = nullptr, *m_marks = nullptr;
    QPlainTextEdit* m_code = nullptr;
    QToolButton *m_find, *m_preview, *m_apply, *m_copy = nullptr;
};

}  // namespace kernelscope
