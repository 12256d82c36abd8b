#include "engine/selection/selection.h"

#include <algorithm>

namespace kernelscope {

Port Selection::state(Value value) const {
    const bool exists = value.present() && slotOf(value) < slots[indexOf(value.node) + 1].firstOutput;
    return exists ? states[slotOf(value)] : Port();
}

std::vector<std::uint32_t> Selection::conversionsTo(Use use) const {
    std::vector<std::uint32_t> chain;
    for (auto step = lastConversion[slotOf(use)]; step; step = conversions[*step].previous) chain.push_back(*step);
    std::ranges::reverse(chain);
    return chain;
}

}  // namespace kernelscope
