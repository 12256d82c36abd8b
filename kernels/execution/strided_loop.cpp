#include "kernels/execution/strided_loop.h"

#include <algorithm>

#include "kernels/execution/threads.h"
#include "kernels/tensor/tensor.h"

namespace kernelscope::kernels {

Shape broadcastOrRefuse(const Shape& left, const Shape& right) {
    auto shape = broadcastShapes(left, right);
    if (!shape) throw KernelError("the shapes " + toText(left) + " and " + toText(right) + " do not broadcast");
    return std::move(*shape);
}

Strides broadcastStrides(const Shape& from, const Shape& to) {
    Strides strides(to.rank(), 0);
    std::int64_t stride = 1;
    for (std::size_t back = 1; back <= from.rank(); ++back) {
        const Dim dim = from[from.rank() - back];
        if (back > to.rank() || (dim != 1 && dim != to[to.rank() - back])) {
            throw KernelError("the shape " + toText(from) + " does not broadcast to " + toText(to));
        }
        if (dim != 1) strides[to.rank() - back] = stride;
        stride *= dim;
    }
    return strides;
}

StridedLoop::StridedLoop(const Shape& result, std::initializer_list<Strides> operands) {
    m_axes.reserve(result.rank() + 1);
    for (std::size_t axis = result.rank(); axis-- > 0;) {
        m_size *= result[axis];
        if (result[axis] == 1) continue;
        Axis next{result[axis], {}};
        bool continuesInner = !m_axes.empty();
        for (std::size_t operand = 0; operand < operands.size(); ++operand) {
            next.strides[operand] = operands.begin()[operand][axis];
            continuesInner =
                continuesInner && next.strides[operand] == m_axes.back().strides[operand] * m_axes.back().length;
        }
        if (continuesInner) {
            m_axes.back().length *= next.length;
        } else {
            m_axes.push_back(next);
        }
    }
    if (m_axes.empty()) m_axes.push_back({1, {1, 1, 1}});
}

void StridedLoop::forEachRow(std::int64_t bytesPerElement, const RowWork& work) const {
    parallelFor(m_size, bytesPerElement, [&](std::int64_t begin, std::int64_t end) { walk(begin, end, work); });
}

void StridedLoop::walk(std::int64_t begin, std::int64_t end, const RowWork& work) const {
    std::vector<std::int64_t> position(m_axes.size());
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
        for (std::size_t axis = 1; axis < m_axes.size(); ++axis) {
            advance(axis, 1);
            if (position[axis] < m_axes[axis].length) break;
            advance(axis, -position[axis]);
        }
    }
}

}  // namespace kernelscope::kernels
