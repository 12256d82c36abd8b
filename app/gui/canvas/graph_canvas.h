#pragma once

#include <QElapsedTimer>
#include <QWidget>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/analysis/analysis.h"
#include "engine/drawing/look.h"

namespace kernelscope {

class CanvasInput;
struct CanvasParts;

/// The graph as one painted widget, with its breadcrumb, legend and minimap. It follows its `QPalette` between light
/// and dark. It handles the wheel, drags, the arrows, Enter and Backspace; other keys are the window's.
/// Slots and setters never emit `nodeSelected`: only the user's own clicks and keys do.
class GraphCanvas : public QWidget {
    Q_OBJECT

public:
    enum class View : std::uint8_t { Reset, Keep };

    explicit GraphCanvas(QWidget* parent = nullptr);
    ~GraphCanvas() override;

    /// Returns at once; layout follows on another thread. `Keep` is for a new analysis of the same document: the view,
    /// the folds, the selection, the hits and the lights stay. `Reset` clears them; call `reveal` right after it to
    /// choose where the first picture is. Null shows nothing.
    void setAnalysis(std::shared_ptr<const Analysis> analysis, View view);

    /// Rings the node and lights its neighbours, without moving the view. None clears.
    void select(NodeId node);
    NodeId selected() const;
    /// Rings these too.
    void selectAlso(std::vector<NodeId> nodes);
    /// As a click or the arrow keys would. The index is into `scene()->cards`.
    void chooseCard(std::uint32_t card);
    /// The one that the keyboard is on.
    std::optional<std::uint32_t> focusCard() const;
    /// Unfolds what hides the node and, unless it is readable on screen already, centres it at a readable zoom.
    void reveal(NodeId node);
    /// Rings a conversion's pill (an index into `Analysis::conversions`) and shows it.
    void revealConversion(std::uint32_t conversion);

    /// Other nodes dim, and folds count their hits. Nothing: no search is going on.
    void setSearchHits(const std::optional<std::vector<NodeId>>& hits);
    /// Replaces what this kind lights. For `Cause`, edges between two lit nodes are lit too.
    void setLit(Light light, const std::vector<NodeId>& nodes, const std::vector<Use>& edges = {});
    /// Text such as `reduced → exact`, shown in place of these cards' last line.
    void setCaptions(const std::vector<std::pair<NodeId, std::string>>& captions);
    /// Greys all but the first `decided` ops of `Analysis::order`. Nothing: the stepper is off.
    void setStep(std::optional<std::size_t> decided);

    void setColourBy(ColourBy colourBy);
    ColourBy colourBy() const;
    /// What `ColourBy::Number` shows.
    void setNumbers(NodeNumbers numbers);
    void setConversionsShown(bool shown);
    /// Dtype and shape on every edge, not only under the pointer and beside the selected node.
    void setEdgeLabelsShown(bool shown);
    void setMinimapShown(bool shown);

    /// `scope` is a name's prefix without its last slash, such as `net/layer1`. Opening opens its parents too.
    void setScopeOpen(const std::string& scope, bool open);
    /// In a large graph, as much as can be laid out quickly around the view.
    void unfoldAll();
    void foldAll();
    void zoomIn();
    void zoomOut();
    void zoomToActualSize();
    void zoomToFit();
    double zoom() const;

    /// No layout is pending, and the last one was painted.
    bool isSettled() const;
    /// In the widget's coordinates: the node's card, pill or chip; empty while it is folded away.
    QRect rectOf(NodeId node) const;
    /// What is laid out now; null before the first layout.
    const Scene* scene() const;
    QRectF toWidget(const Rect& inScene) const;

signals:
    /// None for a click on the background.
    void nodeSelected(kernelscope::NodeId node);
    /// By Shift with a click or a drag. They are all that is to be selected.
    void nodesSelected(const std::vector<kernelscope::NodeId>& nodes);
    /// An index into `Analysis::conversions`, and the input that it serves on the clicked edge.
    void conversionSelected(std::uint32_t conversion, kernelscope::Use use);
    /// A double click on a card.
    void nodeActivated(kernelscope::NodeId node);
    /// `to.index` is one past the node's inputs for a drop on its free port.
    void connectRequested(kernelscope::Value from, kernelscope::Use to);
    void nodeMenuRequested(kernelscope::NodeId node, QPoint globalPosition);
    void edgeMenuRequested(kernelscope::Use edge, QPoint globalPosition);
    void backgroundMenuRequested(QPoint globalPosition);
    void zoomChanged(double zoom);
    /// `isSettled` became true.
    void settled();
    /// Graphviz failed or hung, and a plainer layout stands in.
    void layoutDegraded(const QString& cause);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    QString message() const;

    std::unique_ptr<CanvasParts> m_parts;
    std::unique_ptr<CanvasInput> m_input;
    bool m_hasAnalysis = false;
    QElapsedTimer m_waiting;  ///< for the first scene
};

}  // namespace kernelscope
