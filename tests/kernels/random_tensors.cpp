#include "tests/kernels/random_tensors.h"

#include <cmath>
#include <cstring>

namespace kernelscope::testing {
namespace {

DType partOf(DType dtype) {
    return dtype == DType::Complex64 ? DType::Float32 : dtype == DType::Complex128 ? DType::Float64 : dtype;
}

}  // namespace

Tensor awkwardTensor(DType dtype, const Shape& shape, std::mt19937_64& random) {
    const Tensor special = Tensor::fromNumbers(partOf(dtype), {8}, {0.0, -0.0, 0.0, 1, -1, INFINITY, -INFINITY, NAN});
    const std::int64_t width = special.elementBytes();
    std::vector<std::byte> bytes(*shape.elements() * bitsOf(dtype) / 8);
    for (std::size_t at = 0; at < bytes.size(); at += width) {
        const std::uint64_t bits = random();
        const std::uint64_t choice = random() % 16;
        std::memcpy(&bytes[at], choice < 8 ? static_cast<const void*>(special.data() + choice * width) : &bits, width);
    }
    return Tensor::fromBytes(dtype, shape, bytes.data(), bytes.size());
}

Tensor perturbed(const Tensor& tensor, std::mt19937_64& random) {
    const std::int64_t width = bitsOf(partOf(tensor.dtype())) / 8;
    // Twice the most units in the last place that AICPU's tolerance spans.
    const std::uint64_t reach = width == 8 ? 18'000'000 : width == 4 ? 340 : 5;
    std::vector<std::byte> bytes(tensor.data(), tensor.data() + tensor.byteCount());
    for (std::size_t at = 0; at < bytes.size(); at += width) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &bytes[at], width);
        const std::uint64_t choice = random() % 6;
        if (choice < 2) bits += random() % reach;
        if (choice == 2) bits ^= std::uint64_t{1} << (random() % (8 * width));
        if (choice == 3) bits ^= std::uint64_t{1} << (8 * width - 1);
        std::memcpy(&bytes[at], &bits, width);
    }
    return Tensor::fromBytes(tensor.dtype(), tensor.shape(), bytes.data(), bytes.size());
}

Tensor smallIntegers(DType dtype, const Shape& shape, std::mt19937_64& random) {
    std::vector<double> numbers(*shape.elements());
    for (double& number : numbers) number = static_cast<double>(random() % 9) - 4;
    return Tensor::fromNumbers(dtype, shape, numbers);
}

std::string textOf(const Tensor& tensor) {
    std::string text;
    for (std::int64_t i = 0; i < tensor.size(); ++i) text += (i > 0 ? " " : "") + tensor.textAt(i);
    return text;
}

std::string refusalOf(const std::function<void()>& call) {
    try {
        call();
    } catch (const KernelError& error) {
        return error.what();
    }
    return "not refused";
}

}  // namespace kernelscope::testing
