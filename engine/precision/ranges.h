#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "engine/graph/graph.h"
#include "kernels/tensor/tensor.h"

namespace kernelscope::precision {

/// Of a value's finite elements, on all samples.
struct Range {
    double least = std::numeric_limits<double>::infinity(), greatest = -std::numeric_limits<double>::infinity();
    Shape shape;  ///< of the largest tensor
    std::int64_t elements = 0;

    bool isEmpty() const { return least > greatest; }
    /// The element that lies farthest from zero.
    double extreme() const { return isEmpty() ? 0 : -least > greatest ? least : greatest; }
    double magnitude() const { return std::abs(extreme()); }
};

class Ranges {
public:
    explicit Ranges(std::size_t idLimit) : m_ranges(idLimit) {}

    /// Of a tensor that holds no floats, only the size is noted.
    void add(Value value, const Tensor& tensor);
    const Range& of(Value value) const;

private:
    std::vector<std::vector<Range>> m_ranges;
};

/// `65,504`, `1.9e9`.
std::string magnitudeText(double number);

}  // namespace kernelscope::precision
