#pragma once

#include <array>
#include <chrono>
#include <optional>

#include "engine/graph/document.h"

namespace kernelscope {

inline constexpr auto kOptimisationLevels = std::to_array<std::string_view>({"disabled", "basic", "extended", "all"});

/// Where a log or a session put a node.
struct PlacedNode {
    std::string name, op;  ///< both empty for every node
    Symbol backend;
    std::string why;  ///< in sentences, where the framework told it
};

/// How to learn what the real framework makes of a graph. Only the user fills it in, and no file holds it: libraries,
/// and some options, run code.
struct SessionRequest {
    std::filesystem::path library;  ///< the runtime, or a Python environment that holds it
    std::vector<std::filesystem::path> plugins;
    std::string level = "all";
    Json options, providerOptions;                  ///< each member is a string
    std::optional<std::chrono::seconds> timeLimit;  ///< on each answer; by default it grows with the weights
    bool namesOptimisers = false;                   ///< however large the model is

    /// A graph that the framework saved after optimising. It outranks the library.
    std::shared_ptr<const Document> saved;
    Graph savedOf;                       ///< the graph as it was when that was joined to it
    std::vector<PlacedNode> placements;  ///< of the saved graph's nodes, from a log
};

// These read what a user typed, and throw `Error` for that place.
/// From `KEY=VALUE`.
void setOption(Json& options, std::string_view text, std::string_view place);
std::chrono::seconds parseTimeLimit(std::string_view text, std::string_view place);

/// The document's request, or an empty one, for changing.
inline SessionRequest sessionRequestOf(const Document& document) {
    return document.sessionRequest ? *document.sessionRequest : SessionRequest();
}

inline Document withSessionRequest(Document document, SessionRequest request) {
    const bool isEmpty = request.library.empty() && !request.saved;
    document.sessionRequest = isEmpty ? nullptr : std::make_shared<const SessionRequest>(std::move(request));
    return document;
}

}  // namespace kernelscope
