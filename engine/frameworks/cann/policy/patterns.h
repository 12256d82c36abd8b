#pragma once

#include "engine/frameworks/cann/policy/subject.h"

namespace kernelscope::cann {

/// How an op's rows arise where its ports list dtypes alone.
enum class Pattern : std::uint8_t { None, FormatAgnostic, Broadcast, Reduce };
Pattern patternNamed(std::string_view name);

/// The row with the dtypes of `row` that the pattern has for a heavy format, if the node's shapes allow one.
std::optional<Kernel> rowInFormat(Pattern pattern, const Subject& subject, Kernel row, Symbol format);

}  // namespace kernelscope::cann
