#pragma once

#include "engine/base/child_process.h"
#include "engine/frameworks/onnx/probe/skeleton.h"
#include "engine/session/session_request.h"

namespace kernelscope::onnxruntime {

/// A session option. Its names are separated by semicolons.
inline constexpr std::string_view kDisabledOptimisersKey = "optimization.disable_specified_optimizers";

/// One session to make. What it leaves open is as the user asked.
struct Question {
    std::filesystem::path model;  ///< empty for the skeleton
    std::optional<std::string> level;
    std::vector<std::string> disabledOptimisers;
    bool onCpuAlone = false;
    bool saves = true;  ///< to `Probe::savedFile`
    bool verbose = true;
    Json run;  ///< as `running.h` of the program describes it; null for none
    int threads = 1;
    bool profiles = false;
};

struct Answer {
    struct Line {
        std::string place, message;
    };
    std::string error;  ///< empty if the session was made
    bool failedToRun = false;
    std::vector<Line> log;
    Json partitions;  ///< each with its `provider` and `nodes`; null before release 1.24
    Json outputs;
    std::filesystem::path profile;
};

/// The user's ONNX Runtime in a child process, with the document as a skeleton. Everything throws `Error` if the
/// library is of no use, crashes or takes too long.
class Probe {
public:
    Probe(const Document& document, Progress& progress);

    Answer ask(const Question& question);

    const std::string& version() const { return m_version; }
    /// In order of priority, by our names for them. The CPU is among them.
    const std::vector<Symbol>& providers() const { return m_providers; }
    const Skeleton& skeleton() const { return m_skeleton; }
    const ScratchFolder& scratch() const { return m_scratch; }
    std::filesystem::path savedFile() const { return m_scratch / "optimised.onnx"; }
    const std::filesystem::path& library() const { return m_library; }

private:
    Json exchange(const Json& request, std::chrono::seconds limit, std::string_view doing);
    void chooseProviders(const Json& opened);
    Json optionsFor(const Question& question) const;

    const Document& m_document;
    const SessionRequest& m_request;
    Progress& m_progress;
    std::filesystem::path m_library;
    ScratchFolder m_scratch;
    ChildProcess m_child;
    std::string m_version;
    std::vector<Symbol> m_providers;
    Json::Array m_appended;  // the providers before the CPU, as the program wants them
    Skeleton m_skeleton;
};

/// `CUDA` for `CUDAExecutionProvider`, also where we do not know the provider.
Symbol backendOf(std::string_view provider);

}  // namespace kernelscope::onnxruntime
