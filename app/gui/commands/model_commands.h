#pragma once

#include <QObject>
#include <filesystem>
#include <functional>

#include "app/gui/workspace/workspace.h"

namespace kernelscope {

class Banner;

/// Writes documents as their framework's own kind of model. The open file stays the one that is watched and saved.
class ModelCommands : public QObject {
    Q_OBJECT
public:
    ModelCommands(Workspace& workspace, QWidget& window, Banner& notice, std::function<QString()> baseName);

    /// `kind` goes into the file's name, as in `model.mended.x`.
    void askToSave(const std::shared_ptr<const Document>& document, const QString& kind, const QString& remark = {});
    /// With every fix that is not optional, on top of the open document.
    void askToSaveMended();
    /// `then` is called if the file holds all that there was to save.
    void saveOpenDocument(const std::filesystem::path& path, const std::function<void()>& then);

private:
    void save(const std::shared_ptr<const Document>& document, const std::filesystem::path& path, const QString& remark,
              const std::function<void()>& then = {});

    Workspace& m_workspace;
    QWidget& m_window;
    Banner& m_notice;
    std::function<QString()> m_baseName;
    Job m_mendJob, m_saveJob;
};

}  // namespace kernelscope
