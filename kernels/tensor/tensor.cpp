#include "kernels/tensor/tensor.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "kernels/cast/cast.h"

namespace kernelscope {
namespace {

constexpr std::int64_t kCacheLine = 64;
constexpr std::int64_t kHugePage = std::int64_t{2} << 20;
constexpr std::int64_t kHugeFrom = std::int64_t{32} << 20;
constexpr std::int64_t kCheckMemoryFrom = std::int64_t{128} << 20;
// Leaves room to multiply by an element's width, and by a second dimension's padding, without overflow.
constexpr std::int64_t kMostElements = std::int64_t{1} << 48;

std::int64_t checkedSize(const Shape& shape) {
    if (!shape.isStatic()) throw KernelError(fmt::format("the shape {} has a negative or unknown size", toText(shape)));
    // Zeros are left out, so that the strides of an empty tensor fit too.
    std::int64_t extent = 1;
    for (const Dim dim : shape.dims) {
        if (__builtin_mul_overflow(extent, std::max<Dim>(dim, 1), &extent) || extent > kMostElements) {
            throw KernelError(fmt::format("a tensor of shape {} does not fit in memory", toText(shape)));
        }
    }
    return productOf(shape, 0, shape.rank());
}

std::shared_ptr<void> allocate(std::int64_t bytes) {
    if (bytes >= kCheckMemoryFrom && bytes > availableMemory()) return nullptr;
    const std::int64_t alignment = bytes >= kHugeFrom ? kHugePage : kCacheLine;
    // Aligning by hand lets malloc reuse a freed block for the next tensor of that size, which aligned_alloc does not.
    std::shared_ptr<void> block(std::malloc(bytes + alignment), std::free);
    if (!block) return nullptr;
    void* start = block.get();
    std::size_t room = bytes + alignment;
    std::align(alignment, bytes, start, room);
#ifdef MADV_HUGEPAGE
    if (bytes >= kHugeFrom) madvise(start, bytes, MADV_HUGEPAGE);
#endif
    return {std::move(block), start};
}

std::optional<std::int64_t> numberInFile(const char* path, std::string_view label = {}) {
    std::ifstream file(path);
    for (std::string word; !label.empty() && file >> word && word != label;) {
    }
    std::int64_t number = 0;
    return file >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

Tensor::Tensor(DType dtype, Shape shape)
    : m_dtype(dtype), m_shape(std::move(shape)), m_size(checkedSize(m_shape)), m_elementBytes(bitsOf(dtype) / 8) {
    if (!canHold(dtype)) throw KernelError(fmt::format("no reference kernel takes {} tensors", nameOf(dtype)));
    m_bytes = allocate(byteCount());
    if (!m_bytes) {
        throw KernelError(
            fmt::format("{} needs {} MB, which does not fit in memory", typeText(*this), byteCount() >> 20));
    }
}

bool Tensor::canHold(DType dtype) { return dtype >= DType::Bool && dtype <= DType::Complex128; }

Tensor Tensor::zeros(DType dtype, Shape shape) {
    Tensor tensor(dtype, std::move(shape));
    std::memset(tensor.mutableData(), 0, tensor.byteCount());
    return tensor;
}

Tensor Tensor::fromBytes(DType dtype, Shape shape, const void* bytes, std::size_t byteCount) {
    const std::int64_t needed = checkedSize(shape) * (bitsOf(dtype) / 8);
    if (canHold(dtype) && needed != static_cast<std::int64_t>(byteCount)) {
        throw KernelError(
            fmt::format("{} {} takes {} bytes, but there are {}", nameOf(dtype), toText(shape), needed, byteCount));
    }
    Tensor tensor(dtype, std::move(shape));
    if (byteCount > 0) std::memcpy(tensor.mutableData(), bytes, byteCount);
    if (dtype == DType::Bool) {
        for (std::uint8_t& element : std::span(tensor.mutableData<std::uint8_t>(), byteCount)) element = element != 0;
    }
    return tensor;
}

Tensor Tensor::fromNumbers(DType dtype, Shape shape, const std::vector<double>& numbers) {
    if (checkedSize(shape) != std::ssize(numbers)) {
        throw KernelError(fmt::format("the shape {} takes {} values, but there are {}", toText(shape),
                                      checkedSize(shape), numbers.size()));
    }
    return kernels::cast(fromBytes(DType::Float64, std::move(shape), numbers.data(), numbers.size() * 8), dtype);
}

Tensor Tensor::fromIntegers(Shape shape, const std::vector<std::int64_t>& integers) {
    return fromBytes(DType::Int64, std::move(shape), integers.data(), integers.size() * 8);
}

Tensor Tensor::scalar(DType dtype, double number) { return fromNumbers(dtype, {}, {number}); }

Tensor Tensor::reshaped(Shape shape) const {
    if (checkedSize(shape) != m_size) {
        throw KernelError(fmt::format("{} cannot be reshaped to {}", toText(m_shape), toText(shape)));
    }
    Tensor result = *this;
    result.m_shape = std::move(shape);
    return result;
}

Tensor Tensor::part(std::int64_t first, std::int64_t count) const {
    if (first < 0 || count < 0 || first + count > m_size) {
        throw KernelError(fmt::format("{} has no {} elements from element {}", toText(m_shape), count, first));
    }
    Tensor result = *this;
    result.m_shape = {count};
    result.m_size = count;
    result.m_bytes = {m_bytes, result.mutableData() + first * m_elementBytes};
    return result;
}

Tensor Tensor::copy() const { return fromBytes(m_dtype, m_shape, data(), byteCount()); }

std::vector<double> Tensor::numbers() const {
    const Tensor wide = kernels::cast(*this, DType::Float64);
    return {wide.data<double>(), wide.data<double>() + m_size};
}

std::vector<std::int64_t> Tensor::integers() const {
    const Tensor wide = kernels::cast(*this, DType::Int64);
    return {wide.data<std::int64_t>(), wide.data<std::int64_t>() + m_size};
}

double Tensor::number() const {
    if (m_size != 1) throw KernelError(fmt::format("one element was expected, not {}", toText(m_shape)));
    return numbers().front();
}

std::string Tensor::textAt(std::int64_t index) const {
    const Tensor one = part(index, 1);
    switch (m_dtype) {
        case DType::Bool: return one.number() != 0 ? "true" : "false";
        case DType::UInt64: return std::to_string(*one.data<std::uint64_t>());
        case DType::Float16:
        case DType::BFloat16: return fmt::format("{:.5g}", one.number());
        case DType::Float32: return fmt::format("{}", *one.data<float>());
        case DType::Float64: return fmt::format("{}", *one.data<double>());
        case DType::Complex64: return fmt::format("{}{:+}i", one.data<float>()[0], one.data<float>()[1]);
        case DType::Complex128: return fmt::format("{}{:+}i", one.data<double>()[0], one.data<double>()[1]);
        default: return std::to_string(one.integers().front());
    }
}

std::string typeText(const Tensor& tensor) {
    return fmt::format("{} {}", nameOf(tensor.dtype()), toText(tensor.shape()));
}

bool identical(const Tensor& left, const Tensor& right) {
    if (left.dtype() != right.dtype() || left.shape() != right.shape()) return false;
    return left.sharesBytesWith(right) || std::memcmp(left.data(), right.data(), left.byteCount()) == 0;
}

std::int64_t productOf(const Shape& shape, std::size_t first, std::size_t last) {
    std::int64_t product = 1;
    for (std::size_t axis = first; axis < last; ++axis) product *= shape[axis];
    return product;
}

std::vector<std::int64_t> stridesOf(const Shape& shape) {
    std::vector<std::int64_t> strides(shape.rank(), 1);
    for (std::size_t axis = shape.rank(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
    return strides;
}

std::vector<std::int64_t> coordinatesOf(std::int64_t index, const Shape& shape) {
    std::vector<std::int64_t> coordinates(shape.rank());
    for (std::size_t axis = shape.rank(); axis-- > 0; index /= std::max<Dim>(shape[axis], 1)) {
        coordinates[axis] = index % std::max<Dim>(shape[axis], 1);
    }
    return coordinates;
}

std::size_t checkedAxis(std::int64_t axis, std::size_t rank) {
    const auto count = static_cast<std::int64_t>(rank);
    if (axis < -count || axis >= count)
        throw KernelError(fmt::format("a tensor of rank {} has no axis {}", rank, axis));
    return axis < 0 ? axis + count : axis;
}

std::int64_t availableMemory() {
    const auto kilobytes = numberInFile("/proc/meminfo", "MemAvailable:");
    const std::int64_t machine = kilobytes ? *kilobytes * 1024 : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const auto groupLimit = numberInFile("/sys/fs/cgroup/memory.max");
    if (!groupLimit) return machine;
    return std::min(machine, *groupLimit - numberInFile("/sys/fs/cgroup/memory.stat", "anon").value_or(0));
}

}  // namespace kernelscope
