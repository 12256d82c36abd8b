#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/analysis/analysis.h"

namespace kernelscope {

/// Worst first, but for `Unknown`, which ranks before `Conversions`.
enum class ProblemKind : std::uint8_t {
    NoKernel,
    Unmapped,
    DiffersFromRecord,
    Warning,
    FellBack,
    LostPrecision,
    Raised,
    Conversions,
    Unknown,
};
std::string_view nameOf(ProblemKind kind);

/// Nodes that have the same trouble for the same cause.
struct Problem {
    ProblemKind kind = ProblemKind::NoKernel;
    std::string title;          ///< `Conv2D reduced to float16`
    std::string cause;          ///< a sentence, then one for each cure that is known
    std::vector<NodeId> nodes;  ///< costliest first; for conversions, their readers; none if a session names none
    std::int64_t bytes = 0;     ///< an estimate: the conversions' traffic, else the nodes' outputs
    std::optional<double> microseconds;  ///< from the document's profile
    bool harmless = false;               ///< the profile shows that it takes under 2% of the time
    std::vector<Reason> reasons;         ///< what `cause` is worded from; none where it is a log's diagnosis
    bool someUnsized = false;            ///< `bytes` leaves out a conversion whose size is not known

    Symbol op;                        ///< empty where the title is its rule's own, or a record's words are the cause
    DType dtype = DType::Unknown;     ///< that has no kernel, or that the op runs in instead
    DType ownDType = DType::Unknown;  ///< that the graph gives an op which is raised or reduced, or falls back
    Symbol backend;                   ///< that it fell back to
};

/// Nothing is wrong, but something could be faster.
bool isAdvice(const Problem& problem);
/// The framework does it on purpose, because it is better so.
bool isDeliberate(const Problem& problem);

/// By kind, then by measured time or estimated bytes.
std::vector<Problem> findProblems(const Analysis& analysis);

}  // namespace kernelscope
