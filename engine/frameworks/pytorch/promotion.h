#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/frameworks/pytorch/overload.h"
#include "engine/graph/port.h"

namespace kernelscope::pytorch {

struct Operand {
    std::size_t input = 0;
    DType dtype = DType::Unknown;
    bool hasDimensions = true;
};

/// What an op makes of its operands' dtypes.
struct Computation {
    DType dtype = DType::Unknown;  ///< that it computes in
    std::vector<DType> outputs;    ///< the last stands for any further ones; empty if not known
    /// The input that cannot be used together with the first operand.
    std::optional<std::size_t> misfit;
    bool promotes = false;

    DType output(std::size_t index) const;
};

std::vector<Operand> operandsOf(const Overload& overload, std::span<const Symbol> slots,
                                std::span<const TensorType> inputs);
Computation computationOf(const Overload& overload, std::span<const Operand> operands, const Json& attributes);
/// Unknown for a pair that does not promote, as float8 with anything else.
DType promoted(DType left, DType right);
/// An attribute's or a message's name for a dtype.
DType dtypeNamed(std::string_view name);
bool isFloat8(DType dtype);
inline bool isHalf(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

}  // namespace kernelscope::pytorch
