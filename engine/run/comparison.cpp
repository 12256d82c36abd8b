#include "engine/run/comparison.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "kernels/cast/cast.h"
#include "kernels/execution/threads.h"

namespace kernelscope {
namespace {

constexpr std::int64_t kChunk = 1 << 14;

/// A piece at a time, so that a large tensor is never copied whole.
template <typename Visit>
void forEachChunk(std::int64_t size, Visit visit) {
    for (std::int64_t first = 0; first < size; first += kChunk) {
        kernels::ThreadSettings::checkpoint();
        visit(first, std::min(kChunk, size - first));
    }
}

Tensor chunkOf(const Tensor& tensor, std::int64_t first, std::int64_t count, DType dtype = DType::Float64) {
    return kernels::cast(tensor.part(first, count), dtype);
}

bool agree(double reference, double actual) {
    return reference == actual || (std::isnan(reference) && std::isnan(actual));
}

class Tally {
public:
    explicit Tally(std::int64_t elements) : m_result{.elements = elements} {}

    void add(std::int64_t at, double reference, double actual) {
        if (std::isfinite(reference)) m_largest = std::max(m_largest, std::abs(reference));
        if (!agree(reference, actual)) addDiffering(at, reference, actual, false);
    }

    void addDiffering(std::int64_t at, double reference, double actual, bool wrapped) {
        if (m_result.differing++ == 0) m_result.first = m_result.worst = at;
        const bool brokenBefore = m_result.breaks();
        if (std::isnan(actual)) ++m_result.nans;
        if (wrapped || (std::isinf(actual) && std::isfinite(reference))) ++m_result.overflows;
        const double error = std::abs(actual - reference);
        const bool farthest = std::isfinite(error) && error > m_result.absolute;
        if (farthest) m_result.absolute = error;
        if (!brokenBefore && (farthest || m_result.breaks())) m_result.worst = at;
    }

    Deviation result() const {
        Deviation result = m_result;
        result.relative = m_largest > 0 ? result.absolute / m_largest : result.absolute > 0 ? 1 : 0;
        return result;
    }

private:
    Deviation m_result;
    double m_largest = 0;
};

/// As integers, since a double cannot tell large neighbours apart.
Deviation compareIntegers(const Tensor& reference, const Tensor& actual) {
    Tally tally(reference.size());
    forEachChunk(reference.size(), [&](std::int64_t first, std::int64_t count) {
        const auto wanted = reference.part(first, count).integers();
        const auto fitted = chunkOf(reference, first, count, actual.dtype()).integers();
        const auto got = actual.part(first, count).integers();
        for (std::int64_t i = 0; i < count; ++i) {
            tally.add(first + i, wanted[i], wanted[i]);
            if (got[i] != wanted[i]) tally.addDiffering(first + i, wanted[i], got[i], fitted[i] != wanted[i]);
        }
    });
    return tally.result();
}

/// A complex tensor as its real and imaginary parts, side by side.
Tensor partsOf(const Tensor& tensor) {
    const Tensor wide = kernels::cast(tensor, DType::Complex128);
    return Tensor::fromBytes(DType::Float64, {2 * wide.size()}, wide.data(), wide.byteCount());
}

auto severityOf(const Deviation& difference) {
    return std::tuple(difference.breaks(), difference.flipped, difference.relative, difference.any());
}

}  // namespace

Deviation compare(const Tensor& reference, const Tensor& actual) {
    if (reference.shape() != actual.shape()) return {.elements = reference.size(), .shapesDiffer = true};
    if (identical(reference, actual)) return {.elements = reference.size()};
    if (isInteger(reference.dtype()) && isInteger(actual.dtype())) return compareIntegers(reference, actual);
    if (isComplex(reference.dtype())) {
        Deviation parts = compare(partsOf(reference), partsOf(actual));
        if (parts.any()) std::tie(parts.first, parts.worst) = std::pair(*parts.first / 2, *parts.worst / 2);
        return parts;
    }
    Tally tally(reference.size());
    forEachChunk(reference.size(), [&](std::int64_t first, std::int64_t count) {
        const Tensor wanted = chunkOf(reference, first, count);
        const Tensor got = chunkOf(actual, first, count);
        for (std::int64_t i = 0; i < count; ++i) tally.add(first + i, wanted.data<double>()[i], got.data<double>()[i]);
    });
    Deviation result = tally.result();
    if (reference.dtype() == DType::Bool) result.flipped = result.differing;
    return result;
}

Deviation compare(const std::vector<Tensor>& reference, const std::vector<Tensor>& actual) {
    Deviation total;
    Deviation worst;
    for (std::size_t output = 0; output < std::min(reference.size(), actual.size()); ++output) {
        if (!reference[output] || !actual[output]) continue;
        const Deviation one = compare(reference[output], actual[output]);
        total.elements += one.elements;
        total.differing += one.differing;
        total.overflows += one.overflows;
        total.nans += one.nans;
        total.flipped += one.flipped;
        total.absolute = std::max(total.absolute, one.absolute);
        total.relative = std::max(total.relative, one.relative);
        total.shapesDiffer = total.shapesDiffer || one.shapesDiffer;
        if (severityOf(one) <= severityOf(worst)) continue;
        worst = one;
        std::tie(total.output, total.first, total.worst) = std::tie(output, one.first, one.worst);
    }
    return total;
}

Tensor differenceTensor(const Tensor& reference, const Tensor& actual) {
    const Tensor same = actual.reshaped(reference.shape());
    Tensor result(DType::Float64, reference.shape());
    forEachChunk(reference.size(), [&](std::int64_t first, std::int64_t count) {
        const auto wanted = reference.part(first, count).numbers();
        const auto got = same.part(first, count).numbers();
        for (std::int64_t i = 0; i < count; ++i) {
            result.mutableData<double>()[first + i] = agree(wanted[i], got[i]) ? 0 : got[i] - wanted[i];
        }
    });
    return result;
}

Histogram histogramOf(const Tensor& tensor, std::size_t binCount) {
    Histogram histogram{.least = INFINITY, .greatest = -INFINITY, .bins = std::vector<std::int64_t>(binCount)};
    forEachChunk(tensor.size(), [&](std::int64_t first, std::int64_t count) {
        for (const double value : tensor.part(first, count).numbers()) {
            histogram.nans += std::isnan(value);
            histogram.infinities += std::isinf(value);
            if (!std::isfinite(value)) continue;
            histogram.least = std::min(histogram.least, value);
            histogram.greatest = std::max(histogram.greatest, value);
        }
    });
    if (histogram.least > histogram.greatest) histogram.least = histogram.greatest = 0;
    // Halved, so that the span of the widest doubles stays finite.
    const double span = histogram.greatest / 2 - histogram.least / 2;
    forEachChunk(binCount > 0 ? tensor.size() : 0, [&](std::int64_t first, std::int64_t count) {
        for (const double value : tensor.part(first, count).numbers()) {
            if (!std::isfinite(value)) continue;
            const double share = span > 0 ? (value / 2 - histogram.least / 2) / span : 0.5;
            ++histogram.bins[std::min<std::size_t>(share * binCount, binCount - 1)];
        }
    });
    return histogram;
}

}  // namespace kernelscope
