#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "engine/base/progress.h"
#include "engine/graph/document.h"
#include "engine/graph/order.h"
#include "engine/selection/policy.h"
#include "engine/selection/selection.h"

namespace kernelscope {

class TraceCache;
struct Analysis;
struct Problem;
struct Session;

struct Summary {
    std::array<std::size_t, 5> byStatus{};
    std::size_t fellBack = 0, assumed = 0, recorded = 0, differsFromRecord = 0;
    std::size_t casts = 0, transData = 0, copies = 0;
    std::int64_t convertedBytes = 0;  ///< an estimate, of the conversions whose size is known
    std::size_t unsizedConversions = 0;
    std::size_t conversionsOfWeights = 0;  ///< and of constants; a framework may do these only once

    std::size_t unknown = 0;   ///< the one status that `byStatus` lacks
    std::size_t refused = 0;   ///< of the unmatched
    bool failedInLog = false;  ///< as in `Document`

    bool failedInSession = false;  ///< the real framework refuses the graph, and names no node of it
    std::size_t launches = 0;      ///< the kernels of the real session; 0 without one

    /// Counts one op's outcome.
    void add(const Analysis& analysis, NodeId op);

    std::size_t count(Status status) const {
        return status == Status::Unknown ? unknown : byStatus[static_cast<std::size_t>(status)];
    }
    std::size_t ops() const;
    std::size_t conversions() const { return casts + transData + copies; }
    /// Some node is unmatched or unmapped, or a log or the real framework tells of another failure.
    bool fails() const {
        return count(Status::Unmatched) + count(Status::Unmapped) > 0 || failedInLog || failedInSession;
    }
    friend bool operator==(const Summary&, const Summary&) = default;
};

/// A document under one policy and registry. It never changes once published.
/// The `Selection`'s graph is the document's with types inferred and ops mapped; a node keeps its id.
struct Analysis : Selection {
    std::shared_ptr<const Document> document;
    const Policy* policy = nullptr;
    std::shared_ptr<const Registry> registry;
    Json options;  ///< the target's, with defaults filled in
    Readers readers;
    Summary summary;
    std::vector<Diagnostic> warnings;  ///< the reader's, then the analysis's own
    std::shared_ptr<const TraceCache> traces;
    /// What ran by a dump's record, to be read through `Execution`; null unless the dump shows the inserted ops.
    std::shared_ptr<const Selection> recordedRun;

    /// What the real framework made of the graph, if it was asked. The selection then tells of that.
    std::shared_ptr<const Session> session;
    std::optional<Diagnostic> whyNoSession;  ///< although the document asks for one; it is among the warnings too
    std::shared_ptr<const Profile> profile;  ///< the document's, joined through the session where there is one
    std::vector<std::optional<double>> launchTimes;  ///< from that profile, by id in the session's graph
    /// Set only where `graph` is the session's own: the problems are then those of the written graph.
    std::shared_ptr<const std::vector<Problem>> givenProblems;

    /// What a log recorded where it says so, else the verdict's. Counts, colours and exit codes use this.
    Status statusOf(NodeId op) const;
    /// Whether the op is unmatched because the framework refuses it on loading.
    bool isRefused(NodeId op) const;
    /// Whether the verdict is what was recorded; nothing where no record can be compared with it.
    std::optional<bool> agreesWithRecord(NodeId op) const;
    /// `POLICY (its rules), registry NAME (its framework and version)`, or the session's origin.
    std::string provenance() const;
};

std::shared_ptr<const Analysis> analyseWith(std::shared_ptr<const Document> document, const Policy& policy,
                                            std::shared_ptr<const Registry> registry, Progress& progress,
                                            const Analysis* previous = nullptr);

}  // namespace kernelscope
