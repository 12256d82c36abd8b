#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/analysis/analysis.h"
#include "engine/analysis/marks.h"

namespace kernelscope {

inline constexpr double kUsualHeadroom = 2;

struct PrecisionRequest {
    DType to = DType::Float16;  ///< or bfloat16
    double tolerance = kUsualTolerance;
    /// Each is a node's name, a scope or an op type. Where both name a node, it is kept.
    std::vector<std::string> keep, release;
    bool narrowsInterface = false;  ///< the inputs and outputs change their dtypes too
    /// By this factor, inputs that the samples lack may give larger values.
    double headroom = kUsualHeadroom;
};

/// Why an op stays in float32.
enum class WideCause : std::uint8_t {
    Asked,
    NoKernel,   ///< on the target, or in the op's definition
    Overflow,   ///< a value at one of its ports is too large
    Underflow,  ///< a constant would round to zero
    Positions,  ///< it computes sizes, indices or angles
    Quantised,
    Error,    ///< the search needed it to meet the tolerance
    Between,  ///< narrowing it would only add Casts
};
std::string_view nameOf(WideCause cause);

/// Neighbours that stay wide for one cause.
struct WideGroup {
    WideCause cause = WideCause::Error;
    std::string why;          ///< a sentence, with figures
    std::vector<NodeId> ops;  ///< in running order
};

/// One choice that was run.
struct PrecisionTrial {
    std::size_t keptWide = 0;
    double error = 0;  ///< infinite where values were lost
};

struct PrecisionResult {
    PrecisionRequest request;
    std::shared_ptr<const Analysis> converted;  ///< nodes keep their ids
    std::vector<WideGroup> groups;              ///< in running order
    std::size_t floatOps = 0, keptWide = 0;     ///< Casts are in neither
    std::size_t casts = 0;                      ///< that the conversion adds
    std::size_t castsOfConstants = 0;           ///< of those; a runtime does them once
    std::vector<NodeId> raisedOnTarget;         ///< narrow ops that the target computes in float32 all the same

    double error = 0;                    ///< of the converted model, on the worst sample
    double plainError = 0;               ///< with no op kept wide
    std::optional<double> errorAsGiven;  ///< of a model that has 16-bit floats already, against the same widened
    std::size_t samples = 0;
    bool hasMadeUpValues = false;  ///< some input or weight is random, so the ranges mean little
    std::vector<PrecisionTrial> trials;
    CheckMarks marks;

    /// For tools that convert the original model themselves. It also has the ops whose constants we changed instead.
    std::vector<std::string> keepList;
    std::vector<std::string> changes;  ///< a sentence for each kind of constant that has another value now
    std::vector<std::string> notes;

    /// The converted model fails a check that the original passes.
    std::string spoilt;

    bool isMet() const;
};

/// Converts the model, and keeps in float32 only what its document's samples show to need it. Throws `Error`.
PrecisionResult choosePrecision(const Analysis& analysis, const PrecisionRequest& request, Progress& progress);
/// The error of a converted model, such as one read back from its file, on the original's samples. Throws `Error`.
double errorOfConverted(const Analysis& original, const Analysis& converted, Progress& progress);

}  // namespace kernelscope
