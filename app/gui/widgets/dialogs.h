#pragma once

#include <QString>
#include <filesystem>
#include <functional>
#include <vector>

#include "app/gui/base/text.h"

class QWidget;

// Every dialog returns at once and calls back, so that jobs go on finishing behind it.
namespace kernelscope {

using PathChosen = std::function<void(const std::filesystem::path&)>;
void askForFile(QWidget& parent, const QString& title, const QString& filters, PathChosen chosen);
void askForFiles(QWidget& parent, const QString& title, const QString& filters,
                 std::function<void(const std::vector<std::filesystem::path>&)> chosen);
void askForFolder(QWidget& parent, const QString& title, PathChosen chosen);
void askWhereToSave(QWidget& parent, const QString& title, const QString& fileName, const QString& filter,
                    PathChosen chosen);

struct PickerItem {
    QString name, detail;
};

/// A list that narrows as one types. With `freeDetail`, what was typed can be chosen too, as the index past the end.
void askToPick(QWidget& parent, const QString& title, std::vector<PickerItem> items,
               std::function<void(std::size_t index, const QString& typed)> chosen, const QString& freeDetail = {});

/// Tries what was typed. If it throws `Error`, the dialog stays open with the cause under the text.
using TextChosen = std::function<void(const QString&)>;
struct TextQuestion {
    QString title, help, text, verb;
};
void askForText(QWidget& parent, const TextQuestion& question, TextChosen chosen);

/// A dialog around `content`. `apply` may throw `Error` likewise.
void askAbout(QWidget& parent, const QString& title, const QString& help, QWidget* content,
              std::function<void()> apply);

/// A form of one-line fields; `chosen` gets them in order, and may throw `Error` likewise.
void askForFields(QWidget& parent, const QString& title, const QString& help, const std::vector<PickerItem>& fields,
                  std::function<void(const std::vector<QString>&)> chosen);

}  // namespace kernelscope
