#include "kernels/select_with_bytes_mask/select.h"

#include <algorithm>

#include "kernels/cast/cast.h"
#include "kernels/execution/threads.h"
#include "kernels/select_with_bytes_mask/select_rows.h"

namespace kernelscope::kernels {
namespace {

void checkOperands(const Tensor& source, const Tensor& scalar, const Tensor& mask, const SelectShapeInfo& shape) {
    requireSameDType(source, scalar);
    if (std::ranges::count(kSelectSourceDTypes, source.dtype()) == 0) {
        throw KernelError("the source is " + std::string(nameOf(source.dtype())) + ", but must be float16 or float32");
    }
    if (std::ranges::count(kSelectMaskDTypes, mask.dtype()) == 0) {
        throw KernelError("the mask is " + std::string(nameOf(mask.dtype())) +
                          ", but must be bool or an integer of at most 32 bits");
    }
    if (std::min({shape.firstAxis, shape.srcLastAxis, shape.maskLastAxis}) < 0) {
        throw KernelError("an axis has a negative length");
    }
    const auto refusals = selectRefusals({source.dtype(), mask.dtype(), source.size(), mask.size(), shape});
    if (!refusals.empty()) throw KernelError(describe(refusals.front()));
}

std::int64_t lastAxisOf(const Tensor& tensor) { return tensor.rank() == 0 ? 1 : tensor.shape().dims.back(); }

}  // namespace

std::string_view nameOf(SelectForm form) {
    return form == SelectForm::TensorScalar ? "tensor, scalar" : "scalar, tensor";
}

SelectForm selectForm(const Tensor& first, const Tensor& second) {
    if (second.size() == 1) return SelectForm::TensorScalar;
    if (first.size() == 1) return SelectForm::ScalarTensor;
    throw KernelError("one of the first two operands must hold a single element, but they are " +
                      toText(first.shape()) + " and " + toText(second.shape()));
}

Tensor selectWithBytesMask(const Tensor& first, const Tensor& second, const Tensor& mask, InstructionSet set) {
    const Tensor& source = selectForm(first, second) == SelectForm::TensorScalar ? first : second;
    const std::int64_t firstAxis = productOf(source.shape(), 0, std::max<std::size_t>(source.rank(), 1) - 1);
    Tensor result(source.dtype(), source.shape());
    selectWithBytesMaskInto(first, second, mask, {firstAxis, lastAxisOf(source), lastAxisOf(mask)}, result, set);
    return result;
}

void selectWithBytesMaskInto(const Tensor& first, const Tensor& second, const Tensor& mask,
                             const SelectShapeInfo& shape, Tensor& result, InstructionSet set) {
    const bool scalarFirst = selectForm(first, second) == SelectForm::ScalarTensor;
    const Tensor& source = scalarFirst ? second : first;
    const Tensor& scalar = scalarFirst ? first : second;
    checkOperands(source, scalar, mask, shape);
    if (result.dtype() != source.dtype() || result.size() != source.size()) {
        throw KernelError("the result is " + typeText(result) + ", but the source is " + typeText(source));
    }

    const std::int64_t width = source.elementBytes();
    const std::int64_t maskWidth = mask.elementBytes();
    const auto select = (*kSelectTables[static_cast<std::size_t>(set)])[width / 4][maskWidth / 2];
    const std::int64_t traffic = source.size() * (2 * width + maskWidth);
    // A mask without tails makes the rows one long row, which threads may cut wherever it stays aligned.
    const bool dense = shape.maskLastAxis == shape.srcLastAxis;
    const SelectShapeInfo units = dense ? SelectShapeInfo{source.size() / 16, 16, 16} : shape;
    const auto work = [&](std::int64_t begin, std::int64_t end) {
        const std::int64_t offset = begin * units.srcLastAxis * width;
        const std::int64_t count = end - begin;
        select({source.data() + offset, scalar.data(), mask.data() + begin * units.maskLastAxis * maskWidth,
                result.mutableData() + offset,
                dense ? SelectShapeInfo{1, count * 16, count * 16}
                      : SelectShapeInfo{count, shape.srcLastAxis, shape.maskLastAxis},
                scalarFirst, traffic >= kStreamFromBytes});
    };
    if (traffic < kThreadsFromBytes) return work(0, units.firstAxis);
    parallelFor(units.firstAxis, traffic / units.firstAxis, work);
}

}  // namespace kernelscope::kernels
