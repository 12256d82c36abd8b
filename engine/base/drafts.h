#pragma once

#include <filesystem>
#include <mutex>

namespace kernelscope {

/// A file or a folder that is removed when this goes, or when a signal ends the program.
class Unfinished {
public:
    explicit Unfinished(std::filesystem::path path);
    ~Unfinished();
    Unfinished(const Unfinished&) = delete;
    Unfinished& operator=(const Unfinished&) = delete;

    const std::filesystem::path& path() const { return m_path; }

private:
    std::filesystem::path m_path;
};

/// A hidden name in the folder that nothing else uses. The first call for a folder also removes the drafts of programs
/// that were killed.
std::filesystem::path freeDraftName(const std::filesystem::path& folder);

/// While this is held, a signal waits for a moment before it ends the program.
std::unique_lock<std::recursive_mutex> holdSignals();

}  // namespace kernelscope
