#include "kernels/select_with_bytes_mask/rules.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernelscope::kernels {
namespace {

constexpr std::int64_t kRowBytes = 32;
constexpr std::int64_t kMaskElements = 16;
// No tensor is this long; clamping keeps the arithmetic on a file's absurd sizes from overflowing.
constexpr std::int64_t kLongest = std::int64_t{1} << 56;

std::int64_t roundedUp(std::int64_t value, std::int64_t unit) {
    return (std::min(value, kLongest) + unit - 1) / unit * unit;
}

std::int64_t saturatedProduct(std::int64_t left, std::int64_t right) {
    std::int64_t product = 0;
    return __builtin_mul_overflow(left, right, &product) ? kLongest : product;
}

}  // namespace

SelectShapeInfo paddedForSelect(const SelectOperands& operands) {
    const std::int64_t source = roundedUp(operands.shape.srcLastAxis, kRowBytes * 8 / bitsOf(operands.source));
    const std::int64_t maskUnit = std::max(kMaskElements, kRowBytes * 8 / bitsOf(operands.mask));
    return {operands.shape.firstAxis, source, roundedUp(std::max(operands.shape.maskLastAxis, source), maskUnit)};
}

std::vector<SelectRefusal> selectRefusals(const SelectOperands& operands) {
    const auto [firstAxis, srcLastAxis, maskLastAxis] = operands.shape;
    std::vector<SelectRefusal> refusals;
    const auto refuseMask = [&](SelectRule rule, std::int64_t actual) {
        refusals.push_back({rule, actual, paddedForSelect(operands).maskLastAxis});
    };
    if (const std::int64_t bytes = saturatedProduct(srcLastAxis, bitsOf(operands.source) / 8); bytes % kRowBytes != 0) {
        refusals.push_back({SelectRule::SourceRowBytes, bytes, paddedForSelect(operands).srcLastAxis});
    }
    if (const std::int64_t bytes = saturatedProduct(maskLastAxis, bitsOf(operands.mask) / 8); bytes % kRowBytes != 0) {
        refuseMask(SelectRule::MaskRowBytes, bytes);
    }
    if (maskLastAxis % kMaskElements != 0) refuseMask(SelectRule::MaskLastAxis, maskLastAxis);
    if (const std::int64_t size = saturatedProduct(firstAxis, srcLastAxis); operands.sourceSize != size) {
        refusals.push_back({SelectRule::SourceSize, operands.sourceSize, size});
    }
    if (const std::int64_t size = saturatedProduct(firstAxis, maskLastAxis); operands.maskSize != size) {
        refusals.push_back({SelectRule::MaskSize, operands.maskSize, size});
    }
    if (maskLastAxis < srcLastAxis) refuseMask(SelectRule::MaskTooShort, maskLastAxis);
    return refusals;
}

std::string describe(const SelectRefusal& refusal) {
    constexpr std::array kSentences{
        "a source row has {} bytes, which is no multiple of 32; srcLastAxis {} would pass",
        "a mask row has {} bytes, which is no multiple of 32; maskLastAxis {} would pass",
        "maskLastAxis is {}, which is no multiple of 16; {} would pass",
        "the source has {} elements, but firstAxis times srcLastAxis is {}",
        "the mask has {} elements, but firstAxis times maskLastAxis is {}",
        "maskLastAxis is {}, which is less than srcLastAxis; {} would pass",
    };
    return fmt::format(fmt::runtime(kSentences[static_cast<std::size_t>(refusal.rule)]), refusal.actual,
                       refusal.passes);
}

}  // namespace kernelscope::kernels
