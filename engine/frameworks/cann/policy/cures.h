#pragma once

#include "engine/frameworks/cann/policy/options.h"

namespace kernelscope::cann {

/// For an op that is reduced though a kernel takes its dtypes.
std::vector<Reason> curesForReducing(Symbol op, Mode mode);
/// For an op that left AI Core only because it may not be narrowed.
Reason cureByAllowingFloat16();
/// The changed options, and the lines that give them to ATC.
std::optional<OtherTarget> targetFor(const Reason& cure, const Document& document);
/// The lines that give ATC a file of ops to keep in float32.
std::vector<std::string> linesForKeeping(const Document& document, std::string_view listFile);

}  // namespace kernelscope::cann
