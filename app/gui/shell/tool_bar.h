#pragma once

#include <QToolBar>

class QToolButton;

namespace kernelscope {

class Commands;
class Workspace;

/// The most used commands, and the target that the verdict was made with. A click on that opens its settings.
class ToolBar : public QToolBar {
    Q_OBJECT
public:
    ToolBar(Workspace& workspace, Commands& commands);

signals:
    void targetToggled(bool open);

protected:
    void changeEvent(QEvent* event) override;

private:
    void drawIcons();

    std::vector<QToolButton*> m_buttons;
    QToolButton* m_target;
};

}  // namespace kernelscope
