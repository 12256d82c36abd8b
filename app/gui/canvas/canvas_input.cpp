#include <QApplication>
#include <QHelpEvent>
#include <QToolTip>
#include <algorithm>
#include <cmath>
#include <map>

#include "app/gui/canvas/canvas_state.h"
#include "engine/drawing/draw_scene.h"

namespace kernelscope {
namespace {

using Kind = Pointed::Kind;

constexpr double kPortReach = 8, kPortSpacing = 28;
constexpr double kChevronSize = 26;
constexpr double kZoomPerNotch = 1.2, kKeyPan = 80;

/// Qt would take a tooltip that looks like markup for markup.
QString asToolTip(const std::string& text) {
    return "<p style='white-space:pre-wrap'>" + QString::fromStdString(text).toHtmlEscaped() + "</p>";
}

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

bool GraphCanvas::State::isOverlay(Point inWidget) const {
    return (minimap.rect().width > 0 && minimap.rect().contains(inWidget)) || breadcrumb.groupAt(inWidget);
}

Pointed GraphCanvas::State::pointedAt(Point inWidget) const {
    return hasCards() && !isOverlay(inWidget) ? pointAt(*scene, toScene(inWidget), zoom, emphasis.conversions)
                                              : Pointed{};
}

std::optional<std::uint32_t> GraphCanvas::State::focusCard() const {
    if (!hasCards()) return std::nullopt;
    const std::uint32_t unit = focusedUnit != kNoIndex ? focusedUnit : scene->hierarchy->unitOf(emphasis.selected);
    return unit == kNoIndex ? std::nullopt : std::optional(scene->cardOf(unit));
}

std::vector<Point> GraphCanvas::State::portsOf(std::uint32_t index, Side side) const {
    const Card& card = scene->cards[index];
    const bool hasPorts = card.kind == CardKind::Op || (card.kind == CardKind::Source && side == Side::Output);
    if (zoom < kReadingZoom || !hasPorts) return {};
    const Node& node = scene->analysis().graph[scene->nodeOf(card)];
    const std::size_t count = side == Side::Input ? node.inputs.size() + 1 : node.outputs.size();
    const double spacing = std::min(kPortSpacing, card.rect.width / static_cast<double>(count + 1));
    std::vector<Point> ports;
    for (std::size_t port = 0; port < count; ++port) {
        ports.push_back(
            {card.rect.centre().x + (static_cast<double>(port) - static_cast<double>(count - 1) / 2) * spacing,
             side == Side::Input ? card.rect.y : card.rect.bottom()});
    }
    return ports;
}

std::optional<Value> GraphCanvas::State::outputAt(Point inWidget) const {
    const Pointed above = pointedAt(inWidget - Point{0, kPortReach * zoom});
    if (above.kind != Kind::Card && above.kind != Kind::Chip) return std::nullopt;
    if (pointedAt(inWidget).kind == Kind::Chip || pointedAt(inWidget).kind == Kind::Pill) return std::nullopt;
    const std::vector<Point> ports = portsOf(above.index, Side::Output);
    for (std::uint32_t port = 0; port < ports.size(); ++port) {
        if (Rect::around(ports[port], 2 * kPortReach, 2 * kPortReach).contains(toScene(inWidget))) {
            return Value{scene->nodeOf(scene->cards[above.index]), port};
        }
    }
    return std::nullopt;
}

std::optional<Use> GraphCanvas::State::dropTarget() const {
    const Point point = toScene(pointer);
    for (std::uint32_t index = 0; index < scene->cards.size(); ++index) {
        const Card& card = scene->cards[index];
        if (!card.rect.grown(kPortReach).contains(point) || scene->nodeOf(card) == connectFrom.node) continue;
        for (const Chip& chip : card.chips) {
            if (chip.rect.contains(point) && zoom >= kReadingZoom) return chip.use;
        }
        const std::vector<Point> ports = portsOf(index, Side::Input);
        const auto nearest = std::min_element(ports.begin(), ports.end(), [point](Point left, Point right) {
            return std::abs(left.x - point.x) < std::abs(right.x - point.x);
        });
        if (nearest != ports.end())
            return Use{scene->nodeOf(card), static_cast<std::uint32_t>(nearest - ports.begin())};
    }
    return std::nullopt;
}

void GraphCanvas::State::hover(Pointed now) {
    if (now == pointed) return;
    pointed = now;
    const std::optional<Use> edge =
        now.kind == Kind::Wire || now.kind == Kind::Pill ? useOf(*scene, now) : std::nullopt;
    if (std::exchange(emphasis.pointedEdge, edge) != edge) restyle();
    canvas.update();
}

void GraphCanvas::State::chooseNode(NodeId node) {
    selectedConversion.reset();
    focusedUnit = kNoIndex;
    canvas.select(node);
    canvas.update();
    announce();
    emit canvas.nodeSelected(node);
}

void GraphCanvas::State::choose(std::uint32_t index) {
    const Card& card = scene->cards[index];
    if (card.kind == CardKind::Op || card.kind == CardKind::Source) {
        chooseNode(scene->nodeOf(card));
        return;
    }
    focusedUnit = card.unit;
    canvas.update();
    announce();
}

void GraphCanvas::State::click(Point inWidget) {
    clickActed = false;
    if (const std::optional<std::uint32_t> group = breadcrumb.groupAt(inWidget)) {
        if (const std::optional<Rect> rect = scene->rectOfGroup(*group)) showFromTop(*rect);
        return;
    }
    const Pointed target = pointedAt(inWidget);
    if (target.kind == Kind::Nothing) {
        chooseNode(NodeId::None);
    } else if (target.kind == Kind::Chip) {
        chooseNode(scene->cards[target.index].chips[target.chip].source);
    } else if (target.kind == Kind::Wire) {
        chooseNode(
            scene->hierarchy->units[scene->hierarchy->edges[scene->wires[target.index].edges.front()].from].node);
    } else if (target.kind == Kind::Pill) {
        const Pill& pill = scene->pills[target.index];
        const std::uint32_t conversion = pill.conversion;
        emit canvas.conversionSelected(conversion, Use(pill.use));
        selectedConversion = conversion;  // after the listeners, which may have selected its reader
        canvas.update();
    } else if (target.kind == Kind::FrameTitle) {
        clickActed = true;
        toggleGroup(scene->frames[target.index].group, false);
    } else if (const Card& card = scene->cards[target.index]; card.isStub()) {
        clickActed = true;
        const UnitEdge& edge = scene->hierarchy->edges[card.edges[stubClicks++ % card.edges.size()]];
        const Unit other = scene->hierarchy->units[card.kind == CardKind::StubIn ? edge.from : edge.to];
        chooseNode(other.node);
        revealUnit(other);
    } else if (card.kind == CardKind::Output) {
        chooseNode(scene->nodeOf(card));
    } else {
        clickActed = card.kind == CardKind::Fold &&
                     Rect{card.rect.x, card.rect.y, kChevronSize, kChevronSize}.contains(toScene(inWidget));
        if (clickActed) {
            toggleGroup(card.group, true);
        } else {
            choose(target.index);
        }
    }
}

void GraphCanvas::State::foldAroundFocus() {
    const std::uint32_t card = focusCard().value_or(anchorCard());
    const std::uint32_t group = scene->groupAround(scene->cards[card]);
    if (group == 0) return;
    focusedUnit = scene->cards[card].unit;
    toggleGroup(group, false);
}

bool GraphCanvas::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const Pointed pointed = m_state->pointedAt(toPoint(help->pos()));
        QToolTip::showText(help->globalPos(),
                           pointed.kind == Kind::Nothing ? QString() : asToolTip(describe(*scene(), pointed)), this);
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture) {
            m_state->zoomAbout(toPoint(gesture->position()), zoom() * (1 + gesture->value()));
            return true;
        }
    }
    if (event->type() == QEvent::PaletteChange) m_state->restyle(true);
    if (event->type() == QEvent::Leave) m_state->hover({});
    return QWidget::event(event);
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
    State& state = *m_state;
    if (!state.hasCards() || event->button() == Qt::RightButton) return;
    if (event->button() != Qt::LeftButton && event->button() != Qt::MiddleButton) {
        event->ignore();  // back and forward are the window's
        return;
    }
    state.pressedAt = state.pointer = toPoint(event->position());
    state.drag = event->button() == Qt::LeftButton ? State::Drag::Click : State::Drag::Pan;
    state.connectFrom = state.outputAt(state.pointer).value_or(Value{});
    if (state.minimap.rect().width > 0 && state.minimap.rect().contains(state.pointer)) {
        state.drag = State::Drag::Minimap;
        state.centreOn(state.minimap.toScene(state.pointer), state.zoom);
    }
}

