#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/selection/selection.h"
#include "engine/session/session_request.h"

namespace kernelscope {

/// What one node of the optimised graph is to the written one.
struct Descent {
    std::vector<NodeId> standsFor;  ///< none if it was inserted, or if its origin was not found
    /// The written node that its time counts for: the chief of those, or for an inserted node the one that it serves.
    NodeId chief = NodeId::None;
    std::optional<ConversionKind> inserted;
    /// For each output, the written value that it holds, perhaps in another dtype or format. Absent for one of its own.
    std::vector<Value> holds;
    std::vector<Symbol> formats;  ///< of the outputs
    bool unnamed = false;
};

/// What became of one written op.
struct Fate {
    enum class Kind : std::uint8_t {
        Runs,
        Folded,  ///< worked out once, on loading
        Merged,  ///< its twin gives the same value
        Removed,
    };
    Kind kind = Kind::Removed;
    std::vector<NodeId> launches;  ///< in the optimised graph
    NodeId twin = NodeId::None;
    bool inConversion = false;  ///< of a removed Cast: an inserted one does its work too
};

struct Lineage {
    std::vector<Descent> descents;  ///< by id in the optimised graph
    std::vector<Fate> fates;        ///< by written id

    const Descent& of(NodeId launch) const { return descents[indexOf(launch)]; }
    const Fate& fateOf(NodeId written) const { return fates[indexOf(written)]; }
};

/// What the real framework made of a graph. It is a record, and outranks what our rules predict.
struct Session {
    struct Launch {
        Symbol backend;
        bool backendIsAssumed = false;
        std::string whyThere;       ///< the framework's own reason for passing over the first backend
        std::size_t partition = 0;  ///< from 1, where a backend compiles several nodes into one
        Reason whyInserted;
        std::vector<std::string> optimisers;  ///< of an inserted node
    };
    /// A finding that only the optimised graph shows.
    struct Remark {
        NodeId node = NodeId::None;  ///< written
        Reason why;
        std::vector<Reason> cures;
        std::optional<Status> status;  ///< none for a warning
    };
    struct Failure {
        std::string message;  ///< the framework's
        /// Set where the graph loads unless it is optimised: the cause, and a request with which it loads.
        std::optional<Reason> ofOptimiser;
        std::optional<SessionRequest> cure;
    };

    std::string origin;    ///< the release, level and processor, or the file
    std::string registry;  ///< the built-in one of that release; may be empty
    Json options;          ///< of the target, where the session shows that they are other than the document says
    std::vector<std::string> caveats;
    std::optional<Failure> failure;  ///< then there is no graph
    bool canBeAskedAgain = false;    ///< a library made it

    Graph graph;  ///< as it runs, with every type inferred
    Json opsets;
    Lineage lineage;
    std::vector<Launch> launches;  ///< by id in `graph`
    Symbol firstBackend;
    std::vector<std::string> optimisers;                   ///< all that changed the graph, in order
    std::vector<std::vector<std::string>> optimisersOfOp;  ///< by written id; empty where that is not known
    std::vector<Remark> remarks;
    std::string guessAtCause;  ///< how a remark ends for which no known cause applies

    /// A partition counts as one.
    std::size_t kernelCount() const;
    const Launch& operator[](NodeId launch) const { return launches[indexOf(launch)]; }
};

}  // namespace kernelscope
