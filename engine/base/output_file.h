#pragma once

#include <filesystem>

namespace kernelscope {

/// The whole path of the regular file that writing to `path` fills, which need not exist yet. Empty for a device or a
/// pipe.
std::filesystem::path regularFileBehind(const std::filesystem::path& path);

/// A private folder among the temporary files, which goes with this object. It holds no folders of its own.
class ScratchFolder {
public:
    /// Throws `Error`.
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    std::filesystem::path operator/(std::string_view name) const { return m_path / name; }

private:
    std::filesystem::path m_path;
};

/// For a program's `main`: a signal that ends it first removes scratch folders, and the files that
/// `writeFileAtomically` has not finished.
void removeDraftsOnSignals();

}  // namespace kernelscope
