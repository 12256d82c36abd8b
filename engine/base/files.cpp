#include "engine/base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "engine/base/limits.h"
#include "engine/base/mapped_pages.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, std::string_view action, std::string hint = {}) {
    const std::string cause = std::generic_category().message(errno != 0 ? errno : EIO);
    throw Error({.file = path.string(), .cause = fmt::format("cannot {}: {}", action, cause), .hint = std::move(hint)});
}

[[noreturn]] void refuseSize(const std::string& name) {
    throw Error({.file = name,
                 .cause = fmt::format("larger than the limit of {} GiB on a text file", limits::kTextFileBytes >> 30)});
}

class Descriptor {
public:
    explicit Descriptor(int number) : m_number(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (m_number >= 0) close(m_number);
    }
    int number() const { return m_number; }

private:
    int m_number;
};

Input readStream(int descriptor, const std::string& name) {
    std::string bytes;
    std::array<char, 1 << 16> buffer{};
    while (const ssize_t size = read(descriptor, buffer.data(), buffer.size())) {
        if (size < 0 && errno == EINTR) continue;
        if (size < 0) fail(name, "read");
        if (bytes.size() + size > limits::kTextFileBytes) refuseSize(name);
        bytes.append(buffer.data(), size);
    }
    return Input::fromBytes(name, std::move(bytes));
}

std::string nearestNeighbour(const fs::path& path) {
    const int error = errno;
    std::vector<std::string> names;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", ignored)) {
        names.push_back(entry.path().filename().string());
    }
    std::ranges::sort(names);
    errno = error;
    return didYouMean(path.filename().string(), std::vector<std::string_view>(names.begin(), names.end()));
}

}  // namespace

Input Input::open(const fs::path& path) {
    if (path == "-") return readStream(STDIN_FILENO, "standard input");
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (file.number() < 0 || fstat(file.number(), &status) != 0) {
        fail(path, "open", errno == ENOENT ? nearestNeighbour(path) : "");
    }
    if (S_ISDIR(status.st_mode)) return {.name = path.string(), .path = path, .isFolder = true};
    if (!S_ISREG(status.st_mode)) return readStream(file.number(), path.string());

    // A copy cannot change while it is read, so only what is too large for one is mapped.
    constexpr std::size_t kLargestCopy = std::size_t{8} << 20;
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size <= kLargestCopy) {
        Input input = readStream(file.number(), path.string());
        input.path = path;
        return input;
    }
    Input input = mappedInput(file.number(), size, path);
    if (!input.owner && size > limits::kTextFileBytes) {
        fail(path, "map it into memory",
             fmt::format("It has {}; the limit is {} GiB on a text file and {} GiB on a model.",
                         bytesText(status.st_size), limits::kTextFileBytes >> 30, limits::kModelFileBytes >> 30));
    }
    if (!input.owner) fail(path, "read");
    return input;
}

Input Input::fromBytes(std::string name, std::string bytes) {
    const auto owner = std::make_shared<const std::string>(std::move(bytes));
    return {.name = std::move(name), .bytes = *owner, .owner = owner};
}

std::string Input::stem() const {
    const fs::path last = fs::path(name).stem();
    return (last.extension() == ".graph" ? last.stem() : last).string();
}

std::string Input::text() const {
    if (bytes.size() > limits::kTextFileBytes) refuseSize(name);
    std::string text = decodeText(bytes);
    refuseIfAnInputShrank();
    return text;
}

std::string Input::head(std::size_t size) const { return decodeText(bytes.substr(0, size)); }

}  // namespace kernelscope
