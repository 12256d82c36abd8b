#pragma once

#include <QLockFile>
#include <QTimer>
#include <memory>
#include <optional>

#include "app/gui/workspace/document_file.h"

namespace kernelscope {

/// Keeps a copy of unsaved edits in the user's data folder, and finds those of a program that died.
class Recovery : public QObject {
    Q_OBJECT
public:
    struct Draft {
        QString file;
        QString name;  ///< of the graph
        std::filesystem::path origin;
        bool originIsGraphFile = false;
    };

    Recovery(Workspace& workspace, const DocumentFile& file);

    /// The newest draft whose program is no longer running.
    static std::optional<Draft> findAbandoned();
    static void discard(const Draft& draft);
    void restore(const Draft& draft);
    /// The user chose to lose the edits.
    void forget();

private:
    struct Slot;
    void writeDraft();

    Workspace& m_workspace;
    const DocumentFile& m_file;
    std::shared_ptr<Slot> m_slot;
    std::optional<Draft> m_opening;
    std::optional<Draft> m_restored;  ///< kept until our own draft replaces it
    QTimer m_delay;
    Activity m_unseen;  ///< drafts show no progress, and Esc does not cancel them
    Job m_job{m_unseen};
    bool m_warned = false;
};

}  // namespace kernelscope
