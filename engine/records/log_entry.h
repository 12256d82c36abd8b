#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/base/files.h"
#include "engine/graph/document.h"
#include "engine/records/log_text.h"

namespace kernelscope::logs {

/// What one message says. It holds nothing that the message does not give.
struct LogEntry {
    std::string policy;    ///< the one that is nearest to the framework that wrote it
    std::string op, node;  ///< either may be empty; with neither, the message is about the whole graph
    std::string domain;
    std::string identity;  ///< what tells the node from others of its op, where it has no name
    std::vector<TensorType> inputs, outputs;
    std::vector<Kernel> kernels;
    Json attributes;
    Json options;  ///< keys of the target
    std::optional<Status> status;
    Symbol backend;  ///< the one that the node fell back to
    /// It gives dtypes, and our policy follows the rules that refused them.
    bool replayable = false;
    std::string message, diagnosis, sourceLine;

    bool refused = false;  ///< as in `Recorded`
    /// The backend that was asked first has no kernel, which tells one release from another.
    bool showsMissingKernel = false;
    /// The node ran where it was meant to, which is news only beside a model.
    bool unremarkable = false;
    std::string inputName;              ///< for the one input of a message that does not say which it is
    std::string withoutModel;           ///< ends the diagnosis where no model is open
    std::string ifAlone;                ///< ends it where no other message names a node or a value
    std::vector<std::string> releases;  ///< those that can have written it; empty for any
    /// Of a list: each is an entry of its own, and the list's entry is about the whole graph.
    std::vector<LogEntry> members;

    bool fails() const { return status == Status::Unmatched; }
    bool namesNode() const { return !op.empty() || !node.empty(); }
};

/// The op of a message that is about one node, but names none.
inline constexpr std::string_view kSomeOp = "An op";

/// One kind of message, known by some words of it.
struct MessageForm {
    std::string_view anchor;
    /// `before` runs back to the last message, and `after` starts behind the anchor and ends at the next.
    std::optional<LogEntry> (*read)(std::string_view before, Cursor& after);
};

/// How the names in a framework's messages lead to a model's nodes.
struct Naming {
    /// Whether a message that names `spoken` may mean a node of that op.
    bool (*meansOp)(std::string_view op, std::string_view spoken) = [](std::string_view op, std::string_view spoken) {
        return op == spoken;
    };
    /// The part of a node's name that is the same in every run.
    std::string_view (*lastingPartOf)(std::string_view name) = [](std::string_view name) { return name; };
    /// The framework never renames a node, so a name that the model lacks is of a node that it made.
    bool keepsNodeNames = false;
    /// The framework's release as `1.17`, if the log names just one.
    std::string (*releaseIn)(std::string_view log) = nullptr;
    /// How each of the framework's errors starts, also those that we cannot read.
    std::string_view errorMark;
    /// A message may name an op inside the model's own, or none. It then means a node that we expect to fail.
    bool namesInnerOps = false;
};

/// Failures first, each node once.
std::vector<LogEntry> entriesIn(const Input& log, Progress& progress);
/// For an error: what text must hold to be read as a log, and what to give instead.
std::string whatIsLookedFor();

}  // namespace kernelscope::logs
