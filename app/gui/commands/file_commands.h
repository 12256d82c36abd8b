#pragma once

#include <QObject>
#include <functional>

#include "app/gui/commands/model_commands.h"
#include "app/gui/commands/unsaved_work.h"
#include "app/gui/workspace/document_file.h"
#include "app/gui/workspace/recovery.h"

class QAction;
class QMenu;

namespace kernelscope {

class Banner;
class Commands;
struct ReportFormat;
struct Sample;

/// For file dialogs: every kind that is read, then each on its own.
QString readableFileFilters();

/// Opening, saving and exporting, with the questions that keep edits from being lost.
class FileCommands : public QObject {
    Q_OBJECT
public:
    FileCommands(Workspace& workspace, QWidget& window, Banner& notice, Commands& commands);

    const DocumentFile& file() const { return m_file; }

    void askToOpen();
    void open(const std::filesystem::path& path);
    void openSample(const Sample& sample);
    void newGraph();
    void askForLog();
    /// Alone it opens as a document; beside an open model it marks the nodes that it names.
    void takeLog(const Input& log);
    void offerRecovery();
    UnsavedWork& unsavedWork() { return m_unsaved; }
    ModelCommands& models() { return m_models; }

private:
    void addCommands(Commands& commands);
    void fillRecent(QMenu& menu);
    void openBytes(const Input& input);
    void openPass(const std::filesystem::path& path);
    void askForPass();
    void attachLogTo(const std::function<Input()>& log);
    void loadProfile(const std::filesystem::path& path);
    void save(const std::function<void()>& then = {});
    void saveAs(const std::filesystem::path& path, const std::function<void()>& then);
    void askToSaveAs(const std::function<void()>& then = {});
    void reload();
    void askToExport(bool selectionOnly);
    void exportReport(const ReportFormat& format, const std::filesystem::path& path, std::vector<NodeId> only);
    void offerReload();
    void offerToSaveAgain();
    QString baseName() const;

    Workspace& m_workspace;
    QWidget& m_window;
    Banner& m_notice;
    DocumentFile m_file;
    Recovery m_recovery;
    UnsavedWork m_unsaved;
    ModelCommands m_models;
    Job m_attachJob, m_exportJob;
    bool m_reloadsAlone = false;
};

}  // namespace kernelscope
