#pragma once

#include <QToolButton>

#include "app/gui/base/job.h"
#include "engine/graph/document.h"

namespace kernelscope {

class Workspace;

/// Tells how many sample inputs the document has, and lets the user add or forget them.
class SampleButton : public QToolButton {
    Q_OBJECT
public:
    explicit SampleButton(Workspace& workspace);

    void askForFiles();
    void askForFolder();

signals:
    void added();

private:
    void add(const std::vector<std::string>& paths);
    void setSamples(const QString& title, std::vector<InputSample> samples);
    void showCount();

    Workspace& m_workspace;
    Job m_job;
};

}  // namespace kernelscope
