#include "app/gui/shell/tool_bar.h"

#include <QEvent>
#include <QPainter>
#include <QSvgRenderer>
#include <QToolButton>

#include "app/gui/commands/commands.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/reports/verdict.h"

namespace kernelscope {
namespace {

constexpr int kIconSide = 16;
constexpr int kLongestTarget = 44;  // lines of text

struct Tool {
    const char *command, *name;
    const char* path;  ///< SVG's, on a grid of 16
};
constexpr std::array<Tool, 6> kTools{{
    {"Open…", "Open", "M1.5 13.5v-11h4.5l1.5 2h5.5v2.5M1.5 13.5l2.5-6.5h11l-2.5 6.5z"},
    {"Paste a Log", "Paste a log", "M5.5 2.5h-2.5v12h10v-12h-2.5M5.5 1.5h5v2.5h-5zM5.5 7.5h5M5.5 10.5h5"},
    {"Save", "Save", "M2 2h9.5l2.5 2.5v9.5h-12zM5 2v3.5h5v-3.5M4.5 14v-5h7v5"},
    {"Export a Report", "Export a report", "M3 1.5h6.5l3.5 3.5v9.5h-10zM8 6v6M5.5 9.5l2.5 2.5l2.5-2.5"},
    {"Undo", "Undo", "M5.5 2.5l-3.5 3.5l3.5 3.5M2 6h8a3.75 3.75 0 0 1 0 7.5h-4"},
    {"Redo", "Redo", "M10.5 2.5l3.5 3.5l-3.5 3.5M14 6h-8a3.75 3.75 0 0 0 0 7.5h4"},
}};

QPixmap pictureOf(const char* path, const QColor& ink) {
    constexpr int kSharpness = 4;
    const QString svg =
        QString(
            R"(<svg viewBox="0 0 16 16"><path d="%1" fill="none" stroke="%2" stroke-width="1.2" stroke-linejoin="round"/></svg>)")
            .arg(path, ink.name());
    QPixmap picture(kIconSide * kSharpness, kIconSide * kSharpness);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    QSvgRenderer(svg.toUtf8()).render(&painter);
    return picture;
}

}  // namespace

ToolBar::ToolBar(Workspace& workspace, Commands& commands) : QToolBar("Tools"), m_target(new QToolButton) {
    setObjectName("Tools");
    setMovable(false);
    setIconSize({kIconSide, kIconSide});
    for (const Tool& tool : kTools) {
        QAction& action = commands.named(tool.command);
        QToolButton* button = m_buttons.emplace_back(new QToolButton);
        button->setAutoRaise(true);

        button->setAccessibleName(tool.name);
        button->setToolTip(QString("%1  %2").arg(tool.name, action.shortcut().toString(QKeySequence::NativeText)));
        button->setEnabled(action.isEnabled());
        connect(&action, &QAction::enabledChanged, button, &QWidget::setEnabled);
        connect(button, &QToolButton::clicked, &action, &QAction::trigger);
        addWidget(button);
    }
    addSeparator();
    m_target->setCheckable(true);
    addWidget(labelled("Target", m_target));
    drawIcons();
    connect(m_target, &QToolButton::toggled, this, &ToolBar::targetToggled);
    commands.add(commands.whatIf, "Change the &Target", {{"Ctrl+G"}}, Needs::Graph, [this] { m_target->click(); });
    connect(&workspace, &Workspace::analysed, this, [this, &workspace] {
        if (!workspace.written()) return;
        const QString text = lineOf(targetTextOf(*workspace.written()));
        m_target->setText(
            withoutMnemonic(fontMetrics().elidedText(text, Qt::ElideRight, kLongestTarget * fontMetrics().height())) +
            "  ▾");
        m_target->setToolTip(
            plainTip(text + "\nClick for the framework, its release, the device and the runtime  Ctrl+G"));
    });
}

void ToolBar::drawIcons() {
    for (std::size_t index = 0; index < m_buttons.size(); ++index) {
        QIcon icon(pictureOf(kTools[index].path, palette().color(QPalette::Active, QPalette::ButtonText)));
        icon.addPixmap(pictureOf(kTools[index].path, palette().color(QPalette::Disabled, QPalette::ButtonText)),
                       QIcon::Disabled);
        m_buttons[index]->setIcon(icon);
    }
}

void ToolBar::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) drawIcons();
    QToolBar::changeEvent(event);
}

}  // namespace kernelscope
