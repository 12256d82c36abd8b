#include "kernels/execution/strided_loop.h"

#include <algorithm>

#include "kernels/execution/threads.h"
#include "kernels/tensor/tensor.h"

namespace kernelscope::kernels {
namespace {

[[noreturn]] void refuseBroadcast(const Shape& from, const Shape& to) {
    throw KernelError("the shape " + toText(from) + " does not broadcast to " + toText(to));
}

}  // namespace

Shape broadcastOrRefuse(const Shape& left, const Shape& right) {
    auto shape = broadcastShapes(left, right);
    if (!shape) throw KernelError("the shapes " + toText(left) + " and " + toText(right) + " do not broadcast");
    return std::move(*shape);
}

StridedLoop::StridedLoop(const Shape& result, const Strides& strides) {
    for (std::size_t axis = result.rank(); axis-- > 0;) addOuter({result[axis], {strides[axis]}});
    if (m_axisCount == 0) m_axes[m_axisCount++] = {1, {1, 1, 1}};
}

StridedLoop::StridedLoop(const Shape& result, std::initializer_list<const Shape*> operands) {
    Offsets dense{1, 1, 1};
    for (const Shape* shape : operands) {
        if (shape->rank() > result.rank()) refuseBroadcast(*shape, result);
    }
    for (std::size_t back = 1; back <= result.rank(); ++back) {
        Axis axis{result[result.rank() - back], {}};
        for (std::size_t operand = 0; operand < operands.size(); ++operand) {
            const Shape& shape = *operands.begin()[operand];
            if (back > shape.rank() || shape[shape.rank() - back] == 1) continue;
            if (shape[shape.rank() - back] != axis.length) refuseBroadcast(shape, result);
            axis.strides[operand] = dense[operand];
            dense[operand] *= axis.length;
        }
        addOuter(axis);
    }
    if (m_axisCount == 0) m_axes[m_axisCount++] = {1, {1, 1, 1}};
}

inline void StridedLoop::addOuter(const Axis& axis) {
    m_size *= axis.length;
    if (axis.length <= 1) return;
    bool continuesInner = m_axisCount > 0;
    for (std::size_t operand = 0; continuesInner && operand < kMostOperands; ++operand) {
        const Axis& inner = m_axes[m_axisCount - 1];
        continuesInner = axis.strides[operand] == inner.strides[operand] * inner.length;
    }
    if (continuesInner) {
        m_axes[m_axisCount - 1].length *= axis.length;
    } else {
        m_axes.at(m_axisCount++) = axis;
    }
}

void StridedLoop::forEachRow(std::int64_t bytesPerElement, const RowWork& work) const {
    parallelFor(m_size, bytesPerElement, [&](std::int64_t begin, std::int64_t end) { walk(begin, end, work); });
}

void StridedLoop::walk(std::int64_t begin, std::int64_t end, const RowWork& work) const {
    std::array<std::int64_t, kMostAxes> position{};
    Offsets offsets{};
    const auto advance = [&](std::size_t axis, std::int64_t steps) {
        position[axis] += steps;
        for (std::size_t operand = 0; operand < kMostOperands; ++operand) {
            offsets[operand] += steps * m_axes[axis].strides[operand];
        }
    };
    std::int64_t rest = begin;
    for (std::size_t axis = 0; rest > 0; rest /= m_axes[axis++].length) advance(axis, rest % m_axes[axis].length);

    for (std::int64_t at = begin; at < end;) {
        const std::int64_t length = std::min(m_axes.front().length - position.front(), end - at);
        work(at, offsets, length);
        at += length;
        if (position.front() != 0) advance(0, -position.front());
        for (std::size_t axis = 1; axis < m_axisCount; ++axis) {
            advance(axis, 1);
            if (position[axis] < m_axes[axis].length) break;
            advance(axis, -position[axis]);
        }
    }
}

}  // namespace kernelscope::kernels
