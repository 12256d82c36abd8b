#include "engine/base/output_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <ostream>

#include "engine/base/files.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

namespace fs = std::filesystem;
using Writer = std::function<void(std::ostream&)>;

[[noreturn]] void fail(const fs::path& path, int error, std::string hint = {}) {
    throw Error({.file = path.string(),
                 .cause = "cannot write: " + std::generic_category().message(error),
                 .hint = std::move(hint)});
}

/// Where a chain of links ends: at a name, or at a stream that this process has open.
struct LinkEnd {
    fs::path path;
    std::optional<std::int64_t> descriptor;
};

LinkEnd followLinks(fs::path path) {
    constexpr int kMostLinks = 40;
    std::error_code missing;
    const fs::path descriptors = fs::canonical("/dev/fd", missing);
    for (int link = 0; link < kMostLinks; ++link) {
        const fs::path folder = fs::weakly_canonical(fs::absolute(path, missing).parent_path(), missing);
        if (!missing) path = folder / path.filename();
        if (!missing && folder == descriptors) return {path, parseInteger(path.filename().string())};
        if (!fs::is_symlink(path, missing)) break;
        path = folder / fs::read_symlink(path, missing);
    }
    return {path};
}

/// An open file as a stream, which closes it.
class FileBuffer : public std::streambuf {
public:
    explicit FileBuffer(int descriptor) : m_descriptor(descriptor) { setp(m_buffer.begin(), m_buffer.end()); }
    ~FileBuffer() override { close(m_descriptor); }
    FileBuffer(const FileBuffer&) = delete;
    FileBuffer& operator=(const FileBuffer&) = delete;

    /// Gives the number of the first error, or 0.
    int fill(const Writer& write) {
        std::ostream out(this);
        write(out);
        sync();
        return m_error;
    }

protected:
    int_type overflow(int_type byte) override {
        if (sync() != 0) return traits_type::eof();
        return traits_type::eq_int_type(byte, traits_type::eof()) ? 0 : sputc(traits_type::to_char_type(byte));
    }

    int sync() override {
        for (const char* next = pbase(); next < pptr() && m_error == 0;) {
            const ssize_t written = ::write(m_descriptor, next, pptr() - next);
            if (written >= 0) next += written;
            if (written < 0 && errno != EINTR) m_error = errno;
        }
        setp(m_buffer.begin(), m_buffer.end());
        return m_error == 0 ? 0 : -1;
    }

private:
    int m_descriptor;
    int m_error = 0;
    std::array<char, 1U << 16U> m_buffer{};
};

// A signal handler may read nothing but atomics. No more files than this are written at one time.
std::array<std::atomic<const char*>, 16> unfinishedDrafts;

void swapEntry(const char* from, const char* to) {
    for (std::atomic<const char*>& entry : unfinishedDrafts) {
        if (const char* expected = from; entry.compare_exchange_strong(expected, to)) return;
    }
}

/// Removes a file, or a folder of files, with calls that a signal handler may make.
void removeDraft(const char* path) {
    if (unlink(path) == 0) return;
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return;
    alignas(dirent64) std::array<char, 4096> entries{};
    for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
            unlinkat(folder, entry->d_name, 0);
            at += entry->d_reclen;
        }
    }
    close(folder);
    rmdir(path);
}

/// The name of a file that is removed again unless it is renamed first.
class Draft {
public:
    explicit Draft(const fs::path& folder) : m_path(folder / fmt::format(".kernelscope-{}.tmp", gettid())) {
        unlink(m_path.c_str());  // left by a process of the same number that was killed
        swapEntry(nullptr, m_path.c_str());
    }
    ~Draft() {
        unlink(m_path.c_str());
        swapEntry(m_path.c_str(), nullptr);
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    const char* name() const { return m_path.c_str(); }

private:
    fs::path m_path;
};

void removeDraftsAndDie(int signal) {
    for (const std::atomic<const char*>& entry : unfinishedDrafts) {
        if (const char* draft = entry.load()) removeDraft(draft);
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void writeThrough(int descriptor, const fs::path& path, const Writer& write) {
    if (descriptor < 0) fail(path, errno);
    if (const int error = FileBuffer(descriptor).fill(write)) fail(path, error);
}

void replace(const fs::path& target, const fs::path& shownAs, const Writer& write) {
    constexpr mode_t kUsualMode = 0666;
    struct stat old{};
    const bool exists = stat(target.c_str(), &old) == 0;
    if (exists ? access(target.c_str(), W_OK) != 0 : errno != ENOENT) fail(shownAs, errno);

    const Draft draft(target.parent_path());
    const int descriptor = open(draft.name(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kUsualMode);
    if (descriptor < 0) fail(shownAs, errno);
    FileBuffer file(descriptor);
    if (exists) fchmod(descriptor, old.st_mode & ALLPERMS);
    int error = file.fill(write);
    if (error == 0 && (fsync(descriptor) != 0 || rename(draft.name(), target.c_str()) != 0)) error = errno;
    if (error != 0) fail(shownAs, error, "The file is as it was before.");
}

}  // namespace

fs::path regularFileBehind(const fs::path& path) {
    std::error_code missing;
    const fs::file_status status = fs::status(path, missing);
    if (!fs::exists(status)) return followLinks(path).path;
    return fs::is_regular_file(status) ? fs::canonical(path, missing) : fs::path();
}

ScratchFolder::ScratchFolder() {
    std::error_code error;
    const fs::path temporary = fs::temp_directory_path(error);
    if (error) fail("the folder for temporary files (TMPDIR)", error.value());
    std::string name = fs::canonical(temporary) / "kernelscope-XXXXXX";
    if (!mkdtemp(name.data())) fail(temporary, errno);
    m_path = name;
    swapEntry(nullptr, m_path.c_str());
}

ScratchFolder::~ScratchFolder() {
    removeDraft(m_path.c_str());
    swapEntry(m_path.c_str(), nullptr);
}

void removeDraftsOnSignals() {
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGXFSZ}) {
        // One that the caller has us ignore, as nohup does, stays ignored.
        if (std::signal(signal, removeDraftsAndDie) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
}

void writeFileAtomically(const fs::path& path, const Writer& write) {
    const LinkEnd end = followLinks(path);
    // Opening such a name anew would start the file from its beginning, whatever the shell's `>>` asked for.
    if (end.descriptor) return writeThrough(fcntl(static_cast<int>(*end.descriptor), F_DUPFD_CLOEXEC, 0), path, write);
    if (regularFileBehind(path).empty()) return writeThrough(open(path.c_str(), O_WRONLY | O_CLOEXEC), path, write);
    replace(end.path, path, write);
}

void writeFileAtomically(const fs::path& path, std::string_view bytes) {
    writeFileAtomically(path, [bytes](std::ostream& out) { out << bytes; });
}

}  // namespace kernelscope
