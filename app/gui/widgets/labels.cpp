#include "app/gui/widgets/labels.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QFontDatabase>
#include <QHelpEvent>
#include <QPainter>
#include <QToolButton>
#include <QToolTip>

#include "app/gui/widgets/painting.h"
#include "app/gui/widgets/terms.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

constexpr int kGrid = 4;
constexpr int kLongestText = 4000;
constexpr int kLongestWord = 44;
constexpr QChar kBreak(0x200B);  // a space of no width

// A label wraps only between words, so a long scoped name gets places to break.
QString breakable(const QString& text) {
    QString result;
    int run = 0;
    for (const QChar character : text.left(kLongestText)) {
        run = character.isSpace() || character == '/' ? 0 : run + 1;
        if (run > kLongestWord && !character.isLowSurrogate()) {
            result += kBreak;
            run = 0;
        }
        result += character;
    }
    return text.size() > kLongestText ? result + "…" : result;
}

class FlowLayout : public QLayout {
public:
    explicit FlowLayout(QWidget* owner) : QLayout(owner) { setContentsMargins(0, 0, 0, 0); }
    ~FlowLayout() override { qDeleteAll(m_items); }

    void addItem(QLayoutItem* item) override { m_items.append(item); }
    int count() const override { return static_cast<int>(m_items.size()); }
    QLayoutItem* itemAt(int index) const override { return m_items.value(index); }
    QLayoutItem* takeAt(int index) override { return index < count() ? m_items.takeAt(index) : nullptr; }
    Qt::Orientations expandingDirections() const override { return {}; }
    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override { return arrange({0, 0, width, 0}, false); }
    QSize sizeHint() const override { return {0, m_items.isEmpty() ? 0 : m_items.first()->sizeHint().height()}; }
    void setGeometry(const QRect& area) override {
        QLayout::setGeometry(area);
        arrange(area, true);
    }

private:
    int arrange(const QRect& area, bool place) const {
        int x = 0, y = 0, lineHeight = 0;
        for (QLayoutItem* item : m_items) {
            if (item->isEmpty()) continue;
            const QSize size = item->sizeHint();
            if (x > 0 && x + size.width() > area.width()) {
                x = 0;
                y += std::exchange(lineHeight, 0);
            }
            if (place) item->setGeometry({area.topLeft() + QPoint(x, y), size});
            x += size.width() + kGrid;
            lineHeight = std::max(lineHeight, size.height());
        }
        return y + lineHeight;
    }

    QList<QLayoutItem*> m_items;
};

QBoxLayout* newBox(QBoxLayout::Direction direction, QWidget* owner, int margin) {
    auto* box = new QBoxLayout(direction, owner);
    box->setContentsMargins(margin, margin, margin, margin);
    box->setSpacing(kGrid);
    return box;
}

}  // namespace

void keepBreaksOutOfClipboard(QObject& owner) {
    QClipboard* clipboard = QApplication::clipboard();
    const auto clean = [clipboard](QClipboard::Mode mode) {
        const bool isOurs = mode == QClipboard::Selection ? clipboard->ownsSelection() : clipboard->ownsClipboard();
        if (QString text = isOurs ? clipboard->text(mode) : QString(); text.contains(kBreak))
            clipboard->setText(text.remove(kBreak), mode);
    };
    QObject::connect(clipboard, &QClipboard::changed, &owner, clean, Qt::QueuedConnection);
}

QFont monoFont() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setStyleHint(QFont::Monospace);
    if (QFont().pointSizeF() > 0) font.setPointSizeF(QFont().pointSizeF() * 0.94);
    return font;
}

TextLabel::TextLabel(Style style, const QString& text) {
    setTextFormat(Qt::PlainText);
    setWordWrap(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    setAlignment(Qt::AlignLeft | Qt::AlignTop);
    setMinimumWidth(1);
    QFont face = style == Style::Mono ? monoFont() : font();
    face.setBold(style == Style::Strong || style == Style::Heading);
    setFont(face);
    if (style == Style::Muted || style == Style::Heading) setForegroundRole(QPalette::PlaceholderText);
    if (style == Style::Heading) setContentsMargins(0, kGrid, 0, 0);
    setText(text);
}

void TextLabel::say(const QString& text) {
    setText(breakable(text));
    if (parentWidget()) setVisible(!text.isEmpty());
}

bool TextLabel::event(QEvent* event) {
    const QString terms = event->type() == QEvent::ToolTip && toolTip().isEmpty() ? termsExplained(text()) : QString();
    if (terms.isEmpty()) return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainTip(terms), this);
    return true;
}

ElidedLabel::ElidedLabel() { setTextFormat(Qt::PlainText); }

void ElidedLabel::say(const QString& text) {
    setText(text);
    setToolTip(plainTip(text));
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QRect area = contentsRect();
    painter.drawText(area, static_cast<int>(alignment()),
                     fontMetrics().elidedText(text(), Qt::ElideMiddle, area.width() + 1));
}

MarkedLabel::MarkedLabel(TextLabel::Style style) : m_label(new TextLabel(style)) { newRow(this)->addWidget(m_label); }

void MarkedLabel::say(std::optional<Mark> mark, const QString& text) {
    m_mark = mark;
    layout()->setContentsMargins(mark ? fontMetrics().height() + kGrid : 0, 0, 0, 0);
    m_label->say(text);
    if (parentWidget()) setVisible(!text.isEmpty());
    update();
}

void MarkedLabel::paintEvent(QPaintEvent* /*event*/) {
    if (!m_mark) return;
    QPainter painter(this);
    const double side = fontMetrics().height() - 2;
    paintMark(painter, *m_mark, QRectF(0, 1, side, side), inkOf(*m_mark, paletteFor(palette())));
}

QBoxLayout* newRow(QWidget* owner, int margin) { return newBox(QBoxLayout::LeftToRight, owner, margin); }
QBoxLayout* newColumn(QWidget* owner, int margin) { return newBox(QBoxLayout::TopToBottom, owner, margin); }
QLayout* newFlow(QWidget* owner) { return new FlowLayout(owner); }

QWidget* labelled(const QString& text, QWidget* control) {
    auto* pair = new QWidget;
    QBoxLayout* row = newRow(pair);
    row->setContentsMargins(4, 0, 4, 0);
    if (!qobject_cast<QCheckBox*>(control)) row->addWidget(new QLabel(text));
    row->addWidget(control);
    control->setObjectName(text);
    control->setAccessibleName(text);
    control->setFocusPolicy(Qt::TabFocus);
    return pair;
}

QToolButton* addButton(QLayout& layout, const QString& text, std::function<void()> action) {
    auto* button = new QToolButton;
    button->setText(text);
    QObject::connect(button, &QToolButton::clicked, button, std::move(action));
    layout.addWidget(button);
    return button;
}

void emptyLayout(QLayout& layout) {
    while (const std::unique_ptr<QLayoutItem> item{layout.takeAt(0)}) {
        if (QWidget* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        }
    }
}

}  // namespace kernelscope
