#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "kernels/tensor/dtype.h"

namespace kernelscope::kernels {

inline constexpr std::array kSelectSourceDTypes{DType::Float16, DType::Float32};
inline constexpr std::array kSelectMaskDTypes{DType::Bool,   DType::Int8,  DType::UInt8, DType::Int16,
                                              DType::UInt16, DType::Int32, DType::UInt32};

/// The source is `firstAxis` rows of `srcLastAxis` elements, the mask as many rows of `maskLastAxis`.
struct SelectShapeInfo {
    std::int64_t firstAxis = 0;
    std::int64_t srcLastAxis = 0;
    std::int64_t maskLastAxis = 0;
};

struct SelectOperands {
    DType source;
    DType mask;
    std::int64_t sourceSize;
    std::int64_t maskSize;
    SelectShapeInfo shape;
};

enum class SelectRule { SourceRowBytes, MaskRowBytes, MaskLastAxis, SourceSize, MaskSize, MaskTooShort };

struct SelectRefusal {
    SelectRule rule;
    std::int64_t actual;  ///< the offending number: bytes for the two row rules, else elements
    std::int64_t passes;  ///< the last axis to pad to, or for the two size rules the size needed
};

/// Every rule of Ascend C's SelectWithBytesMask that the operands break. Their dtypes must be among those above.
std::vector<SelectRefusal> selectRefusals(const SelectOperands& operands);
/// The smallest padding of both last axes that breaks no rule.
SelectShapeInfo paddedForSelect(const SelectOperands& operands);
std::string describe(const SelectRefusal& refusal);

}  // namespace kernelscope::kernels
