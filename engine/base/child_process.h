#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "engine/base/progress.h"

namespace kernelscope {

/// One of our own programs: beside the running one if it lies there, else by its bare name.
std::filesystem::path ownProgram(std::string_view name);

/// A program that answers requests with lines. Work that may hang or crash is done in one. It is killed with this
/// object.
class ChildProcess {
public:
    enum class Failure : std::uint8_t { None, Stopped, TooSlow };
    struct Answer {
        std::string line;  ///< without its end
        Failure failure = Failure::None;
    };

    /// A bare name is sought on the PATH. What the program writes to standard error is dropped.
    explicit ChildProcess(const std::vector<std::string>& command);
    ~ChildProcess();
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    bool started() const;
    /// After a failure, or `Cancelled`, the process is of no further use.
    Answer ask(std::string_view request, std::chrono::milliseconds limit, const Progress& progress);
    /// After `Stopped`: `Segmentation fault`, or `exit status 3`.
    std::string howItEnded();

private:
    struct Handles;
    std::unique_ptr<Handles> m_handles;
};

}  // namespace kernelscope
