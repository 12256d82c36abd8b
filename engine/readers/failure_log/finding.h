#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/base/files.h"
#include "engine/graph/document.h"
#include "engine/readers/failure_log/log_text.h"

namespace kernelscope::logs {

/// What one message says. It holds nothing that the message does not give.
struct Finding {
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

    bool fails() const { return status == Status::Unmatched; }
};

/// One kind of message, known by some words of it.
struct MessageForm {
    std::string_view anchor;
    /// `before` runs back to the last message, and `after` starts behind the anchor and ends at the next.
    std::optional<Finding> (*read)(std::string_view before, Cursor& after);
};

std::span<const MessageForm> mindSporeMessages();
std::span<const MessageForm> paddleMessages();
std::span<const MessageForm> onnxRuntimeMessages();

/// Failures first, each node once.
std::vector<Finding> findingsIn(const Input& log, Progress& progress);

/// Whether the framework lets a tensor of the first dtype use a port of the second.
using Accepts = bool (*)(DType actual, DType declared);
/// The ports at fault and the nearest of the finding's own candidates.
std::string diagnoseCandidates(const Finding& finding, Accepts accepts);
/// `float16, float32 or int32`, each once.
std::string listedDTypes(const std::vector<DType>& dtypes);

}  // namespace kernelscope::logs
