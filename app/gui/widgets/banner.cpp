#include "app/gui/widgets/banner.h"

#include <QAccessible>
#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>

#include "app/gui/widgets/labels.h"
#include "app/gui/widgets/painting.h"

namespace kernelscope {

Banner::Banner(const QString& name)
    : m_message(new MarkedLabel),
      m_excerpt(new TextLabel(TextLabel::Style::Mono)),
      m_hint(new TextLabel),
      m_buttons(newRow()) {
    setObjectName(name);
    setAccessibleName(name);
    QBoxLayout* words = newColumn();
    words->addStretch();
    for (QWidget* widget : std::initializer_list<QWidget*>{m_message, m_excerpt, m_hint}) words->addWidget(widget);
    words->addStretch();
    for (TextLabel* label : {m_excerpt, m_hint}) label->setContentsMargins(fontMetrics().height() + 4, 0, 0, 0);
    QBoxLayout* row = newRow(this);
    row->setContentsMargins(8, 4, 8, 4);
    row->addLayout(words, 1);
    row->addLayout(m_buttons);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    hide();
}

void Banner::offer(Status tone, std::optional<Mark> mark, const QString& text,
                   const std::vector<BannerChoice>& choices) {
    m_tone = tone;
    m_message->say(mark, text);
    m_excerpt->say({});
    m_hint->say({});
    emptyLayout(*m_buttons);
    for (const BannerChoice& choice : choices) {
        auto* button = new QPushButton(choice.label);
        connect(button, &QPushButton::clicked, this, [this, action = choice.action] {
            hide();
            if (action) action();
        });
        m_buttons->addWidget(button);
    }
    setAccessibleDescription(text);
    show();
    update();
    QAccessibleEvent alert(this, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

void Banner::report(const Diagnostic& diagnostic) { tell(Status::Unmatched, Mark::NoKernel, diagnostic); }

void Banner::warn(const Diagnostic& diagnostic) { tell(Status::Reduced, Mark::Warning, diagnostic); }

void Banner::tell(Status tone, Mark mark, const Diagnostic& diagnostic) {
    Diagnostic headline = diagnostic;
    headline.excerpt.clear();
    headline.hint.clear();
    headline.code.clear();
    offer(tone, mark, toQString(toText(headline)).trimmed(), {{"Dismiss", {}}});
    m_excerpt->say(lineOf(diagnostic.excerpt).trimmed());
    QStringList lines{toQString(diagnostic.hint)};
    for (const std::string& line : diagnostic.code) lines << lineOf(line);
    m_hint->say(lines.join('\n'));
}

QString Banner::text() const {
    return QStringList{m_message->text(), m_excerpt->text(), m_hint->text()}.join('\n').trimmed();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
    const Tone& tone = paletteFor(palette()).tone(m_tone);
    QPainter painter(this);
    painter.fillRect(rect(), toQColor(tone.fill));
    painter.fillRect(0, 0, 3, height(), toQColor(tone.ink));
}

}  // namespace kernelscope
