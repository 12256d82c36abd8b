#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/tensor/dtype.h"
#include "kernels/tensor/shape.h"

namespace kernelscope {

/// What a kernel throws when it refuses its operands.
class KernelError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Dense row-major elements. Copies share their bytes, so only whoever made a tensor writes to it.
/// A `bool` element is one byte, 0 or 1.
class Tensor {
public:
    /// No tensor: an absent optional operand.
    Tensor() = default;
    /// Leaves the elements unset. Refuses a dtype that `canHold` does not, and a size that memory has no room for.
    Tensor(DType dtype, Shape shape);

    static bool canHold(DType dtype);
    static Tensor zeros(DType dtype, Shape shape);
    /// Copies the bytes, whose number must fit the shape.
    static Tensor fromBytes(DType dtype, Shape shape, const void* bytes, std::size_t byteCount);
    /// Rounds the numbers to the dtype.
    static Tensor fromNumbers(DType dtype, Shape shape, const std::vector<double>& numbers);
    static Tensor fromIntegers(Shape shape, const std::vector<std::int64_t>& integers);
    static Tensor scalar(DType dtype, double number);

    explicit operator bool() const { return m_bytes != nullptr; }
    DType dtype() const { return m_dtype; }
    const Shape& shape() const { return m_shape; }
    std::size_t rank() const { return m_shape.rank(); }
    std::int64_t size() const { return m_size; }
    std::int64_t elementBytes() const { return m_elementBytes; }
    std::int64_t byteCount() const { return m_size * m_elementBytes; }

    template <typename T = std::byte>
    const T* data() const {
        return static_cast<const T*>(m_bytes.get());
    }
    template <typename T = std::byte>
    T* mutableData() {
        return static_cast<T*>(m_bytes.get());
    }

    /// The same bytes under a shape with as many elements.
    Tensor reshaped(Shape shape) const;
    /// A one-dimensional view of some elements, sharing their bytes.
    Tensor part(std::int64_t first, std::int64_t count) const;
    Tensor copy() const;
    bool sharesBytesWith(const Tensor& other) const { return m_bytes == other.m_bytes; }

    /// A complex element gives its real part.
    std::vector<double> numbers() const;
    std::vector<std::int64_t> integers() const;
    /// The value of a tensor that must have exactly one element.
    double number() const;
    /// Digits enough to tell the element from its neighbours: `0.1`, `-inf`, `true`, `1+2i`.
    std::string textAt(std::int64_t index) const;

private:
    DType m_dtype = DType::Unknown;
    Shape m_shape;
    std::int64_t m_size = 0;
    std::int64_t m_elementBytes = 0;
    std::shared_ptr<void> m_bytes;
};

/// `float32 [2, 3]`
std::string typeText(const Tensor& tensor);
/// Same dtype, shape and bits.
bool identical(const Tensor& left, const Tensor& right);

/// The product of the dimensions `first` up to, but not including, `last`.
std::int64_t productOf(const Shape& shape, std::size_t first, std::size_t last);
/// Row-major, in elements.
std::vector<std::int64_t> stridesOf(const Shape& shape);
/// The coordinates of the element at that row-major position.
std::vector<std::int64_t> coordinatesOf(std::int64_t index, const Shape& shape);
/// Counts a negative axis from the end and refuses one out of range.
std::size_t checkedAxis(std::int64_t axis, std::size_t rank);

/// The bytes that this process could still take without swapping or exceeding its control group's limit.
std::int64_t availableMemory();

}  // namespace kernelscope
