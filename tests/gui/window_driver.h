#pragma once

#include <QAbstractItemModelTester>
#include <QTemporaryDir>

#include "app/gui/shell/main_window.h"
#include "app/gui/widgets/banner.h"
#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"

namespace kernelscope::testing {

/// The real window, worked with mouse and keys. Every step waits until the window has settled, and throws if what it
/// looks for is not on screen.
class WindowDriver {
public:
    /// With `checksModels`, every item model runs under `QAbstractItemModelTester`.
    explicit WindowDriver(bool checksModels = true);

    Workspace workspace;
    MainWindow window{workspace};

    void settle();
    /// A file or `sample:NAME`, as the command line opens it.
    void open(const QString& file);

    /// To whatever has the focus, in a dialog if one is open.
    void press(const QKeySequence& keys);
    void type(const QString& text);
    /// Replaces the text, then presses Enter.
    void enter(const QString& text);
    void fill(const QString& field, const QString& text);
    /// Through Ctrl+K.
    void command(const QString& words);

    /// By its object name, or the start of its text.
    void clickButton(const QString& name, QWidget* within = nullptr);
    void clickTab(const QString& title);
    void clickCell(const QString& table, std::size_t row, int column = 0);
    void clickNode(const std::string& name);
    void dragBetween(const std::string& producer, const std::string& reader);

    template <typename Widget = QWidget>
    Widget& find(const QString& name) {
        auto* found = window.findChild<Widget*>(name);
        if (!found) throw std::runtime_error("the window has no " + name.toStdString());
        return *found;
    }
    DataTable& table(const QString& name) { return find<DataTable>(name); }
    /// The first row with that text in the column.
    std::size_t rowWith(const QString& table, int column, const QString& text);
    QString answer() { return find<MarkedLabel>("Answer").text(); }
    /// Empty while it is hidden.
    QString bannerText(const QString& name);

    const Analysis& analysis() { return *workspace.analysis(); }
    NodeId id(const std::string& name);
    QString selectedName();
    bool isOnScreen(const std::string& name);

private:
    QWidget& keyTarget();
};

/// Writes a bundled sample into the folder and gives its path.
QString copyOfSample(const QTemporaryDir& folder, const std::string& name);
/// What `gui_tests --edit-until-killed FILE [--saving]` does. It prints a line for each edit.
int editUntilKilled(const QString& file, bool saving);

}  // namespace kernelscope::testing
