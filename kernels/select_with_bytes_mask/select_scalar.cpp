#include "kernels/select_with_bytes_mask/select_rows.h"

namespace kernelscope::kernels {
namespace {

template <typename Bits, typename Mask>
void select(const SelectBlock& block) {
    const auto* source = static_cast<const Bits*>(block.source);
    const auto* mask = static_cast<const Mask*>(block.mask);
    const Bits scalar = *static_cast<const Bits*>(block.scalar);
    for (std::int64_t row = 0; row < block.shape.firstAxis; ++row) {
        for (std::int64_t column = 0; column < block.shape.srcLastAxis; ++column) {
            const std::int64_t at = row * block.shape.srcLastAxis + column;
            const bool picksFirst = mask[row * block.shape.maskLastAxis + column] == 0;
            static_cast<Bits*>(block.result)[at] = picksFirst == block.scalarFirst ? scalar : source[at];
        }
    }
}

template <typename Bits>
constexpr SelectTable::value_type kByMask{select<Bits, std::uint8_t>, select<Bits, std::uint16_t>,
                                          select<Bits, std::uint32_t>};

}  // namespace

const SelectTable kScalarSelectTable{kByMask<std::uint16_t>, kByMask<std::uint32_t>};

}  // namespace kernelscope::kernels
