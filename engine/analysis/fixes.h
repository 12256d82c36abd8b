#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <map>
#include <set>
#include "engine/analysis/diff.h"
#include "engine/analysis/marks.h"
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
    /// Another target, for the model as it is. It takes the place of the other fixes, and is always optional.
    bool isAlternative = false;
    bool hasOwnLines = false;  ///< `code` is not to be read off the written model
    std::string gain;          ///< what the counts of `effect` do not show
    /// In a large graph, this many other fixes share its `result`. Its `effect` is then on the ops around it alone.
    std::size_t checkedWith = 0;
    CheckMarks marks;  ///< in a plan, those that are not optional were checked as one
};

/// What it does to the whole graph, or why that is not known.
std::string effectTextOf(const Fix& fix);

struct FixOrReason {
    std::optional<Fix> fix;
    std::string whyNone;  ///< a sentence
};

/// The smallest change that mends the problem and makes nothing else worse. It prefers the cause (a source's dtype, a
/// Cast's target) to Casts around each symptom, unless that would change what a model takes, gives or computes
/// elsewhere.
FixOrReason findFixOrReason(const Analysis& analysis, const Problem& problem, Progress& progress);
std::optional<Fix> findFix(const Analysis& analysis, const Problem& problem, Progress& progress);
/// Fixes for the worst problems first, each on top of those before it. Optional ones come last, each on top of the
/// rest.
std::vector<Fix> planFixes(const Analysis& analysis, Progress& progress);

struct RepairRequest {
    /// The titles of the problems to mend, even if their fixes are optional; empty for all.
    std::set<std::string> problems;
    double tolerance = kUsualTolerance;
};

struct Repair {
    std::vector<Fix> fixes;  ///< as `planFixes` gives them
    std::map<std::string, std::string> whyNoFix;
    std::string withdrawn;  ///< why there are no fixes, although our rules found some

    /// A sentence, or nothing. The problem is one of the last result's.
    std::string whyNoFixFor(const Problem& problem) const;
};
Repair planRepair(const Analysis& analysis, const RepairRequest& request, Progress& progress);

/// The edited document under the same policy and registry. Throws `Error` for a refused edit.
std::shared_ptr<const Analysis> whatIf(const Analysis& analysis, std::span<const Edit> edits, Progress& progress);

}  // namespace kernelscope
