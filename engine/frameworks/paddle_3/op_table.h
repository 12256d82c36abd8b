#pragma once

#include <span>

#include "engine/registry/registry.h"

namespace kernelscope::paddle3 {

inline const Symbol kCpu{"CPU"}, kOneDnn{"ONEDNN"}, kGpu{"GPU"}, kGpuDnn{"GPUDNN"};
inline constexpr std::string_view kBuiltInRegistry = "paddle-3.3";

/// An op's row of Paddle's table, with the keys that the registry's generator writes. Null for an op that it lacks.
const Json& rowOf(Symbol op, const Registry& registry);
/// For what has no target at hand: reading a file or a message.
const Registry& builtInRegistry();

/// The input's name in the table; by its place if the node gives no slots.
std::string_view slotOf(const Json& row, std::span<const Symbol> slots, std::size_t input);
bool isAmong(std::string_view name, const Json& names);
bool isAmong(std::string_view name, std::initializer_list<std::string_view> names);
/// Unknown for `Undefined`.
DType dtypeNamed(std::string_view name);

}  // namespace kernelscope::paddle3
