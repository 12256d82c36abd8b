#pragma once

#include <iosfwd>

#include "engine/analysis/fixes.h"

namespace kernelscope {

/// The analysis with every fix of the plan that is not optional.
const Analysis& afterFixes(const Analysis& analysis, const std::vector<Fix>& plan);

void writeFixesAsText(const Analysis& analysis, const std::vector<Fix>& plan, std::ostream& out);
void writeFixesAsJson(const Analysis& analysis, const std::vector<Fix>& plan, std::ostream& out);
void writeDiffAsText(const Analysis& before, const Analysis& after, const Difference& difference, std::ostream& out);
void writeDiffAsJson(const Analysis& before, const Analysis& after, const Difference& difference, std::ostream& out);

}  // namespace kernelscope
