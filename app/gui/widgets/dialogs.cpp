#include "app/gui/widgets/dialogs.h"

#include <QApplication>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QSettings>
#include <QShortcut>

#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/labels.h"

namespace kernelscope {
namespace {

constexpr auto kFolderKey = "lastFolder";

QFileDialog* newFileDialog(QWidget& parent, const QString& title, const QString& filters, PathChosen chosen) {
    auto* dialog = new QFileDialog(&parent, title, QSettings().value(kFolderKey).toString(), filters);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &QDialog::accepted, &parent, [dialog, chosen = std::move(chosen)] {
        const QString file = dialog->selectedFiles().value(0);
        QSettings().setValue(kFolderKey, QFileInfo(file).absolutePath());
        chosen(toPath(file));
    });
    return dialog;
}

QDialog* newDialog(QWidget& parent, const QString& title, const QString& help) {
    auto* dialog = new QDialog(&parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    QBoxLayout* column = newColumn(dialog, 8);
    if (!help.isEmpty()) column->addWidget(new TextLabel(TextLabel::Style::Plain, help));
    return dialog;
}

void openWithButtons(QDialog* dialog, const QString& verb, std::function<void()> attempt) {
    auto* cause = new MarkedLabel;
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText(verb);
    dialog->layout()->addWidget(cause);
    dialog->layout()->addWidget(buttons);
    cause->hide();
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [dialog, cause, attempt = std::move(attempt)] {
        try {
            attempt();
            dialog->accept();
        } catch (const Error& error) {
            cause->say(Mark::NoKernel, error.what());
        }
    });
    new QShortcut(QKeySequence("Ctrl+Return"), dialog, buttons, &QDialogButtonBox::accepted);
    dialog->open();
}

/// Up and Down move in the list while the typing goes on.
class PickerField : public QLineEdit {
public:
    explicit PickerField(DataTable& list) : m_list(list) {}

protected:
    void keyPressEvent(QKeyEvent* event) override {
        const int key = event->key();
        if (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
            QApplication::sendEvent(&m_list, event);
        } else {
            QLineEdit::keyPressEvent(event);
        }
    }

private:
    DataTable& m_list;
};

/// Those that hold every word: the very name first, then the names that start with it.
std::vector<std::size_t> matchingItems(const std::vector<PickerItem>& items, const QString& typed) {
    const QStringList words = typed.split(' ', Qt::SkipEmptyParts);
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < items.size(); ++index) {
        const auto holds = [&](const QString& word) { return items[index].name.contains(word, Qt::CaseInsensitive); };
        if (std::ranges::all_of(words, holds)) found.push_back(index);
    }
    std::ranges::stable_sort(found, {}, [&](std::size_t index) {
        const QString name = items[index].name.section(" › ", -1);
        return name == typed                                   ? 0
               : name.compare(typed, Qt::CaseInsensitive) == 0 ? 1
               : name.startsWith(typed, Qt::CaseInsensitive)   ? 2
                                                               : 3;
    });
    return found;
}

}  // namespace

void askForFile(QWidget& parent, const QString& title, const QString& filters, PathChosen chosen) {
    QFileDialog* dialog = newFileDialog(parent, title, filters, std::move(chosen));
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->open();
}

void askForFiles(QWidget& parent, const QString& title, const QString& filters,
                 std::function<void(const std::vector<std::filesystem::path>&)> chosen) {
    QFileDialog* dialog = newFileDialog(parent, title, filters, [](const auto& /*first*/) {});
    QObject::connect(dialog, &QDialog::accepted, &parent, [dialog, chosen = std::move(chosen)] {
        std::vector<std::filesystem::path> paths;
        for (const QString& file : dialog->selectedFiles()) paths.push_back(toPath(file));
        chosen(paths);
    });
    dialog->setFileMode(QFileDialog::ExistingFiles);
    dialog->open();
}

void askForFolder(QWidget& parent, const QString& title, PathChosen chosen) {
    QFileDialog* dialog = newFileDialog(parent, title, {}, std::move(chosen));
    dialog->setFileMode(QFileDialog::Directory);
    dialog->open();
}

void askWhereToSave(QWidget& parent, const QString& title, const QString& fileName, const QString& filter,
                    PathChosen chosen) {
    QFileDialog* dialog = newFileDialog(parent, title, filter, std::move(chosen));
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(QFileInfo(fileName).suffix());
    dialog->selectFile(fileName);
    // The ending tells what is written, so it follows the kind that is chosen.
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog,
                     [dialog](const QString& kind) { dialog->setDefaultSuffix(kind.section("*.", -1).chopped(1)); });
    dialog->open();
}

