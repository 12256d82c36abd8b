#include "engine/frameworks/pytorch/strides.h"

#include <algorithm>

namespace kernelscope::pytorch {
namespace {

bool isChannelsLast(const Strides& tensor) {
    return tensor.steps.size() >= 4 && tensor.steps[1] == 1 && tensor.steps.back() > 1;
}

}  // namespace

void describeStrides(Symbol op, std::span<const Strides> inputs, Json& attributes) {
    if (op.view().starts_with("conv") && inputs.size() >= 2 && std::ranges::any_of(inputs.first(2), isChannelsLast))
        attributes.set("channels_last", true);
    if (op != "scaled_dot_product_attention") return;
    std::vector<std::int64_t> last, offsets;
    for (const Strides& input : inputs) {
        last.push_back(input.steps.empty() ? 1 : input.steps.back());
        offsets.push_back(input.offset);
    }
    if (std::ranges::count(last, 1) < std::ssize(last)) attributes.set("last_strides", Json::arrayOf(last));
    if (std::ranges::count(offsets, 0) < std::ssize(offsets)) attributes.set("storage_offsets", Json::arrayOf(offsets));
}

}  // namespace kernelscope::pytorch
