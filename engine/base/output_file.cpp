#include "engine/base/output_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <array>
#include <fstream>
#include <ostream>

#include "engine/base/files.h"
#include "engine/base/mapped_pages.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

namespace fs = std::filesystem;
using Writer = std::function<void(std::ostream&)>;

constexpr std::string_view kAsBefore = "The file is as it was before.";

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
    explicit FileBuffer(int descriptor) : m_descriptor(descriptor) {
        setp(m_buffer.data(), m_buffer.data() + m_buffer.size());
    }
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
        setp(m_buffer.data(), m_buffer.data() + m_buffer.size());
        return m_error == 0 ? 0 : -1;
    }

private:
    int m_descriptor;
    int m_error = 0;
    std::array<char, 1U << 16U> m_buffer{};
};

void writeThrough(int descriptor, const fs::path& path, const Writer& write) {
    if (descriptor < 0) fail(path, errno);
    if (const int error = FileBuffer(descriptor).fill(write)) fail(path, error);
}

/// Makes a new name outlast a power cut. Not every file system can.
void syncFolder(const fs::path& folder) {
    const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return;
    fsync(descriptor);
    close(descriptor);
}

/// Gives the number of the error, or 0.
int copyRange(const fs::path& from, int to, off_t start, off_t end) {
    std::ifstream in(from, std::ios::binary);
    if (!in.seekg(start) || lseek(to, start, SEEK_SET) < 0) return EIO;
    const int error = FileBuffer(dup(to)).fill([&](std::ostream& out) {
        std::vector<char> block(std::size_t{1} << 20U);
        for (off_t left = end - start; left > 0 && in && out; left -= in.gcount())
            out.write(block.data(), in.read(block.data(), std::min<off_t>(left, std::ssize(block))).gcount());
    });
    return error != 0 ? error : !in ? EIO : fsync(to) != 0 ? errno : 0;
}

/// For a file that a new one cannot stand for. It first grows to its new size, so that a full disk harms nothing. While
/// its old bytes are overwritten, the new ones lie whole beside it.
void overwrite(const fs::path& target, const fs::path& draft, off_t oldSize, const fs::path& shownAs) {
    const auto newSize = static_cast<off_t>(fs::file_size(draft));
    // One that an earlier failure left may be the only whole copy.
    fs::path spare = fs::path(target) += ".kernelscope-new";
    for (std::error_code missing; fs::exists(fs::symlink_status(spare, missing));) spare += "er";
    const int descriptor = open(target.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) fail(shownAs, errno, std::string(kAsBefore));
    const FileBuffer closer(descriptor);
    if (rename(draft.c_str(), spare.c_str()) != 0) fail(shownAs, errno, std::string(kAsBefore));
    int error = newSize > oldSize ? copyRange(spare, descriptor, oldSize, newSize) : 0;
    if (error != 0 && ftruncate(descriptor, oldSize) == 0) {
        unlink(spare.c_str());
        fail(shownAs, error, std::string(kAsBefore));
    }
    if (error == 0)
        error =
            ftruncate(descriptor, newSize) != 0 ? errno : copyRange(spare, descriptor, 0, std::min(oldSize, newSize));
    if (error != 0) fail(shownAs, error, fmt::format("Its new content is in {}.", spare.string()));
    unlink(spare.c_str());
}

