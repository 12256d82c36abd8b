#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/selection/trace.h"

namespace kernelscope {

struct Conversion;

/// Names a launch of one `Execution`. A node that runs as it is written, and a source, have the number of their node.
enum class LaunchId : std::uint32_t { None = UINT32_MAX };

/// One output of a launch or of a source. The default is a value that is absent, or known before anything runs.
struct LaunchOutput {
    LaunchId launch = LaunchId::None;
    std::uint32_t output = 0;

    friend bool operator==(const LaunchOutput&, const LaunchOutput&) = default;
};

/// One kernel that runs.
struct Launch {
    std::string name;
    Symbol op, backend;  ///< no backend where it has no kernel, or where that is not known
    /// The written nodes: none if the framework inserted it, several if it fused them. A node may be in several.
    std::vector<NodeId> standsFor;
    std::vector<LaunchOutput> inputs;
    std::shared_ptr<const Trace> trace;  ///< null for a conversion, and where it was only recorded
};

/// A conversion that runs, wherever it lies.
struct Insertion {
    const Conversion* conversion = nullptr;
    const Graph* graph = nullptr;  ///< that the conversion's ids refer to: the written graph, or a body
    NodeId owner = NodeId::None;   ///< the written node that it serves: its first reader, else its producer
};

/// One change to the nodes that run.
struct Rewrite {
    enum class Kind : std::uint8_t { Fold, Expand, Fuse };

    Kind kind = Kind::Fold;
    Reason why;
    std::vector<NodeId> removed;
    std::vector<LaunchId> added;
};

/// An edge that is followed only when someone asks, since later rewrites may move it: to a launch, to whatever gives a
/// written value, or to whatever arrives at a written input.
using Link = std::variant<LaunchOutput, Value, Use>;

/// Where what runs differs from the graph, conversions aside. `Rewriter` writes it and `Execution` reads it.
struct Rewrites {
    struct Added {
        Launch launch;  ///< without its inputs
        std::vector<Link> inputs;
        Insertion insertion;                      ///< if it is a conversion inside a body
        std::optional<std::uint32_t> conversion;  ///< if it is one of the selection's own, as it was recorded
    };
    /// What became of a node that does not run as it is written.
    struct Fate {
        std::optional<std::size_t> rewrite;  ///< the last one, in `log`; none if a record shows it unchanged
        std::vector<LaunchId> launches;
        std::vector<Link> outputs;
    };

    std::vector<Rewrite> log;
    std::vector<Added> added;
    std::map<NodeId, Fate> fates;
    /// The file that recorded all this; empty for a prediction.
    std::string recordedBy;
    /// The record is of a whole session: `added` holds every launch, in order, and every op has a fate.
    bool isWhole = false;
};

// The two highest bits of an id tell where its launch is stored.
inline constexpr std::uint32_t kFirstConversionLaunch = 1U << 30U, kFirstAddedLaunch = 2U << 30U;

}  // namespace kernelscope
