#include "app/gui/canvas/canvas_accessibility.h"

#include <QAccessibleWidget>
#include <QPointer>
#include <QWindow>

#include "app/gui/base/text.h"
#include "app/gui/canvas/graph_canvas.h"
#include "engine/drawing/pointing.h"

namespace kernelscope {
namespace {

/// It names a place in whatever scene is shown, and is invalid while there is no such card.
class CardItem final : public QAccessibleInterface, public QAccessibleActionInterface {
public:
    CardItem(GraphCanvas& canvas, std::uint32_t index) : m_canvas(&canvas), m_index(index) {}
    std::uint32_t index() const { return m_index; }

    bool isValid() const override { return m_canvas && m_canvas->scene() && m_index < m_canvas->scene()->cards.size(); }
    QObject* object() const override { return nullptr; }
    QWindow* window() const override { return m_canvas ? m_canvas->window()->windowHandle() : nullptr; }
    QAccessibleInterface* parent() const override { return QAccessible::queryAccessibleInterface(m_canvas); }
    QAccessibleInterface* child(int /*index*/) const override { return nullptr; }
    QAccessibleInterface* childAt(int /*x*/, int /*y*/) const override { return nullptr; }
    int childCount() const override { return 0; }
    int indexOfChild(const QAccessibleInterface* /*child*/) const override { return -1; }
    QAccessible::Role role() const override { return QAccessible::ListItem; }
    void setText(QAccessible::Text /*kind*/, const QString& /*text*/) override {}

    QString text(QAccessible::Text kind) const override {
        if (!isValid() || (kind != QAccessible::Name && kind != QAccessible::Description)) return {};
        const QString words = toQString(describe(*m_canvas->scene(), {Pointed::Kind::Card, m_index}));
        return kind == QAccessible::Name ? words.section('\n', 0, 0) : words.section('\n', 1);
    }

    QRect rect() const override {
        if (!isValid()) return {};
        return m_canvas->toWidget(m_canvas->scene()->cards[m_index].rect)
            .toAlignedRect()
            .translated(m_canvas->mapToGlobal(QPoint()));
    }

    QAccessible::State state() const override {
        QAccessible::State result;
        result.invalid = !isValid();
        if (result.invalid) return result;
        result.focusable = result.selectable = true;
        result.selected = m_canvas->focusCard() == m_index;
        result.focused = result.selected && m_canvas->hasFocus();
        result.expandable = result.collapsed = m_canvas->scene()->cards[m_index].kind == CardKind::Fold;
        result.offscreen = !rect().intersects(parent()->rect());
        return result;
    }

    void* interface_cast(QAccessible::InterfaceType type) override {
        return type == QAccessible::ActionInterface ? static_cast<QAccessibleActionInterface*>(this) : nullptr;
    }
    QStringList actionNames() const override { return {pressAction()}; }
    QStringList keyBindingsForAction(const QString& /*name*/) const override { return {}; }
    void doAction(const QString& /*name*/) override {
        if (isValid()) m_canvas->chooseCard(m_index);
    }

private:
    QPointer<GraphCanvas> m_canvas;
    std::uint32_t m_index;
};

/// The cards come first, and then the canvas's own buttons.
class CanvasItem final : public QAccessibleWidget {
public:
    explicit CanvasItem(GraphCanvas& canvas) : QAccessibleWidget(&canvas, QAccessible::List), m_canvas(canvas) {}
    ~CanvasItem() override {
        for (const QAccessible::Id id : std::as_const(m_items)) QAccessible::deleteAccessibleInterface(id);
    }

    int childCount() const override { return cardCount() + QAccessibleWidget::childCount(); }

    QAccessibleInterface* child(int index) const override {
        if (index < 0) return nullptr;
        if (index >= cardCount()) return QAccessibleWidget::child(index - cardCount());
        if (!m_items.contains(index))
            m_items[index] = QAccessible::registerAccessibleInterface(new CardItem(m_canvas, index));
        return QAccessible::accessibleInterface(m_items[index]);
    }

    int indexOfChild(const QAccessibleInterface* child) const override {
        if (const auto* card = dynamic_cast<const CardItem*>(child)) return static_cast<int>(card->index());
        const int index = QAccessibleWidget::indexOfChild(child);
        return index < 0 ? index : cardCount() + index;
    }

    QAccessibleInterface* focusChild() const override {
        const auto card = m_canvas.focusCard();
        return card && m_canvas.hasFocus() ? child(static_cast<int>(*card)) : QAccessibleWidget::focusChild();
    }

private:
    int cardCount() const { return m_canvas.scene() ? static_cast<int>(m_canvas.scene()->cards.size()) : 0; }

    GraphCanvas& m_canvas;
    mutable QHash<int, QAccessible::Id> m_items;
};

QAccessibleInterface* itemFor(const QString& /*className*/, QObject* object) {
    auto* canvas = qobject_cast<GraphCanvas*>(object);
    return canvas ? new CanvasItem(*canvas) : nullptr;
}

}  // namespace

void makeCanvasesAccessible() { QAccessible::installFactory(itemFor); }

void announceFocus(GraphCanvas& canvas, std::uint32_t card) {
    if (!QAccessible::isActive() || !canvas.hasFocus()) return;
    QAccessibleEvent event(&canvas, QAccessible::Focus);
    event.setChild(static_cast<int>(card));
    QAccessible::updateAccessibility(&event);
}

}  // namespace kernelscope
