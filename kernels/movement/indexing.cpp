#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "kernels/cast/cast.h"
#include "kernels/execution/strided_loop.h"
#include "kernels/movement/movement.h"

namespace kernelscope::kernels {
namespace {

std::int64_t checkedIndex(std::int64_t index, std::int64_t length) {
    if (index < -length || index >= length) {
        throw KernelError(fmt::format("the index {} is outside an axis of {}", index, length));
    }
    return index < 0 ? index + length : index;
}

Tensor asIndices(const Tensor& indices) {
    if (!isInteger(indices.dtype())) throw KernelError(fmt::format("the indices are {}", nameOf(indices.dtype())));
    return cast(indices, DType::Int64);
}

[[noreturn]] void refuseShapes(const Tensor& x, const Tensor& other, std::string_view what) {
    throw KernelError(fmt::format("{} of shape {} do not fit {}", what, toText(other.shape()), toText(x.shape())));
}

/// Runs of `length` elements of a tensor, which read in order make a tensor of `shape`.
struct Runs {
    Tensor starts;
    std::int64_t length;
    Shape shape;
};

Tensor readRuns(const Tensor& x, const Runs& runs) {
    Tensor result(x.dtype(), runs.shape);
    const std::int64_t bytes = runs.length * x.elementBytes();
    for (std::int64_t i = 0; i < runs.starts.size(); ++i) {
        std::memcpy(result.mutableData() + i * bytes, x.data() + runs.starts.data<std::int64_t>()[i] * x.elementBytes(),
                    bytes);
    }
    return result;
}

Tensor writeRuns(const Tensor& x, const Runs& runs, const Tensor& updates) {
    requireSameDType(x, updates);
    if (updates.shape() != runs.shape) refuseShapes(x, updates, "updates");
    Tensor result = x.copy();
    const std::int64_t bytes = runs.length * x.elementBytes();
    for (std::int64_t i = 0; i < runs.starts.size(); ++i) {
        std::memcpy(result.mutableData() + runs.starts.data<std::int64_t>()[i] * x.elementBytes(),
                    updates.data() + i * bytes, bytes);
    }
    return result;
}

Runs elementRuns(const Tensor& x, const Tensor& indices, std::int64_t axis) {
    const std::size_t along = checkedAxis(axis, x.rank());
    if (indices.rank() != x.rank()) refuseShapes(x, indices, "indices");
    for (std::size_t other = 0; other < x.rank(); ++other) {
        if (other != along && indices.shape()[other] > x.shape()[other]) refuseShapes(x, indices, "indices");
    }
    Tensor starts = asIndices(indices).copy();
    Strides strides = stridesOf(x.shape());
    const std::int64_t stride = std::exchange(strides[along], 0);
    const StridedLoop loop(indices.shape(), strides);
    loop.forEachRow(16, [&](std::int64_t at, const StridedLoop::Offsets& from, std::int64_t count) {
        std::int64_t* row = starts.mutableData<std::int64_t>() + at;
        for (std::int64_t i = 0; i < count; ++i) {
            row[i] = from[0] + i * loop.step(0) + checkedIndex(row[i], x.shape()[along]) * stride;
        }
    });
    return {starts, 1, indices.shape()};
}

Runs tupleRuns(const Tensor& x, const Tensor& indices, std::int64_t batchAxes) {
    const auto rank = static_cast<std::int64_t>(x.rank());
    if (batchAxes < 0 || batchAxes >= std::ssize(indices.shape().dims)) refuseShapes(x, indices, "indices");
    const std::int64_t depth = indices.shape().dims.back();
    if (batchAxes + depth > rank) refuseShapes(x, indices, "indices");
    const std::int64_t batches = productOf(x.shape(), 0, batchAxes);
    if (batches != productOf(indices.shape(), 0, batchAxes)) refuseShapes(x, indices, "indices");

    Shape shape = indices.shape();
    shape.dims.pop_back();
    Tensor starts(DType::Int64, shape);
    shape.dims.insert(shape.dims.end(), x.shape().dims.begin() + batchAxes + depth, x.shape().dims.end());
    const Tensor tuples = asIndices(indices);
    const Strides strides = stridesOf(x.shape());
    for (std::int64_t i = 0; i < starts.size(); ++i) {
        std::int64_t start = i / (starts.size() / batches) * (x.size() / batches);
        for (std::int64_t k = 0; k < depth; ++k) {
            const std::int64_t axis = batchAxes + k;
            start += checkedIndex(tuples.data<std::int64_t>()[i * depth + k], x.shape()[axis]) * strides[axis];
        }
        starts.mutableData<std::int64_t>()[i] = start;
    }
    return {starts, productOf(x.shape(), batchAxes + depth, rank), shape};
}

}  // namespace

Tensor gather(const Tensor& x, const Tensor& indices, std::int64_t axis) {
    const std::size_t along = checkedAxis(axis, x.rank());
    const std::int64_t length = x.shape()[along];
    const std::int64_t inner = productOf(x.shape(), along + 1, x.rank());
    Shape shape = x.shape();
    shape.dims.insert(shape.dims.erase(shape.dims.begin() + along), indices.shape().dims.begin(),
                      indices.shape().dims.end());
    const Tensor picks = asIndices(indices);
    Tensor starts(DType::Int64, {productOf(x.shape(), 0, along), picks.size()});
    auto* start = starts.mutableData<std::int64_t>();
    for (std::int64_t outer = 0; outer < starts.shape()[0]; ++outer) {
        for (std::int64_t i = 0; i < picks.size(); ++i) {
            *start++ = (outer * length + checkedIndex(picks.data<std::int64_t>()[i], length)) * inner;
        }
    }
    return readRuns(x, {starts, inner, shape});
}

Tensor gatherElements(const Tensor& x, const Tensor& indices, std::int64_t axis) {
    return readRuns(x, elementRuns(x, indices, axis));
}

Tensor gatherNd(const Tensor& x, const Tensor& indices, std::int64_t batchAxes) {
    return readRuns(x, tupleRuns(x, indices, batchAxes));
}

Tensor scatterElements(const Tensor& x, const Tensor& indices, const Tensor& updates, std::int64_t axis) {
    return writeRuns(x, elementRuns(x, indices, axis), updates);
}

Tensor scatterNd(const Tensor& x, const Tensor& indices, const Tensor& updates) {
    return writeRuns(x, tupleRuns(x, indices, 0), updates);
}

}  // namespace kernelscope::kernels
