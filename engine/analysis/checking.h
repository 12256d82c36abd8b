#pragma once

#include "engine/analysis/analysis.h"
#include "engine/analysis/marks.h"

namespace kernelscope {

CheckMark checkSelects(const Analysis& original, const Analysis& changed);
/// Checks the changed graph as far as the means at hand allow: a runtime if its document names one, and the original's
/// samples if it has any.
CheckMarks checkChange(const Analysis& original, const Analysis& changed, double tolerance, Progress& progress);
/// `selects: yes; valid: yes; loads: not checked; same numbers: not checked`.
std::string marksLine(const CheckMarks& marks);
std::string_view nameOf(CheckMark::State state);

}  // namespace kernelscope
