#include "app/gui/workspace/document_file.h"

#include <QSettings>

#include "app/gui/base/text.h"
#include "engine/catalog.h"

namespace kernelscope {
namespace {

constexpr auto kRecentKey = "recentFiles";
constexpr int kMostRecent = 8;
/// A program that writes in several steps is given this long to finish.
constexpr int kQuietMilliseconds = 250;

}  // namespace

DocumentFile::DocumentFile(Workspace& workspace)
    : m_workspace(workspace), m_saveJob(workspace.activity(), Job::Stake::UsersWork) {
    m_quiet.setSingleShot(true);
    m_quiet.setInterval(kQuietMilliseconds);
    connect(&m_quiet, &QTimer::timeout, this, &DocumentFile::lookForChange);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this, [this] { m_quiet.start(); });
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, [this] {
        if (!m_quiet.isActive()) m_quiet.start();
    });
    connect(&workspace, &Workspace::opened, this, [this] {
        const auto& document = m_workspace.document();
        adopt(document ? document->path : std::filesystem::path(), document && isGraphFile(*document));
    });
}

QStringList DocumentFile::recentFiles() { return QSettings().value(kRecentKey).toStringList(); }

bool DocumentFile::changedOnDisk() const {
    std::error_code error;
    return exists(m_path, error) && FileStamp::of(m_path) != m_stamp;
}

void DocumentFile::adopt(const std::filesystem::path& path, bool isGraphFile) {
    std::error_code error;
    m_path = path.empty() ? path : absolute(path, error).lexically_normal();
    m_isGraphFile = isGraphFile;
    m_stamp = m_noticedStamp = FileStamp::of(m_path);
    for (const QString& watched : m_watcher.files() + m_watcher.directories()) m_watcher.removePath(watched);
    if (exists(m_path, error)) {
        // Editors replace a file by renaming, which only its folder reports.
        m_watcher.addPaths({pathText(m_path), pathText(m_path.parent_path())});
        QStringList recent = recentFiles();
        recent.removeAll(pathText(m_path));
        recent.prepend(pathText(m_path));
        QSettings().setValue(kRecentKey, recent.mid(0, kMostRecent));
    }
}

void DocumentFile::lookForChange() {
    if (m_saveJob.running()) return m_quiet.start();
    std::error_code error;
    if (m_path.empty()) return;
    const bool gone = !exists(m_path, error);
    m_workspace.setFileGone(gone);
    if (!gone && m_watcher.files().isEmpty()) m_watcher.addPath(pathText(m_path));
    const FileStamp now = FileStamp::of(m_path);
    if (std::exchange(m_noticedStamp, now) == now) return;
    if (gone) {
        emit deletionNoticed();
    } else if (now != m_stamp) {
        emit changeNoticed();
    }
}

void DocumentFile::saveAs(const std::filesystem::path& path, std::function<void()> then) {
    const std::shared_ptr<const Document> document = m_workspace.document();
    m_saveJob.start(
        [document, path, inputs = m_workspace.inputsForSaving(), writing = m_writing](Progress& progress) {
            progress.step("Saving");
            inputs.check(path);
            refuseModelName(path);
            const std::string text = graphFileTextAt(*document, path, progress);
            const std::scoped_lock lock(*writing);
            progress.step("Saving");
            writeFileAtomically(path, text);
            return true;
        },
        [this, path, before = m_path, revision = m_workspace.revision(), then = std::move(then)](bool) {
            emit m_workspace.remarked("Saved " + pathText(path.filename()));
            if (m_path != before || !m_workspace.document()) return;  // another graph was opened meanwhile
            adopt(path, true);
            if (m_workspace.baseline() && m_workspace.baseline()->undoIndex) m_workspace.endComparison();
            m_workspace.markSaved(revision, path);
            if (then) then();
        });
}

void DocumentFile::reload() {
    if (m_path.empty()) return m_workspace.reanalyse();
    m_workspace.open(
        [path = m_path, old = m_workspace.document()](Progress& progress) {
            Document document = readDocument(Input::open(path), progress);
            if (!isGraphFile(document) && document.format == old->format)
                document = retarget(std::move(document), changeTo(*old));
            document.profile = old->profile;
            SessionRequest request = sessionRequestOf(*old);
            request.saved.reset();  // it was saved of the file as that was before
            document = withSessionRequest(std::move(document), std::move(request));
            document.companions.insert(document.companions.end(), old->companions.begin(), old->companions.end());
            if (document.alternatives.empty()) document.alternatives = old->alternatives;
            return document;
        },
        Workspace::Opening::Reload);
}

}  // namespace kernelscope
