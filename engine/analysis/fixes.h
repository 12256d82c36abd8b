#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/analysis/diff.h"
#include "engine/analysis/problems.h"
#include "engine/editing/edit.h"

namespace kernelscope {

/// A change that has been applied to a copy and selected again.
struct Fix {
    std::string title;              ///< `Make the input x float32`
    std::string problem;            ///< the title of the problem that it mends
    std::string risk;               ///< one or more sentences
    std::vector<std::string> code;  ///< the lines to write in the user's framework
    /// It gives up precision only to save conversions, or changes what the model takes or gives, so it is offered but
    /// not applied unasked.
    bool optional = false;
    std::vector<Edit> edits;
    Difference effect;                       ///< on the whole graph
    std::shared_ptr<const Analysis> result;  ///< of the fixed document, which it holds
    std::string whereRun;                    ///< a sentence: the releases in which lines like those of `code` were run
    bool losesPrecision = false;             ///< which is why it is optional
    bool checked = true;  ///< false where only a saved graph tells what runs, since that cannot be asked again
};

/// What it does to the whole graph, or why that is not known.
std::string effectTextOf(const Fix& fix);

/// The smallest change that mends the problem and leaves no other node without a kernel. It prefers the cause (a
/// source's dtype, a Cast's target) to Casts around each symptom.
std::optional<Fix> findFix(const Analysis& analysis, const Problem& problem, Progress& progress);
/// Fixes for the worst problems first, each on top of those before it. Optional ones come last, each on top of the
/// rest.
std::vector<Fix> planFixes(const Analysis& analysis, Progress& progress);

/// The edited document under the same policy and registry. Throws `Error` for a refused edit.
std::shared_ptr<const Analysis> whatIf(const Analysis& analysis, std::span<const Edit> edits, Progress& progress);

}  // namespace kernelscope
