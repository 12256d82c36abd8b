#pragma once

#include "engine/analysis/fixes/proposal.h"
#include "engine/base/files.h"
#include "engine/run/executor.h"
#include "engine/session/session.h"

namespace kernelscope {

/// A trial, as of a fix, needs only the outcome and not who brought it about.
enum class Depth : std::uint8_t { Trial, Full };

struct FoundLibrary {
    std::filesystem::path path;
    std::string title;  ///< its release and where it lies, as its file's name and folder tell them
};

/// A framework that can be asked what it makes of a graph, or that saves the answer.
class Runtime {
public:
    virtual ~Runtime() = default;

    /// In the usual places of this user and this machine. It loads none.
    virtual std::vector<FoundLibrary> findLibraries() const = 0;
    /// The command that gets one, where `findLibraries` looks.
    virtual std::string_view howToGet() const = 0;

    /// For the document's `sessionRequest`. A graph that the framework refuses is a result. Throws `Error` where the
    /// framework's answer cannot be had.
    virtual Session sessionOf(const Document& document, Depth depth, Progress& progress) const = 0;
    /// Throws `Error` unless `saved` can be the optimised form of `model`.
    virtual void checkSaved(const Document& model, const Document& saved) const = 0;
    /// Changes that may mend a finding of the analysis's session.
    virtual std::vector<fixes::Proposal> propose(const Analysis& analysis, const Problem& problem) const = 0;
    /// Runs the graph in the library, unoptimised and optimised. Throws `Error`.
    virtual RunResult run(const Analysis& analysis, const RunRequest& request, Progress& progress) const = 0;
    /// Of one run of the session. There is no tensor for a sequence or for strings. Throws `Error`.
    virtual std::vector<Tensor> outputsOf(const Analysis& analysis, const RunRequest& request,
                                          Progress& progress) const = 0;
};

/// That of the document's policy; null if it has none, or if the graph's ops are another framework's.
const Runtime* runtimeFor(const Document& document);

/// The model with the graph that its framework saved after optimising it. Throws `Error`.
Document attachOptimised(const Document& model, const Input& saved, Progress& progress);

}  // namespace kernelscope