void GraphCanvas::mouseMoveEvent(QMouseEvent* event) {
    State& state = *m_state;
    const Point now = toPoint(event->position());
    if (state.drag == State::Drag::Click) {
        const Point moved = now - state.pressedAt;
        if (std::abs(moved.x) + std::abs(moved.y) < QApplication::startDragDistance()) return;
        state.drag = state.connectFrom.present() && state.scene->rectOf(state.connectFrom.node) ? State::Drag::Connect
                                                                                                : State::Drag::Pan;
    }
    const Point step = now - std::exchange(state.pointer, now);
    if (state.drag == State::Drag::Pan) {
        setCursor(Qt::ClosedHandCursor);
        state.setView(state.zoom, state.shift + step);
    } else if (state.drag == State::Drag::Minimap) {
        state.centreOn(state.minimap.toScene(now), state.zoom);
    } else if (state.drag == State::Drag::Connect) {
        update();
    } else if (state.outputAt(now)) {
        state.hover(state.pointedAt(now - Point{0, kPortReach * state.zoom}));
        setCursor(Qt::CrossCursor);
    } else {
        state.hover(state.pointedAt(now));
        setCursor(state.pointed.kind != Kind::Nothing || state.isOverlay(now) ? Qt::PointingHandCursor
                                                                              : Qt::ArrowCursor);
    }
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
    State& state = *m_state;
    const State::Drag drag = std::exchange(state.drag, State::Drag::None);
    state.pointer = toPoint(event->position());
    if (drag == State::Drag::Pan) unsetCursor();
    if (!state.hasCards()) return;
    if (drag == State::Drag::Click) state.click(state.pressedAt);
    if (drag != State::Drag::Connect) return;
    update();
    if (const std::optional<Use> target = state.dropTarget()) emit connectRequested(state.connectFrom, *target);
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
    State& state = *m_state;
    const Pointed target = state.pointedAt(toPoint(event->position()));
    if (event->button() != Qt::LeftButton || std::exchange(state.clickActed, false)) return;
    if (target.kind == Kind::Chip) emit nodeActivated(scene()->cards[target.index].chips[target.chip].source);
    if (target.kind != Kind::Card) return;
    const Card& card = scene()->cards[target.index];
    if (card.kind == CardKind::Fold) {
        state.focusedUnit = kNoIndex;
        state.toggleGroup(card.group, true);
    } else if (state.zoom < kReadingZoom) {
        state.showUnit(card.unit);
    } else if (!card.isStub()) {
        emit nodeActivated(scene()->nodeOf(card));
    }
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
    const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
    const bool zooming = event->modifiers().testFlag(Qt::ControlModifier);
    if (!zooming && event->phase() != Qt::NoScrollPhase) {  // two fingers on a touchpad
        m_state->setView(zoom(), m_state->shift + toPoint(event->pixelDelta()));
    } else if (event->modifiers().testFlag(Qt::ShiftModifier) || notches.y() == 0) {
        m_state->setView(zoom(), m_state->shift + toPoint(notches) * kKeyPan);
    } else {
        m_state->zoomAbout(toPoint(event->position()), zoom() * std::pow(kZoomPerNotch, notches.y()));
    }
}