void askToPick(QWidget& parent, const QString& title, std::vector<PickerItem> items,
               std::function<void(std::size_t, const QString&)> chosen, const QString& freeDetail) {
    QDialog* dialog = newDialog(parent, title, {});
    auto* activity = new Activity;
    activity->setParent(dialog);
    auto* list = new DataTable(*activity, "Choices");
    auto* field = new PickerField(*list);
    field->setAccessibleName(title);
    field->setPlaceholderText("Type to search");
    list->setEmptyText("Nothing matches.");
    list->setFocusPolicy(Qt::NoFocus);
    dialog->layout()->addWidget(field);
    dialog->layout()->addWidget(list);

    const auto all = std::make_shared<const std::vector<PickerItem>>(std::move(items));
    const auto shown = std::make_shared<std::vector<std::size_t>>();
    const auto narrow = [=] {
        const QString typed = field->text().trimmed();
        *shown = matchingItems(*all, typed);
        const bool named = !shown->empty() && (*all)[shown->front()].name == typed;
        if (!freeDetail.isEmpty() && !typed.isEmpty() && !named) shown->push_back(all->size());
        list->present(
            {{{}, 16, 1}, {{}, 22}}, shown->size(),
            [all, rows = *shown, typed, freeDetail](std::size_t row, int column) {
                const PickerItem item = rows[row] < all->size() ? (*all)[rows[row]] : PickerItem{typed, freeDetail};
                return column == 0 ? TableCell{.text = item.name} : TableCell{.text = item.detail, .faded = true};
            });
        list->choose(0);
    };
    const auto pick = [=, chosen = std::move(chosen)] {
        const auto row = list->chosenRow();
        if (!row) return;
        dialog->accept();
        chosen((*shown)[*row], field->text().trimmed());
    };
    QObject::connect(field, &QLineEdit::textChanged, dialog, narrow);
    QObject::connect(field, &QLineEdit::returnPressed, dialog, pick);
    QObject::connect(list, &DataTable::rowActivated, dialog, pick);
    narrow();
    dialog->resize(520, 360);
    dialog->open();
}

void askForText(QWidget& parent, const TextQuestion& question, TextChosen chosen) {
    QDialog* dialog = newDialog(parent, question.title, question.help);
    auto* editor = new QPlainTextEdit(question.text);
    editor->setAccessibleName(question.title);
    editor->setFont(monoFont());
    editor->setLineWrapMode(QPlainTextEdit::NoWrap);
    editor->setTabChangesFocus(true);
    dialog->layout()->addWidget(editor);
    dialog->resize(760, 400);
    openWithButtons(dialog, question.verb, [editor, chosen = std::move(chosen)] { chosen(editor->toPlainText()); });
}

void askAbout(QWidget& parent, const QString& title, const QString& help, QWidget* content,
              std::function<void()> apply) {
    QDialog* dialog = newDialog(parent, title, help);
    dialog->layout()->addWidget(content);
    openWithButtons(dialog, "Apply", std::move(apply));
}

void askForFields(QWidget& parent, const QString& title, const QString& help, const std::vector<PickerItem>& fields,
                  std::function<void(const std::vector<QString>&)> chosen) {
    QDialog* dialog = newDialog(parent, title, help);
    auto* page = new QWidget;
    auto* form = new QFormLayout(page);
    std::vector<QLineEdit*> editors;
    for (const PickerItem& field : fields) {
        auto* label = new ElidedLabel;
        label->say(field.name);
        label->setMaximumWidth(240);
        editors.push_back(new QLineEdit(field.detail));
        editors.back()->setAccessibleName(field.name);
        form->addRow(label, editors.back());
    }
    auto* scroll = new QScrollArea;
    scroll->setWidget(page);
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    dialog->layout()->addWidget(scroll);
    dialog->resize(440, std::min(480, page->sizeHint().height() + 120));
    if (!editors.empty()) editors.front()->setFocus();
    openWithButtons(dialog, "Apply", [editors, chosen = std::move(chosen)] {
        std::vector<QString> values;
        values.reserve(editors.size());
        for (const QLineEdit* editor : editors) values.push_back(editor->text().trimmed());
        chosen(values);
    });
}

}  // namespace kernelscope
