#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

namespace kernelscope {

/// Bytes to read: a file (mapped, so that what is skipped costs nothing), standard input, pasted text or a folder.
struct Input {
    std::string name;            ///< for messages
    std::filesystem::path path;  ///< empty unless it lies on disk
    std::string_view bytes;      ///< empty for a folder
    bool isFolder = false;
    std::shared_ptr<const void> owner;  ///< keeps `bytes` alive

    /// `-` is standard input. Throws `Error`.
    static Input open(const std::filesystem::path& path);
    static Input fromBytes(std::string name, std::string bytes);

    /// The name without its folder and endings.
    std::string stem() const;
    /// The bytes decoded by `decodeText`. Throws `Error` past the limit on text files.
    std::string text() const;
    /// The decoded start of the bytes, for telling formats apart.
    std::string head(std::size_t size = std::size_t{1} << 16) const;
};

/// Writes a new file beside `path`, then renames it, so that a failure leaves the old file whole. Its owner, mode and
/// hard links stay. Only a regular file is replaced: a link is followed, and a device, a pipe or an open stream such as
/// /dev/stdout is written to. Throws `Error`.
void writeFileAtomically(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);
void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace kernelscope
