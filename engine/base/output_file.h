#pragma once

#include <filesystem>

#include "engine/base/drafts.h"

namespace kernelscope {

/// The whole path of the regular file that writing to `path` fills, which need not exist yet. Empty for a device or a
/// pipe.
std::filesystem::path regularFileBehind(const std::filesystem::path& path);

/// Gives `path` the bytes of the file `ready`, as `writeFileAtomically` would. Where a second name for that file will
/// do, nothing is copied.
void writeFileFrom(const std::filesystem::path& path, const std::filesystem::path& ready);

/// A private folder among the temporary files, which goes with this object.
class ScratchFolder {
public:
    /// Throws `Error`.
    ScratchFolder();

    std::filesystem::path operator/(std::string_view name) const { return m_folder.path() / name; }

private:
    Unfinished m_folder;
};

/// For a program's `main`: a signal that ends it first removes scratch folders, and the files that
/// `writeFileAtomically` has not finished.
void removeDraftsOnSignals();

}  // namespace kernelscope
