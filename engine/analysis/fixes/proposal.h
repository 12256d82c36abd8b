#pragma once

#include <string>
#include <vector>

#include "engine/analysis/fixes.h"
#include "engine/ops/inference.h"

namespace kernelscope::fixes {

/// What a change of dtype can do to the values, mildest first.
enum class Loss : std::uint8_t { None, Rounding, HalfRange, Overflow, Truncation };
Loss lossOf(DType from, DType to);
/// Also true for float8, which no reference kernel holds.
bool isAnyFloat(DType dtype);
/// Mildest and nearest first.
std::vector<DType> substitutesFor(DType dtype);

struct DTypeChange {
    DType from, to;
    friend auto operator<=>(const DTypeChange&, const DTypeChange&) = default;
};

/// A change that is not checked yet.
struct Proposal {
    std::string title;
    std::vector<Edit> edits;
    std::vector<DTypeChange> changes;  ///< what values go through
    std::vector<std::string> code;
    std::size_t addedCasts = 0;

    // Of one that a session's finding calls for.
    std::shared_ptr<const SessionRequest> request;  ///< in place of the document's
    std::string risk, whereRun;
    bool optional = false;  ///< it changes what the model takes or gives

    bool reachesWorkingOps = false;  ///< their dtypes change too

    Loss loss() const;
};

/// The risks of the changes, and of any graph output whose dtype moved, in sentences.
std::string riskOf(const Proposal& proposal, const Analysis& before, const Analysis& after);

/// The lines of the user's framework.
std::string castLine(std::string_view dialect, std::string_view name, DType to);
/// Gives these sources and Casts, which all have one dtype, another.
std::vector<std::string> retypingLines(std::string_view dialect, const Graph& graph, std::span<const NodeId> sources,
                                       std::span<const NodeId> casts, DType to);
/// Where a model states the dtypes of its outputs, those that moved need a line too.
std::vector<std::string> outputLines(const Analysis& before, const Analysis& after);
std::string whereLinesWereRun(const Analysis& analysis);
std::string_view dialectOf(const Analysis& analysis);
OpLanguage languageOf(const Analysis& analysis);
/// Whether the value is a constant with an element that the dtype cannot hold.
bool overflowsIn(const Graph& graph, Value value, DType to);

/// Changes a dtype where it comes from: at the sources and Casts that give it to these ops.
std::vector<Proposal> proposeAtCause(const Analysis& analysis, const Graph& typed, const Problem& problem);
/// Puts each op that Casts can mend between Casts.
std::optional<Proposal> proposeCasts(const Analysis& analysis, const Graph& typed, const Problem& problem,
                                     Progress& progress);

/// Mends the functions that these ops call.
std::optional<Proposal> proposeInBodies(const Analysis& analysis, const Graph& typed, const Problem& problem,
                                        Progress& progress);
/// Whether one of its ops is refused for what the model declares of it.
bool hasClash(const Analysis& analysis, const Problem& problem);
std::vector<Proposal> proposeAtDeclaration(const Analysis& analysis, const Graph& typed, const Problem& problem);

std::vector<Fix> findOtherTargets(const Analysis& analysis, const Problem& problem, Progress& progress);
bool anotherTargetMayMend(ProblemKind kind);
std::optional<Fix> findFixInSession(const Analysis& analysis, const Problem& problem, Progress& progress);

/// Another document under the analysis's policy and registry.
std::shared_ptr<const Analysis> tryDocument(const Analysis& analysis, const Document& document, Progress& progress);
/// Whether something fails, or is in doubt, that did not before.
bool doesHarm(const Analysis& before, const Analysis& after);

}  // namespace kernelscope::fixes
