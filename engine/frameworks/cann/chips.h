#pragma once

#include <span>
#include <string_view>

namespace kernelscope::cann {

/// A value of ATC's `--soc_version`.
struct Chip {
    std::string_view soc;
    std::string_view folder;  ///< of its op information in an installation
    /// Its matrix unit computes in float32 too. Such chips also have bfloat16.
    bool hasFloat32Cube = false;
};

/// The default comes first.
std::span<const Chip> allChips();
/// Null for a name that we do not know.
const Chip* findChip(std::string_view soc);

}  // namespace kernelscope::cann
