#include "app/gui/editor/json_panel.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTextBlock>

#include "app/gui/widgets/labels.h"
#include "app/gui/widgets/painting.h"
#include "app/gui/workspace/workspace.h"
#include "engine/catalog.h"

namespace kernelscope {
namespace {

constexpr int kPauseMilliseconds = 400;
// Past these, Qt's text editor stalls the window.
constexpr std::size_t kLongestText = 1'000'000, kMostNodes = 5000;

std::optional<QString> editableText(const Document& document) {
    if (document.graph.idLimit() > kMostNodes) return std::nullopt;
    const std::string text = graphFileText(document);
    return text.size() > kLongestText ? std::nullopt : std::optional(toQString(text).replace("\r\n", "\n"));
}

Document readEdited(const Document& old, std::string text, Progress& progress) {
    Input input = Input::fromBytes("the text", std::move(text));
    input.path = old.path;
    Document document = readDocument(input, progress);
    if (!isGraphFile(document)) throw Error({.cause = "this is no graph file"});
    document.format = old.format;
    document.profile = old.profile;
    document.companions = old.companions;
    document.alternatives = old.alternatives;
    // A target that cannot be used is an error of the text too.
    analyse(std::make_shared<const Document>(document), progress);
    document.sessionRequest = old.sessionRequest;
    return document;
}

}  // namespace

JsonPanel::JsonPanel(Workspace& workspace)
    : LazyPanel(workspace),
      m_editor(new QPlainTextEdit),
      m_error(new MarkedLabel),
      m_writeJob(workspace.activity()),
      m_readJob(workspace.activity(), Job::Stake::UsersWork) {
    m_editor->setAccessibleName("The graph file's text");
    m_editor->setFont(monoFont());
    m_editor->setObjectName("JSON text");
    m_editor->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_editor->setTabChangesFocus(true);
    m_error->setObjectName("JSON error");
    m_error->setContentsMargins(0, 0, 4, 4);
    QBoxLayout* column = newColumn(this);
    column->addWidget(m_editor, 1);
    column->addWidget(m_error);
    m_error->hide();
    m_pause.setSingleShot(true);
    connect(&m_pause, &QTimer::timeout, this, &JsonPanel::readText);
    connect(m_editor, &QPlainTextEdit::textChanged, this, [this] {
        if (m_replacing) return;
        m_unread = true;
        m_readJob.cancel();
        m_pause.start(kPauseMilliseconds);
    });
    connect(&workspace.focus(), &NodeFocus::changed, this, &JsonPanel::findSelectedNode);
    connect(&workspace, &Workspace::typingWanted, this, [this](QStringList& refusals) {
        if (m_unread && !m_readJob.running()) readText();
        if (!m_error->text().isEmpty()) refusals << "The graph's text: " + m_error->text();
    });
    connect(&workspace, &Workspace::typingDropped, this, [this] {
        if (m_error->text().isEmpty()) return;
        showError(std::nullopt);
        m_shown.reset();
        invalidate();
    });
    connect(&workspace, &Workspace::opened, this, [this] {
        showError(std::nullopt);
        m_pause.stop();
        m_readJob.cancel();
        m_editor->setReadOnly(true);  // until it holds the new graph
    });
}

void JsonPanel::refresh() {
    const auto document = m_workspace.document();
    if (m_shown.lock() == document) return;
    m_writeJob.start([document](Progress&) { return editableText(*document); },
                     [this, document](const std::optional<QString>& text) {
                         m_shown = document;
                         showText(text);
                     });
}

void JsonPanel::showText(const std::optional<QString>& text) {
    const QScopedValueRollback replacing(m_replacing, true);
    m_pause.stop();
    m_readJob.cancel();
    showError(std::nullopt);
    const bool isNew = m_editor->isReadOnly() || m_editor->document()->isEmpty();
    m_editor->setReadOnly(!text);
    m_editor->setPlaceholderText(text ? ""
                                      : "This graph is too large to edit as text here. Save it and use a text editor: "
                                        "the window offers to reload the file when it changes.");
    if (!text || isNew) {
        m_editor->setPlainText(text.value_or(QString()));
        return findSelectedNode();
    }
    // Only what differs is replaced, so that the cursor and the scroll position stay.
    const QString old = m_editor->toPlainText();
    const qsizetype start = std::ranges::mismatch(old, *text).in1 - old.begin();
    const qsizetype kept =
        std::mismatch(old.rbegin(), old.rend() - start, text->rbegin(), text->rend() - start).first - old.rbegin();
    QTextCursor cursor(m_editor->document());
    cursor.setPosition(static_cast<int>(start));
    cursor.setPosition(static_cast<int>(old.size() - kept), QTextCursor::KeepAnchor);
    cursor.insertText(text->mid(start, text->size() - kept - start));
}

void JsonPanel::readText() {
    m_pause.stop();
    const auto old = m_workspace.document();
    if (old != m_shown.lock()) return;  // an edit from elsewhere came first
    m_readJob.start([old, text = m_editor->toPlainText().toStdString()](
                        Progress& progress) { return readEdited(*old, text, progress); },
                    [this, old](Document document) {
                        if (m_workspace.document() != old) return;
                        // Reading gives the nodes new ids.
                        const NodeId selected = m_workspace.writtenSelection();
                        const NodeId same = old->graph.contains(selected)
                                                ? document.graph.find(old->graph[selected].name)
                                                : NodeId::None;
                        showError(std::nullopt);
                        m_workspace.change("Edit the text", std::move(document));
                        m_shown = m_workspace.document();
                        m_workspace.selectWhenAnalysed(same, NodeFocus::Move::Stay);
                    },
                    [this](const Diagnostic& diagnostic) { showError(diagnostic); });
}

/// Ends a reading of the text, with or without an error.
void JsonPanel::showError(const std::optional<Diagnostic>& error) {
    m_unread = false;
    QList<QTextEdit::ExtraSelection> marks;
    QString text;
    if (error) {
        text = lineOf(error->cause) + ". " + lineOf(error->hint);
        text = (error->line > 0 ? QString("Not applied. Line %1, column %2: ").arg(error->line).arg(error->column)
                                : QString("Not applied: ")) +
               text.trimmed();
    }
    if (error && error->line > 0) {
        QTextEdit::ExtraSelection line{QTextCursor(m_editor->document()->findBlockByNumber(error->line - 1)), {}};
        line.format.setBackground(toQColor(paletteFor(palette()).tone(Status::Unmatched).fill));
        line.format.setProperty(QTextFormat::FullWidthSelection, true);
        marks << line;
    }
    m_editor->setExtraSelections(marks);
    m_error->say(Mark::NoKernel, text);
}

void JsonPanel::findSelectedNode() {
    const NodeId node = m_workspace.writtenSelection();
    if (!isVisible() || m_editor->hasFocus() || node == NodeId::None) return;
    const QString name = toQString(Json(m_workspace.written()->graph[node].name).dump()),
                  text = m_editor->toPlainText();
    qsizetype at = text.indexOf("\"name\": " + name, text.indexOf("\"sources\"") + 1);
    if (at < 0) at = text.indexOf(name);
    if (at < 0) return;
    QTextCursor cursor(m_editor->document()->findBlock(static_cast<int>(at)));
    cursor.movePosition(QTextCursor::EndOfBlock);
    cursor.movePosition(QTextCursor::StartOfBlock, QTextCursor::KeepAnchor);
    m_editor->setTextCursor(cursor);
    m_editor->centerCursor();
}

}  // namespace kernelscope