void GraphCanvas::keyPressEvent(QKeyEvent* event) {
    State& state = *m_state;
    const int key = event->key();
    const std::optional<Direction> direction = directionOf(key);
    const std::optional<std::uint32_t> focus = state.focusCard();
    if (!state.hasCards() || (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier))) {
        event->ignore();
        return;
    }
    if (direction && event->modifiers().testFlag(Qt::ShiftModifier)) {
        state.setView(zoom(), state.shift + panFor(*direction));
    } else if (direction || key == Qt::Key_Home || key == Qt::Key_End) {
        std::uint32_t card = scene()->cardOf(key == Qt::Key_Home ? 0 : kNoIndex);
        if (direction) card = focus ? stepFrom(*scene(), *focus, *direction) : state.anchorCard();
        state.keepOnScreen(scene()->cards[card].rect);
        if (card != focus) state.choose(card);
    } else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
        state.setView(zoom(), state.shift + Point{0, std::round(height() * (key == Qt::Key_PageUp ? 0.8 : -0.8))});
    } else if ((key == Qt::Key_Return || key == Qt::Key_Enter) && focus &&
               scene()->cards[*focus].kind == CardKind::Fold) {
        if (state.focusedUnit == scene()->hierarchy->unitOf(selected())) state.focusedUnit = kNoIndex;
        state.toggleGroup(scene()->cards[*focus].group, true);
    } else if (key == Qt::Key_Backspace) {
        state.foldAroundFocus();
    } else if (key == Qt::Key_Escape && state.drag == State::Drag::Connect) {
        state.drag = State::Drag::None;
        update();
    } else {
        event->ignore();
    }
}

void GraphCanvas::contextMenuEvent(QContextMenuEvent* event) {
    Pointed target = m_state->pointedAt(toPoint(event->pos()));
    QPoint position = event->globalPos();
    if (const std::optional<std::uint32_t> focus = m_state->focusCard();
        focus && event->reason() == QContextMenuEvent::Keyboard) {
        target = {Kind::Card, *focus};
        position = mapToGlobal(toWidget(scene()->cards[*focus].rect).center().toPoint());
    }
    NodeId node = target.kind == Kind::Card ? scene()->nodeOf(scene()->cards[target.index]) : NodeId::None;
    if (target.kind == Kind::Chip) node = scene()->cards[target.index].chips[target.chip].source;
    if (node != NodeId::None) {
        emit nodeMenuRequested(node, position);
    } else if (const std::optional<Use> use = scene() ? useOf(*scene(), target) : std::nullopt) {
        emit edgeMenuRequested(*use, position);
    } else {
        emit backgroundMenuRequested(position);
    }
}

}  // namespace kernelscope
