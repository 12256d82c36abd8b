#include "engine/frameworks/cann/chips.h"

#include <algorithm>
#include <array>

#include "engine/base/text.h"

namespace kernelscope::cann {
namespace {

constexpr auto kChips = std::to_array<Chip>({
    {"Ascend910B1", "ascend910b", true},
    {"Ascend910B2", "ascend910b", true},
    {"Ascend910B2C", "ascend910b", true},
    {"Ascend910B3", "ascend910b", true},
    {"Ascend910B4", "ascend910b", true},
    {"Ascend910B4-1", "ascend910b", true},
    {"Ascend910_93", "ascend910_93", true},
    {"Ascend910_9391", "ascend910_93", true},
    {"Ascend910_9392", "ascend910_93", true},
    {"Ascend910_9381", "ascend910_93", true},
    {"Ascend910_9382", "ascend910_93", true},
    {"Ascend910_9372", "ascend910_93", true},
    {"Ascend910_9362", "ascend910_93", true},
    {"Ascend950", "ascend950", true},
    {"Ascend310B", "ascend310b", true},
    {"Ascend310B1", "ascend310b", true},
    {"Ascend310B4", "ascend310b", true},
    {"Ascend310P", "ascend310p"},
    {"Ascend310P1", "ascend310p"},
    {"Ascend310P3", "ascend310p"},
    {"Ascend910", "ascend910"},
    {"Ascend910A", "ascend910"},
    {"Ascend910B", "ascend910"},
    {"Ascend910ProA", "ascend910"},
    {"Ascend910ProB", "ascend910"},
    {"Ascend910PremiumA", "ascend910"},
    {"Ascend310", "ascend310"},
});

}  // namespace

std::span<const Chip> allChips() { return kChips; }

const Chip* findChip(std::string_view soc) {
    const auto* found =
        std::ranges::find_if(kChips, [soc](const Chip& chip) { return equalIgnoringCase(chip.soc, soc); });
    return found == kChips.end() ? nullptr : found;
}

}  // namespace kernelscope::cann
