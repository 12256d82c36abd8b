#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/graph/graph.h"
#include "engine/graph/kernel.h"

namespace kernelscope {

struct Target {
    std::string policy;
    std::string registry;  ///< a built-in registry's name or a path; empty for the policy's own
    /// The other keys: the policy's options, `opsets`, `dims` and `disabled_backends`.
    Json options;
    friend bool operator==(const Target&, const Target&) = default;
};

struct ProfileRow;

/// What a profile measured, by node name.
struct Profile {
    std::string origin;
    std::map<std::string, double, std::less<>> microseconds;
    double total = 0;  ///< of every row, whether or not it names a node
    /// As they were read, for joining them again once a session tells what ran. Null for a profile without a model.
    std::shared_ptr<const std::vector<ProfileRow>> rows;
    double unjoined = 0;  ///< of the rows that name no node
    std::string warning;  ///< the cause of the document's warning about those
};

struct ModelFile;
struct SavedText;
struct SessionRequest;

/// One run's inputs, by name. Each is a tensor file's whole path, or a recipe such as `random`.
using InputSample = std::map<std::string, std::string, std::less<>>;

/// All that was opened. It is a value: an edit makes a new one, which shares what did not change.
struct Document {
    std::string name;
    Graph graph;
    Target target;
    KernelTable kernels;
    /// The name of the `Dialect` whose ops the graph holds; empty if they are the policy's own.
    std::string dialect;
    /// What holds for every verdict on this input, such as a release that our rules do not describe.
    std::vector<std::string> notices;

    // The rest is not saved.
    std::filesystem::path path;  ///< empty for pasted text, samples and new graphs
    std::string format;          ///< the reader's name
    std::vector<Diagnostic> warnings;
    std::vector<std::filesystem::path> alternatives;  ///< the other passes of a dump folder
    std::shared_ptr<const Profile> profile;
    /// The graph file as it was read, so that saving keeps its layout, comments and unknown keys.
    std::shared_ptr<const SavedText> savedText;
    /// The other files that were read for it: a log, a profile, external weights.
    std::vector<std::filesystem::path> companions;
    /// A log tells of a failure that belongs to no node. A notice has its words.
    bool failedInLog = false;
    std::shared_ptr<const ModelFile> modelFile;  ///< null unless it is a model that can be written again
    /// How to learn what the real framework makes of the graph; null for our prediction alone.
    std::shared_ptr<const SessionRequest> sessionRequest;

    std::vector<InputSample> samples;  ///< these are saved
};

}  // namespace kernelscope
