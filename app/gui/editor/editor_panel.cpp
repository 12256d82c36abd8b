#include "app/gui/editor/editor_panel.h"

#include <QAbstractItemView>
#include <QCompleter>
#include <QGridLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QScrollArea>
#include <QStringListModel>
#include <QToolButton>

#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/analysis/explanation.h"

namespace kernelscope {

class EditorPanel::Line : public QLineEdit {
public:
    explicit Line(NodeField shown) : field(std::move(shown)), cause(new MarkedLabel) {
        setObjectName(field.label);
        setAccessibleName(field.label);
        setPlaceholderText(field.placeholder);
        setMaxLength(std::numeric_limits<int>::max());
        setText(field.text);
        setCursorPosition(0);
        cause->setObjectName(field.label + " cause");
        if (!field.complete) return;
        auto* words = new QStringListModel(this);
        setCompleter(new QCompleter(words, this));
        completer()->setCompletionMode(QCompleter::UnfilteredPopupCompletion);
        connect(this, &QLineEdit::textEdited, this, [this, words](const QString& typed) {
            const QStringList found = field.complete(typed);
            words->setStringList(found.contains(typed) ? QStringList() : found);
        });
    }

    /// What the user is still typing, or got wrong, stays.
    void follow(NodeField now) {
        const bool untouched = !isModified() && cause->text().isEmpty();
        field = std::move(now);
        committed.reset();
        if (untouched && text() != field.text) setText(field.text);
    }

    void revert() {
        setText(field.text);
        cause->say(std::nullopt, {});
    }

    void refuse(const Diagnostic& diagnostic) {
        QString sentence = toQString(diagnostic.cause);
        sentence = sentence.left(1).toUpper() + sentence.mid(1);
        cause->say(Mark::NoKernel, (sentence + ". " + toQString(diagnostic.hint)).trimmed());
    }

    NodeField field;
    MarkedLabel* cause;
    std::optional<QString> committed;  ///< what was last sent, until the form shows its result

protected:
    bool event(QEvent* event) override {
        if (event->type() != QEvent::ShortcutOverride) return QLineEdit::event(event);
        const auto* key = static_cast<QKeyEvent*>(event);
        // With nothing typed, undo and redo are the document's.
        if (!isModified() && (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo))) return false;
        if (key->key() == Qt::Key_Escape && text() != field.text) {
            revert();
            event->accept();
            return true;
        }
        return QLineEdit::event(event);
    }
};

EditorPanel::EditorPanel(Workspace& workspace, const QList<QAction*>& commands)
    : LazyPanel(workspace), m_scroll(new QScrollArea) {
    m_scroll->setWidgetResizable(true);
    m_scroll->setFocusPolicy(Qt::NoFocus);
    auto* bar = new QWidget;
    QLayout* buttons = newFlow(bar);
    for (QAction* command : commands) {
        auto* button = new QToolButton;
        button->setDefaultAction(command);
        buttons->addWidget(button);
    }
    QBoxLayout* column = newColumn(this);
    column->addWidget(m_scroll, 1);
    column->addWidget(bar);
    connect(&workspace.focus(), &NodeFocus::changed, this, &LazyPanel::invalidate);
    connect(&workspace, &Workspace::opened, this, [this] { rebuild({}); });
    connect(&workspace, &Workspace::typingWanted, this, [this](QStringList& refusals) {
        for (Line* line : m_lines) {
            commit(*line);
            if (!line->cause->text().isEmpty()) refusals << line->field.label + ": " + line->cause->text();
        }
    });
    connect(&workspace, &Workspace::typingDropped, this, [this] {
        for (Line* line : m_lines) {
            if (!line->cause->text().isEmpty()) line->revert();
        }
    });
}

// A field that is destroyed with the focus reports that its editing finished.
EditorPanel::~EditorPanel() {
    for (Line* line : m_lines) line->disconnect(this);
}

void EditorPanel::focusFirstField() {
    if (m_lines.empty()) return;
    m_lines.front()->setFocus();
    m_lines.front()->selectAll();
}

