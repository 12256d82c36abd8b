#pragma once

#include <QFrame>

namespace kernelscope {

class GraphCanvas;

/// Zoom buttons and the legend, in a corner of the canvas.
class CanvasButtons : public QFrame {
    Q_OBJECT
public:
    explicit CanvasButtons(GraphCanvas& canvas);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void showLegend();
};

}  // namespace kernelscope
