#include "engine/selection/selection.h"

#include <algorithm>

namespace kernelscope {

Port Selection::state(Value value) const {
    return value.present() && value.output < graph[value.node].outputs.size() ? states[slotOf(value)] : Port();
}

std::vector<std::uint32_t> Selection::conversionsTo(Use use) const {
    std::vector<std::uint32_t> chain;
    for (auto step = lastConversion[slotOf(use)]; step; step = conversions[*step].previous) chain.push_back(*step);
    std::ranges::reverse(chain);
    return chain;
}

}  // namespace kernelscope
