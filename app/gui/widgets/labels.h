#pragma once

#include <QLabel>
#include <functional>
#include <optional>
#include <string_view>

#include "app/gui/base/text.h"
#include "engine/drawing/palette.h"

class QBoxLayout;
class QToolButton;

namespace kernelscope {

QFont monoFont();
/// Labels put unseen breaks into long words. Copied with them, a name would match nothing.
void keepBreaksOutOfClipboard(QObject& owner);

/// Plain text that wraps and can be selected. It takes no room while it is empty.
class TextLabel : public QLabel {
    Q_OBJECT
public:
    enum class Style : std::uint8_t { Plain, Muted, Strong, Heading, Mono };
    explicit TextLabel(Style style = Style::Plain, const QString& text = {});
    void say(const QString& text);

protected:
    /// Its tooltip explains the terms that it uses.
    bool event(QEvent* event) override;
};

/// One line, cut in the middle where it does not fit; the tooltip has all of it.
class ElidedLabel : public QLabel {
    Q_OBJECT
public:
    ElidedLabel();
    void say(const QString& text);
    QSize minimumSizeHint() const override { return {0, QLabel::minimumSizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// A drawn mark, then wrapping text. It takes no room while the text is empty.
class MarkedLabel : public QWidget {
    Q_OBJECT
public:
    explicit MarkedLabel(TextLabel::Style style = TextLabel::Style::Plain);
    void say(std::optional<Mark> mark, const QString& text);
    QString text() const { return m_label->text(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    TextLabel* m_label;
    std::optional<Mark> m_mark;
};

/// Layouts on the 4 px grid.
QBoxLayout* newRow(QWidget* owner = nullptr, int margin = 0);
QBoxLayout* newColumn(QWidget* owner = nullptr, int margin = 0);
/// Rows that wrap, as words do.
QLayout* newFlow(QWidget* owner = nullptr);
/// A control of a tool bar, after its name.
QWidget* labelled(const QString& text, QWidget* control);
QToolButton* addButton(QLayout& layout, const QString& text, std::function<void()> action);
/// Hides the layout's widgets at once and deletes them later, since one may be handling a click.
void emptyLayout(QLayout& layout);

}  // namespace kernelscope
