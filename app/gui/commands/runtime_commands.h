#pragma once

#include <QObject>
#include <filesystem>

#include "app/gui/base/job.h"
#include "engine/session/runtime.h"

class QWidget;

namespace kernelscope {

class Banner;
class Commands;
class Workspace;

/// Choosing the real framework that tells what runs, and how it is asked. The choice of library is remembered.
class RuntimeCommands : public QObject {
    Q_OBJECT
public:
    RuntimeCommands(Workspace& workspace, QWidget& window, Banner& notice, Commands& commands);

    /// Those in the usual places, once a graph that needs them has been open.
    const std::vector<FoundLibrary>& libraries() const { return m_libraries; }
    /// Empty for none.
    void useLibrary(const std::filesystem::path& library);
    void setLevel(const std::string& level);
    void askForLibrary();
    void askForEnvironment();
    void askForSavedGraph();
    void askForOptions();
    void tellHowToGetOne();

signals:
    void librariesFound();

private:
    void addCommands(Commands& commands);
    void followAnalysis(bool sameGraph);
    void changeRequest(const QString& title, const std::function<void(SessionRequest&)>& change);
    void joinSavedGraph(const std::filesystem::path& path);

    Workspace& m_workspace;
    QWidget& m_window;
    Banner& m_notice;
    Job m_findJob, m_joinJob;
    const Runtime* m_searchedFor = nullptr;
    std::vector<FoundLibrary> m_libraries;
    std::string m_toldTrouble;  ///< what the banner said last of a runtime, so that an edit does not repeat it
};

}  // namespace kernelscope
