#pragma once

#include <QTimer>
#include <QWidget>

class QSlider;
class QToolButton;

namespace kernelscope {

class ElidedLabel;
class Workspace;

/// Replays the selection op by op, in the framework's order, for as long as it is visible.
class Stepper : public QWidget {
    Q_OBJECT
public:
    explicit Stepper(Workspace& workspace);
    /// Starts at the selected op.
    void begin();
    void end();

signals:
    /// How many ops are decided; nothing once the replay ends.
    void stepped(std::optional<std::size_t> decided);

private:
    void showStep();

    Workspace& m_workspace;
    QSlider* m_slider;
    QToolButton* m_play;
    ElidedLabel* m_label;
    QTimer m_beat;
};

}  // namespace kernelscope
