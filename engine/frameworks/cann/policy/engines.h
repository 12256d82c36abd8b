#pragma once

#include "engine/frameworks/cann/policy/op_table.h"

namespace kernelscope::cann {

/// Why AI Core does not take the node; nothing if it does.
std::optional<Reason> aiCoreRefusal(const Subject& subject, const OpTable& table, Mode mode, std::string_view modeName);
/// The same for AI CPU, which lists the op and would run the node with the ports of `kernel`.
std::optional<Reason> aiCpuRefusal(const Subject& subject, const OpTable& table, const Kernel& kernel);
/// Whether the row has every dtype that `customize_dtypes` names.
bool hasCustomDTypes(const Subject& subject, const Kernel& row);
/// A narrower kernel exists, which only the precision mode kept from the node.
bool isForbiddenByMode(const Reason& refusal);

}  // namespace kernelscope::cann
