#pragma once

#include <QWidget>

class QToolButton;

namespace kernelscope {

class ElidedLabel;
class TextLabel;
class Workspace;

/// The chosen problem's fix, with Preview and Apply.
class FixBar : public QWidget {
    Q_OBJECT
public:
    enum class Form : std::uint8_t { OneLine, Full };
    FixBar(Workspace& workspace, Form form);

private:
    void refresh();

    Workspace& m_workspace;
    ElidedLabel* m_line;
    TextLabel *m_text = nullptr, *m_marks = nullptr, *m_code = nullptr;
    QToolButton *m_find, *m_preview, *m_apply;
};

}  // namespace kernelscope