void EditorPanel::refresh() {
    const NodeId node = m_workspace.writtenSelection();
    const std::vector<NodeId> many = m_workspace.focus().nodes().size() > 1 && !m_workspace.showsRunning()
                                         ? m_workspace.focus().nodes()
                                         : std::vector<NodeId>();
    const bool sameNode = node == m_node && many == m_many;
    if (!sameNode) {
        for (Line* line : m_lines) commit(*line);
    }
    std::vector<NodeField> fields =
        many.empty() ? fieldsOf(m_workspace.written(), node) : fieldsOf(m_workspace.written(), many);
    m_node = node;
    m_many = many;
    if (sameNode &&
        std::ranges::equal(fields, m_lines, {}, &NodeField::label, [](Line* line) { return line->field.label; })) {
        for (std::size_t index = 0; index < fields.size(); ++index) m_lines[index]->follow(std::move(fields[index]));
        return;
    }
    const auto focused = std::ranges::find_if(m_lines, &QWidget::hasFocus);
    const QString label = focused == m_lines.end() ? QString() : (*focused)->field.label;
    const QString typed = sameNode && !label.isEmpty() && (*focused)->isModified() ? (*focused)->text() : QString();
    rebuild(std::move(fields));
    const auto again = std::ranges::find(m_lines, label, [](Line* line) { return line->field.label; });
    if (again == m_lines.end()) return;
    (*again)->setFocus();
    if (typed.isEmpty()) return;
    (*again)->setText(typed);
    (*again)->setModified(true);
}

void EditorPanel::rebuild(std::vector<NodeField> fields) {
    for (Line* line : std::exchange(m_lines, {})) line->disconnect(this);
    if (QWidget* old = m_scroll->takeWidget()) old->deleteLater();
    auto* page = new QWidget;
    auto* grid = new QGridLayout(page);
    grid->setContentsMargins(8, 8, 8, 8);
    grid->setSpacing(4);
    int row = 0;
    if (m_node == NodeId::None)
        grid->addWidget(new TextLabel(TextLabel::Style::Muted,
                                      "Select a node to edit it, or add one with Ins. Drag from a card's output to "
                                      "another card to connect them."),
                        row++, 0, 1, 2);
    if (!m_many.empty())
        grid->addWidget(
            new TextLabel(TextLabel::Style::Muted,
                          groupedNumber(m_many.size()) + " nodes are selected. A change applies to them all."),
            row++, 0, 1, 2);
    for (NodeField& field : fields) {
        auto* label = new ElidedLabel;
        label->say(field.label);
        label->setFixedWidth(9 * fontMetrics().height());
        Line* line = m_lines.emplace_back(new Line(std::move(field)));
        grid->addWidget(label, row, 0);
        grid->addWidget(line, row++, 1);
        grid->addWidget(line->cause, row++, 1);
        line->cause->hide();
        connect(line, &QLineEdit::editingFinished, this, [this, line] { commit(*line); });
    }
    grid->setRowStretch(row, 1);
    m_scroll->setWidget(page);
}

void EditorPanel::commit(Line& line) {
    if (line.text() == line.field.text) line.cause->say(std::nullopt, {});
    // Choosing a completion does not count as a modification, so the text is compared too.
    if (line.text() == line.field.text || (!line.isModified() && line.text() == line.committed)) return;
    line.setModified(false);
    line.committed = line.text();
    line.cause->say(std::nullopt, {});
    FieldTexts form;
    for (const Line* other : m_lines) form[other->field.label] = other->text();
    const Graph& graph = m_workspace.written()->graph;
    const QString owner = !m_many.empty()          ? groupedNumber(m_many.size()) + " nodes"
                          : graph.contains(m_node) ? lineOf(shortName(graph[m_node].name))
                                                   : "the graph";
    try {
        m_workspace.apply({.title = QString("Change %1: %2").arg(owner, line.field.label.toLower().remove(" =")),
                           .edits = line.field.editAll ? line.field.editAll(line.text())
                                                       : std::vector{line.field.edit(line.text(), form)},
                           .refused = [this, field = QPointer<Line>(&line)](const Diagnostic& diagnostic) {
                               field && field->isVisible() ? field->refuse(diagnostic) : m_workspace.report(diagnostic);
                           }});
    } catch (const Error& error) {
        line.refuse(error.diagnostic());
    }
}

}  // namespace kernelscope