bool hasAccessList([[maybe_unused]] const fs::path& file) {
#ifdef __linux__
    return getxattr(file.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
#else
    return false;
#endif
}

/// Gives a new file the old one's owner and mode. False if it cannot take its place: it would lose the old one's
/// other names or its access list, and only root may give a file away.
bool makeLike(const fs::path& file, const struct stat& old, int descriptor) {
    constexpr mode_t kAllModeBits = 07777;
    if (old.st_nlink != 1 || hasAccessList(file) || fchown(descriptor, old.st_uid, old.st_gid) != 0) return false;
    fchmod(descriptor, old.st_mode & kAllModeBits);
    return true;
}

bool replaceByLink(const fs::path& target, const fs::path& ready) {
    struct stat old{};
    if (lstat(target.c_str(), &old) != 0 || !S_ISREG(old.st_mode) || access(target.c_str(), W_OK) != 0) return false;
    const int descriptor = open(ready.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    const FileBuffer closer(descriptor);
    const auto held = holdSignals();
    const Unfinished draft(freeDraftName(target.parent_path()));
    return makeLike(target, old, descriptor) && link(ready.c_str(), draft.path().c_str()) == 0 &&
           rename(draft.path().c_str(), target.c_str()) == 0;
}

void replace(const fs::path& target, const fs::path& shownAs, const Writer& write) {
    constexpr mode_t kUsualMode = 0666, kPrivateMode = 0600;
    struct stat old{};
    const bool exists = stat(target.c_str(), &old) == 0;
    if (exists ? access(target.c_str(), W_OK) != 0 : errno != ENOENT) fail(shownAs, errno);

    auto held = holdSignals();
    const Unfinished draft(freeDraftName(target.parent_path()));
    const int descriptor =
        open(draft.path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? kPrivateMode : kUsualMode);
    if (descriptor < 0) fail(shownAs, errno);
    held.unlock();
    FileBuffer file(descriptor);
    flock(descriptor, LOCK_EX | LOCK_NB);
    const bool canStandIn = !exists || makeLike(target, old, descriptor);
    int error = file.fill(write);
    refuseIfAnInputShrank();
    if (error == 0 && fsync(descriptor) != 0) error = errno;
    if (error == 0 && canStandIn && rename(draft.path().c_str(), target.c_str()) != 0) error = errno;
    if (error != 0) fail(shownAs, error, std::string(kAsBefore));
    held.lock();
    if (!canStandIn) overwrite(target, draft.path(), old.st_size, shownAs);
    held.unlock();
    syncFolder(target.parent_path());
}

fs::path newScratchFolder() {
    std::error_code error;
    const fs::path temporary = fs::temp_directory_path(error);
    if (error) fail("the folder for temporary files (TMPDIR)", error.value());
    std::string name = fs::canonical(temporary) / "kernelscope-XXXXXX";
    if (!mkdtemp(name.data())) fail(temporary, errno);
    return name;
}

}  // namespace

fs::path regularFileBehind(const fs::path& path) {
    std::error_code missing;
    const fs::file_status status = fs::status(path, missing);
    if (!fs::exists(status)) return followLinks(path).path;
    return fs::is_regular_file(status) ? fs::canonical(path, missing) : fs::path();
}

ScratchFolder::ScratchFolder() : m_folder(newScratchFolder()) {}

void writeFileAtomically(const fs::path& path, const Writer& write) {
    const LinkEnd end = followLinks(path);
    // Opening such a name anew would start the file from its beginning, whatever the shell's `>>` asked for.
    if (end.descriptor) return writeThrough(fcntl(static_cast<int>(*end.descriptor), F_DUPFD_CLOEXEC, 0), path, write);
    if (regularFileBehind(path).empty()) return writeThrough(open(path.c_str(), O_WRONLY | O_CLOEXEC), path, write);
    replace(end.path, path, write);
}

void writeFileFrom(const fs::path& path, const fs::path& ready) {
    const fs::path whole = fs::absolute(path);
    if (replaceByLink(whole, ready)) return syncFolder(whole.parent_path());
    writeFileAtomically(path, [&ready](std::ostream& out) {
        std::ifstream in(ready, std::ios::binary);
        if (!in) fail(ready, errno);
        out << in.rdbuf();
    });
}

void writeFileAtomically(const fs::path& path, std::string_view bytes) {
    writeFileAtomically(path, [bytes](std::ostream& out) { out << bytes; });
}

}  // namespace kernelscope
