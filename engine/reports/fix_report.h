#pragma once

#include <iosfwd>

#include "engine/analysis/fixes.h"

namespace kernelscope {

void writeRepairAsText(const Analysis& analysis, const Repair& repair, std::ostream& out);
void writeRepairAsJson(const Analysis& analysis, const Repair& repair, std::ostream& out);

/// A line for each, with what it was checked by or why it was not.
void writeMarks(const CheckMarks& marks, std::ostream& out);
Json toJson(const CheckMarks& marks);

}  // namespace kernelscope
