#pragma once

#include <QWidget>
#include <memory>
#include <optional>

#include "app/gui/run/tensor_slice.h"

namespace kernelscope {

/// A slice's three panes side by side, each with a title above and a scale below.
class TensorChart : public QWidget {
    Q_OBJECT
public:
    /// Null shows nothing.
    virtual void present(std::shared_ptr<const TensorSlice> slice);
    QSize minimumSizeHint() const override { return {240, 2 * lineHeight() + 32}; }
    QRect plotRect(std::size_t pane) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    virtual void paintPane(QPainter& painter, const Pane& pane, const QRect& plot) = 0;
    /// Shown opposite the title.
    virtual QString remarkOn(const Pane& pane) const = 0;
    /// Writes the two ends of a scale under the plot, and gives the room between them.
    QRect paintEnds(QPainter& painter, const QRect& plot, const QString& low, const QString& high) const;
    int lineHeight() const { return fontMetrics().height() + 2; }

    std::shared_ptr<const TensorSlice> m_slice;
};

class Histograms : public TensorChart {
    Q_OBJECT
protected:
    void paintPane(QPainter& painter, const Pane& pane, const QRect& plot) override;
    QString remarkOn(const Pane& pane) const override;
};

/// The panes share one zoom and one cursor. The wheel, + and - zoom, dragging pans, the arrows move and Home fits.
class Heatmaps : public TensorChart {
    Q_OBJECT
public:
    Heatmaps();

    /// Keeps the zoom if the new slice is as large as the old.
    void present(std::shared_ptr<const TensorSlice> slice) override;
    /// A position in the slice.
    std::optional<std::int64_t> cursorIndex() const { return m_cursor; }
    void moveCursor(std::int64_t index);
    /// Zooms in on the cursor until numbers can be read.
    void zoomToCursor();
    /// In cells.
    const QRectF& visibleCells() const { return m_visible; }

signals:
    void cursorMoved();

protected:
    void paintPane(QPainter& painter, const Pane& pane, const QRect& plot) override;
    QString remarkOn(const Pane& pane) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QImage render(const Pane& pane, QSize size) const;
    void paintNumbers(QPainter& painter, const Pane& pane, const QRect& plot) const;
    void paintLegend(QPainter& painter, const Pane& pane, const QRect& plot) const;
    QRectF cellRect(const QRect& plot, std::int64_t row, std::int64_t column) const;
    std::optional<QPointF> cellAt(QPointF position) const;
    QPointF cursorCentre() const;
    QSizeF numberSize() const;
    void showCells(QRectF cells);
    void zoomAbout(QPointF cell, double factor);
    void fit();

    QRectF m_visible;
    std::optional<std::int64_t> m_cursor;
    QPointF m_dragFrom;
};

}  // namespace kernelscope
