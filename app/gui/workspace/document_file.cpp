#include "app/gui/workspace/document_file.h"

#include <QSettings>

#include "app/gui/widgets/dialogs.h"
#include "engine/catalog.h"

namespace kernelscope {
namespace {

constexpr auto kRecentKey = "recentFiles";
constexpr int kMostRecent = 8;
/// A program that writes in several steps is given this long to finish.
constexpr int kQuietMilliseconds = 250;

}  // namespace

std::string graphFileTextAt(const Document& document, const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::path registry = document.path.parent_path() / document.target.registry;
    const bool moved = path.parent_path() != document.path.parent_path();
    if (!moved || std::filesystem::path(document.target.registry).is_absolute() || !is_regular_file(registry, error)) {
        return graphFileText(document);
    }
    Document rebased = document;
    rebased.target.registry = proximate(registry, path.parent_path(), error).string();
    return graphFileText(rebased);
}

Target targetLike(const Target& example, const Target& own) {
    Target target = example;
    target.options.erase("opsets");
    if (const Json* opsets = own.options.find("opsets")) target.options.set("opsets", *opsets);
    return target;
}

DocumentFile::DocumentFile(Workspace& workspace) : m_workspace(workspace), m_saveJob(workspace.activity()) {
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

DocumentFile::Stamp DocumentFile::stampOf(const std::filesystem::path& path) {
    std::error_code error;
    return {last_write_time(path, error), file_size(path, error)};
}

void DocumentFile::adopt(const std::filesystem::path& path, bool isGraphFile) {
    std::error_code error;
    m_path = path.empty() ? path : absolute(path, error).lexically_normal();
    m_isGraphFile = isGraphFile;
    m_stamp = m_noticedStamp = stampOf(m_path);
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
    if (!exists(m_path, error)) return;
    if (m_watcher.files().isEmpty()) m_watcher.addPath(pathText(m_path));
    const Stamp now = stampOf(m_path);
    if (now != m_stamp && std::exchange(m_noticedStamp, now) != now) emit changeNoticed();
}

void DocumentFile::saveAs(const std::filesystem::path& path, std::function<void()> then) {
    const std::shared_ptr<const Document> document = m_workspace.document();
    std::error_code error;
    if (!isGraphFile(*document) && equivalent(path, document->path, error)) {
        return m_workspace.report({.file = path.string(),
                                   .cause = "an imported model is never overwritten",
                                   .hint = "Save the graph under another name."});
    }
    m_saveJob.start(
        [document, path, writing = m_writing](Progress& progress) {
            progress.step("Saving");
            const std::string text = graphFileTextAt(*document, path);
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
            m_workspace.markSaved(revision);
            if (then) then();
        });
}

void DocumentFile::reload() {
    if (m_path.empty()) return m_workspace.reanalyse();
    m_workspace.open(
        [path = m_path, old = m_workspace.document()](Progress& progress) {
            Document document = readDocument(Input::open(path), progress);
            if (!isGraphFile(document) && document.format == old->format)
                document.target = targetLike(old->target, document.target);
            document.profile = old->profile;
            if (document.alternatives.empty()) document.alternatives = old->alternatives;
            return document;
        },
        Workspace::Opening::Reload);
}

}  // namespace kernelscope
