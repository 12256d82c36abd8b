#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <vector>

#include "kernels/tensor/shape.h"

namespace kernelscope::kernels {

using Strides = std::vector<std::int64_t>;

/// NumPy's rules. Refuses shapes that conflict, naming both.
Shape broadcastOrRefuse(const Shape& left, const Shape& right);

/// Walks a dense result in rows, as long as can be, beside up to three operands with strides of their own.
class StridedLoop {
public:
    static constexpr std::size_t kMostOperands = 3;
    using Offsets = std::array<std::int64_t, kMostOperands>;
    /// Gets the row's offset in the result, its offsets in the operands, and its length; all in elements.
    using RowWork = std::function<void(std::int64_t, const Offsets&, std::int64_t)>;

    /// One operand, with these strides.
    StridedLoop(const Shape& result, const Strides& strides);
    /// Dense operands of these shapes. Refuses one that does not broadcast to the result.
    StridedLoop(const Shape& result, std::initializer_list<const Shape*> operands);

    /// An operand's stride along a row.
    std::int64_t step(std::size_t operand) const { return m_axes.front().strides[operand]; }
    void forEachRow(std::int64_t bytesPerElement, const RowWork& work) const;

private:
    struct Axis {
        std::int64_t length;
        Offsets strides;
    };

    // Axes of length 1 are dropped, so no tensor that fits in memory has more.
    static constexpr std::size_t kMostAxes = 64;

    void addOuter(const Axis& axis);
    void walk(std::int64_t begin, std::int64_t end, const RowWork& work) const;

    std::array<Axis, kMostAxes> m_axes;  // innermost first, with neighbours merged where every operand allows it
    std::size_t m_axisCount = 0;
    std::int64_t m_size = 1;
};

}  // namespace kernelscope::kernels
