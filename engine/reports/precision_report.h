#pragma once

#include <filesystem>
#include <iosfwd>

#include "engine/precision/precision.h"

namespace kernelscope {

inline constexpr std::string_view kMadeUpSamples =
    "Some values were made up, so the ranges mean little: real inputs may overflow where these did not. Give real "
    "sample inputs.";
inline constexpr std::string_view kPrecisionCaveat =
    "Rounding is modelled at each op's ports, on this CPU. How a device adds up inside a kernel is not.";

/// Whether the tolerance is met, and at what cost, in a few sentences.
std::string headlineOf(const PrecisionResult& result);
/// What the target, or the model as it was given, has to do with it. A sentence each.
std::vector<std::string> remarksOn(const PrecisionResult& result);
/// `12 Add, 8 Pow and 1 Div`.
std::string opTypesOf(const Graph& graph, std::span<const NodeId> ops);

/// `all` lists every group and node.
void writePrecisionText(const PrecisionResult& result, bool all, std::ostream& out);
void writePrecisionJson(const PrecisionResult& result, std::ostream& out);
/// A name on each line; or a JSON list, if the file's name ends in `.json`. Throws `Error`.
void saveKeepList(const PrecisionResult& result, const std::filesystem::path& path);

}  // namespace kernelscope
