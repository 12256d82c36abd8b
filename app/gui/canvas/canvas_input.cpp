#include "app/gui/canvas/canvas_input.h"

#include <QApplication>
#include <QHelpEvent>
#include <QToolTip>
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "app/gui/base/text.h"
#include "app/gui/canvas/framing.h"
#include "app/gui/canvas/graph_canvas.h"
#include "engine/drawing/draw_scene.h"

namespace kernelscope {
namespace {

using Kind = Pointed::Kind;

constexpr double kChevronSize = 26;
constexpr double kZoomPerNotch = 1.2, kKeyPan = 80;

std::optional<Direction> directionOf(int key) {
    static const std::map<int, Direction> kDirections{{Qt::Key_Up, Direction::Up},
                                                      {Qt::Key_Down, Direction::Down},
                                                      {Qt::Key_Left, Direction::Left},
                                                      {Qt::Key_Right, Direction::Right}};
    const auto found = kDirections.find(key);
    return found == kDirections.end() ? std::nullopt : std::optional(found->second);
}

Point panFor(Direction direction) {
    const double step = direction == Direction::Up || direction == Direction::Left ? kKeyPan : -kKeyPan;
    return direction == Direction::Up || direction == Direction::Down ? Point{0, step} : Point{step, 0};
}

}  // namespace

CanvasInput::CanvasInput(CanvasParts& parts)
    : m_parts(parts),
      m_canvas(parts.canvas),
      m_camera(parts.camera),
      m_attention(parts.attention),
      m_drag(parts.drag),
      m_folds(parts.folds) {}

bool CanvasInput::isOnMinimap(Point inWidget) const {
    const Rect& minimap = m_parts.painter.minimap().rect();
    return minimap.width > 0 && minimap.contains(inWidget);
}

bool CanvasInput::isOverlay(Point inWidget) const {
    return isOnMinimap(inWidget) || m_parts.painter.breadcrumb().groupAt(inWidget);
}

std::optional<std::uint32_t> CanvasInput::focusCard() const {
    return scene() ? m_attention.focusCard(*scene()) : std::nullopt;
}

std::optional<Value> CanvasInput::outputAt(Point inWidget) const {
    const Pointed above = pointedAt(inWidget - Point{0, kPortReach * m_camera.zoom()});
    if (above.kind != Kind::Card && above.kind != Kind::Chip) return std::nullopt;
    if (pointedAt(inWidget).kind == Kind::Chip || pointedAt(inWidget).kind == Kind::Pill) return std::nullopt;
    return outputNear(*scene(), above.index, m_camera.toScene(inWidget), m_camera.zoom());
}

void CanvasInput::hover(Pointed now) {
    if (now == m_attention.pointed) return;
    if (m_attention.hover(scene(), now)) m_parts.restyle();
    m_canvas.update();
}

void CanvasInput::showToolTip(const QHelpEvent& event) {
    const Pointed target = pointedAt(toPoint(event.pos()));
    const QString text = target.kind == Kind::Nothing ? QString() : plainTip(toQString(describe(*scene(), target)));
    QToolTip::showText(event.globalPos(), text, &m_canvas);
}

Pointed CanvasInput::pointedAt(Point inWidget) const {
    return m_folds.hasCards() && !isOverlay(inWidget)
               ? pointAt(*scene(), m_camera.toScene(inWidget), m_camera.zoom(), m_attention.emphasis.conversions)
               : Pointed{};
}

void CanvasInput::chooseNode(NodeId node) {
    m_attention.selectedConversion.reset();
    m_attention.focusedUnit = kNoIndex;
    m_canvas.select(node);
    m_canvas.update();
    m_parts.announce();
    emit m_canvas.nodeSelected(node);
}

void CanvasInput::choose(std::uint32_t index) {
    const Card& card = scene()->cards[index];
    if (card.kind == CardKind::Op || card.kind == CardKind::Source) {
        chooseNode(scene()->nodeOf(card));
        return;
    }
    m_attention.focusedUnit = card.unit;
    m_canvas.update();
    m_parts.announce();
}

void CanvasInput::click(Point inWidget) {
    m_clickActed = false;
    if (const std::optional<std::uint32_t> group = m_parts.painter.breadcrumb().groupAt(inWidget)) {
        if (const std::optional<Rect> rect = scene()->rectOfGroup(*group)) showFromTop(m_camera, *scene(), *rect);
        return;
    }
    const Pointed target = pointedAt(inWidget);
    if (target.kind == Kind::Nothing) {
        chooseNode(NodeId::None);
    } else if (target.kind == Kind::Chip) {
        chooseNode(scene()->cards[target.index].chips[target.chip].source);
    } else if (target.kind == Kind::Wire) {
        chooseNode(
            scene()->hierarchy->units[scene()->hierarchy->edges[scene()->wires[target.index].edges.front()].from].node);
    } else if (target.kind == Kind::Pill) {
        const Pill& pill = scene()->pills[target.index];
        const std::uint32_t conversion = pill.conversion;
        emit m_canvas.conversionSelected(conversion, Use(pill.use));
        m_attention.selectedConversion = conversion;  // after the listeners, which may have selected its reader
        m_canvas.update();
    } else if (target.kind == Kind::FrameTitle) {
        m_clickActed = true;
        m_folds.toggleGroup(scene()->frames[target.index].group, false);
    } else if (const Card& card = scene()->cards[target.index]; card.isStub()) {
        m_clickActed = true;
        const UnitEdge& edge = scene()->hierarchy->edges[card.edges[m_stubClicks++ % card.edges.size()]];
        const Unit other = scene()->hierarchy->units[card.kind == CardKind::StubIn ? edge.from : edge.to];
        chooseNode(other.node);
        m_folds.revealUnit(other);
    } else if (card.kind == CardKind::Output) {
        chooseNode(scene()->nodeOf(card));
    } else {
        m_clickActed = card.kind == CardKind::Fold &&
                       Rect{card.rect.x, card.rect.y, kChevronSize, kChevronSize}.contains(m_camera.toScene(inWidget));
        if (m_clickActed) {
            m_folds.toggleGroup(card.group, true);
        } else {
            choose(target.index);
        }
    }
}

/// A fold stands for all that is inside it.
void CanvasInput::extendSelection(const Rect& band, bool toggles) {
    const Hierarchy& hierarchy = *scene()->hierarchy;
    std::set<NodeId> nodes(m_attention.selectedNodes.begin(), m_attention.selectedNodes.end());
    nodes.insert(m_canvas.selected());
    for (const Card& card : scene()->cards) {
        if (card.isStub() || card.kind == CardKind::Output || !card.rect.touches(band)) continue;
        const bool removes = toggles && nodes.contains(hierarchy.units[card.unit].node);
        const std::uint32_t end = card.kind == CardKind::Fold ? hierarchy.groups[card.group].end : card.unit + 1;
        for (const Unit& unit : std::span(hierarchy.units).subspan(card.unit, end - card.unit)) {
            if (removes) nodes.erase(unit.node);
            if (!removes) nodes.insert(unit.node);
        }
    }
    nodes.erase(NodeId::None);
    m_canvas.update();
    emit m_canvas.nodesSelected({nodes.begin(), nodes.end()});
}

void CanvasInput::foldAroundFocus() {
    const std::uint32_t card = focusCard().value_or(m_attention.anchorCard(*scene(), m_camera));
    const std::uint32_t group = scene()->groupAround(scene()->cards[card]);
    if (group == 0) return;
    m_attention.focusedUnit = scene()->cards[card].unit;
    m_folds.toggleGroup(group, false);
}

void CanvasInput::press(QMouseEvent* event) {
    if (!m_folds.hasCards() || event->button() == Qt::RightButton) return;
    if (event->button() != Qt::LeftButton && event->button() != Qt::MiddleButton) {
        event->ignore();  // back and forward are the window's
        return;
    }
    m_drag.pressedAt = m_drag.pointer = toPoint(event->position());
    m_drag.kind = event->button() == Qt::LeftButton ? Drag::Kind::Click : Drag::Kind::Pan;
    m_drag.connectFrom = outputAt(m_drag.pointer).value_or(Value{});
    if (m_drag.kind == Drag::Kind::Click && event->modifiers().testFlag(Qt::ShiftModifier))
        m_drag.kind = Drag::Kind::Band;
    if (isOnMinimap(m_drag.pointer)) {
        m_drag.kind = Drag::Kind::Minimap;
        m_camera.centreOn(m_parts.painter.minimap().toScene(m_drag.pointer), m_camera.zoom());
    }
}

void CanvasInput::move(QMouseEvent* event) {
    const Point now = toPoint(event->position());
    if (m_drag.kind == Drag::Kind::Click) {
        const Point moved = now - m_drag.pressedAt;
        if (std::abs(moved.x) + std::abs(moved.y) < QApplication::startDragDistance()) return;
        m_drag.kind = m_drag.connectFrom.present() && scene()->rectOf(m_drag.connectFrom.node) ? Drag::Kind::Connect
                                                                                               : Drag::Kind::Pan;
    }
    const Point step = now - std::exchange(m_drag.pointer, now);
    if (m_drag.kind == Drag::Kind::Pan) {
        m_canvas.setCursor(Qt::ClosedHandCursor);
        m_camera.panBy(step);
    } else if (m_drag.kind == Drag::Kind::Minimap) {
        m_camera.centreOn(m_parts.painter.minimap().toScene(now), m_camera.zoom());
    } else if (m_drag.kind == Drag::Kind::Connect || m_drag.kind == Drag::Kind::Band) {
        m_canvas.update();
    } else if (outputAt(now)) {
        hover(pointedAt(now - Point{0, kPortReach * m_camera.zoom()}));
        m_canvas.setCursor(Qt::CrossCursor);
    } else {
        hover(pointedAt(now));
        m_canvas.setCursor(m_attention.pointed.kind != Kind::Nothing || isOverlay(now) ? Qt::PointingHandCursor
                                                                                       : Qt::ArrowCursor);
    }
}

void CanvasInput::release(QMouseEvent* event) {
    const Drag::Kind ended = std::exchange(m_drag.kind, Drag::Kind::None);
    m_drag.pointer = toPoint(event->position());
    if (ended == Drag::Kind::Pan) m_canvas.unsetCursor();
    if (!m_folds.hasCards()) return;
    if (ended == Drag::Kind::Click) click(m_drag.pressedAt);
    if (ended == Drag::Kind::Band) {
        const Point moved = m_drag.pointer - m_drag.pressedAt;
        extendSelection(m_drag.band(m_camera),
                        std::abs(moved.x) + std::abs(moved.y) < QApplication::startDragDistance());
    }
    if (ended != Drag::Kind::Connect) return;
    m_canvas.update();
    if (const std::optional<Use> target = m_drag.dropTarget(*scene(), m_camera))
        emit m_canvas.connectRequested(m_drag.connectFrom, *target);
}

void CanvasInput::doubleClick(QMouseEvent* event) {
    const Pointed target = pointedAt(toPoint(event->position()));
    if (event->button() != Qt::LeftButton || std::exchange(m_clickActed, false)) return;
    if (target.kind == Kind::Chip) emit m_canvas.nodeActivated(scene()->cards[target.index].chips[target.chip].source);
    if (target.kind != Kind::Card) return;
    const Card& card = scene()->cards[target.index];
    if (card.kind == CardKind::Fold) {
        m_attention.focusedUnit = kNoIndex;
        m_folds.toggleGroup(card.group, true);
    } else if (m_camera.zoom() < kReadingZoom) {
        showUnit(m_camera, *scene(), card.unit);
    } else if (!card.isStub()) {
        emit m_canvas.nodeActivated(scene()->nodeOf(card));
    }
}

void CanvasInput::wheel(QWheelEvent* event) {
    const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
    const bool zooming = event->modifiers().testFlag(Qt::ControlModifier);
    if (!zooming && event->phase() != Qt::NoScrollPhase) {  // two fingers on a touchpad
        m_camera.panBy(toPoint(event->pixelDelta()));
    } else if (event->modifiers().testFlag(Qt::ShiftModifier) || notches.y() == 0) {
        m_camera.panBy(toPoint(notches) * kKeyPan);
    } else {
        m_camera.zoomAbout(toPoint(event->position()), m_camera.zoom() * std::pow(kZoomPerNotch, notches.y()));
    }
}

void CanvasInput::key(QKeyEvent* event) {
    const int pressed = event->key();
    const std::optional<Direction> direction = directionOf(pressed);
    const std::optional<std::uint32_t> focus = focusCard();
    if (!m_folds.hasCards() || (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier))) {
        event->ignore();
        return;
    }
    if (direction && event->modifiers().testFlag(Qt::ShiftModifier)) {
        m_camera.panBy(panFor(*direction));
    } else if (direction || pressed == Qt::Key_Home || pressed == Qt::Key_End) {
        std::uint32_t card = scene()->cardOf(pressed == Qt::Key_Home ? 0 : kNoIndex);
        if (direction)
            card = focus ? stepFrom(*scene(), *focus, *direction) : m_attention.anchorCard(*scene(), m_camera);
        m_camera.keepOnScreen(scene()->cards[card].rect);
        if (card != focus) choose(card);
    } else if (pressed == Qt::Key_PageUp || pressed == Qt::Key_PageDown) {
        m_camera.panBy(Point{0, std::round(m_canvas.height() * (pressed == Qt::Key_PageUp ? 0.8 : -0.8))});
    } else if ((pressed == Qt::Key_Return || pressed == Qt::Key_Enter) && focus &&
               scene()->cards[*focus].kind == CardKind::Fold) {
        if (m_attention.focusedUnit == scene()->hierarchy->unitOf(m_canvas.selected()))
            m_attention.focusedUnit = kNoIndex;
        m_folds.toggleGroup(scene()->cards[*focus].group, true);
    } else if (pressed == Qt::Key_Backspace) {
        foldAroundFocus();
    } else if (pressed == Qt::Key_Escape && m_drag.kind == Drag::Kind::Connect) {
        m_drag.kind = Drag::Kind::None;
        m_canvas.update();
    } else {
        event->ignore();
    }
}

void CanvasInput::contextMenu(QContextMenuEvent* event) {
    Pointed target = pointedAt(toPoint(event->pos()));
    QPoint position = event->globalPos();
    if (const std::optional<std::uint32_t> focus = focusCard();
        focus && event->reason() == QContextMenuEvent::Keyboard) {
        target = {Kind::Card, *focus};
        position = m_canvas.mapToGlobal(m_canvas.toWidget(scene()->cards[*focus].rect).center().toPoint());
    }
    NodeId node = target.kind == Kind::Card ? scene()->nodeOf(scene()->cards[target.index]) : NodeId::None;
    if (target.kind == Kind::Chip) node = scene()->cards[target.index].chips[target.chip].source;
    if (node != NodeId::None) {
        emit m_canvas.nodeMenuRequested(node, position);
    } else if (const std::optional<Use> use = scene() ? useOf(*scene(), target) : std::nullopt) {
        emit m_canvas.edgeMenuRequested(*use, position);
    } else {
        emit m_canvas.backgroundMenuRequested(position);
    }
}

}  // namespace kernelscope
