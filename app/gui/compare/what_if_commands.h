#pragma once

#include <QObject>

#include "app/gui/base/job.h"
#include "engine/graph/document.h"
#include "engine/retarget.h"

namespace kernelscope {

class Commands;
class Workspace;

/// Changes that are tried against the graph as it is, and comparison with another file.
class WhatIfCommands : public QObject {
    Q_OBJECT
public:
    WhatIfCommands(Workspace& workspace, QWidget& window, Commands& commands);

private:
    void tryTarget(const QString& title, TargetChange change);
    void askForRelease();
    void askForSetting();
    void askForBackend();
    void askForInputDType();
    void askForOpsets();
    void previewEveryFix();
    void compareWithFile(const std::filesystem::path& path);

    Workspace& m_workspace;
    QWidget& m_window;
    Job m_job;
};

}  // namespace kernelscope
