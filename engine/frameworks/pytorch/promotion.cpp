#include "engine/frameworks/pytorch/promotion.h"

#include <algorithm>

#include "engine/base/text.h"

namespace kernelscope::pytorch {
namespace {

enum class Category : std::uint8_t { Bool, Integer, Float, Complex };

Category categoryOf(DType dtype) {
    if (dtype == DType::Bool) return Category::Bool;
    return isInteger(dtype) ? Category::Integer : isComplex(dtype) ? Category::Complex : Category::Float;
}

/// A tensor without dimensions counts only if its category is higher.
Computation promotionOf(std::span<const Operand> operands) {
    std::optional<DType> ofTensors, ofScalars;
    for (const Operand& operand : operands) {
        std::optional<DType>& dtype = operand.hasDimensions ? ofTensors : ofScalars;
        dtype = promoted(dtype.value_or(operand.dtype), operand.dtype);
        if (dtype == DType::Unknown) return {.misfit = operand.input};
    }
    if (!ofTensors || !ofScalars) return {.dtype = ofTensors.value_or(ofScalars.value_or(DType::Unknown))};
    if (categoryOf(*ofScalars) <= categoryOf(*ofTensors)) return {.dtype = *ofTensors};
    return {.dtype = promoted(*ofTensors, isFloat(*ofTensors) ? DType::Complex64 : *ofScalars)};
}

bool hasFloatNumber(const Json& attributes) {
    return std::ranges::any_of(std::array{"self", "other", "exponent", "min", "max"}, [&](const char* name) {
        return attributes[name].asNumber() && attributes[name].dump().find_first_of(".e") != std::string::npos;
    });
}

Computation mixed(const Overload& overload, std::span<const Operand> operands) {
    const Operand& first = operands.front();
    const std::string_view rule = overload.probe("mixing").text();
    const bool promotes = rule == "promote" || rule.empty();
    Computation result =
        promotes ? promotionOf(operands) : Computation{(rule == "last" ? operands.back() : first).dtype};
    for (const Operand& other : operands.subspan(1)) {
        if (other.dtype == first.dtype || result.misfit) continue;
        result.promotes = promotes;
        // The pairs were probed with dimensions.
        if ((!other.hasDimensions || !first.hasDimensions) && (promotes || rule == "agree")) continue;
        const Json* exception = overload.probe("except").find(fmt::format("{} {}", first.dtype, other.dtype));
        if (exception ? exception->isNull() : rule == "agree") result.misfit = other.input;
        if (!exception) continue;
        result.outputs.clear();
        for (const Json& output : exception->items()) result.outputs.push_back(dtypeNamed(output.text()));
        if (!overload.kernelFor(result.dtype) && !result.outputs.empty()) result.dtype = result.outputs.front();
    }
    return result;
}

}  // namespace

DType Computation::output(std::size_t index) const {
    return outputs.empty() ? DType::Unknown : outputs[std::min(index, outputs.size() - 1)];
}

std::vector<Operand> operandsOf(const Overload& overload, std::span<const Symbol> slots,
                                std::span<const TensorType> inputs) {
    std::vector<Operand> operands;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (inputs[index].dtype != DType::Blank && overload.isOperand(overload.slotOf(slots, index)))
            operands.push_back({index, inputs[index].dtype, inputs[index].shape != Shape()});
    }
    return operands;
}

Computation computationOf(const Overload& overload, std::span<const Operand> operands, const Json& attributes) {
    if (const Json& stated = attributes["dtype"]; stated.isString())
        return {.dtype = dtypeNamed(stated.text()), .outputs = {dtypeNamed(stated.text())}};
    if (operands.empty() || std::ranges::count(operands, DType::Unknown, &Operand::dtype) > 0) return {};
    Computation result = mixed(overload, operands);
    if (result.misfit) return {.misfit = result.misfit};
    if (categoryOf(result.dtype) < Category::Float && hasFloatNumber(attributes)) result.dtype = DType::Float32;
    const Kernel* kernel = overload.kernelFor(result.dtype);
    if (!kernel || !result.outputs.empty()) return result;
    for (const Port output : kernel->outputs) result.outputs.push_back(output.dtype);
    if (result.outputs.empty() && !lists(overload.probe("unseen"), nameOf(result.dtype)))
        result.outputs = {result.dtype};
    return result;
}

DType promoted(DType left, DType right) {
    using enum DType;
    if (left == right) return left;
    if (isFloat8(left) || isFloat8(right)) return Unknown;
    if (categoryOf(left) < categoryOf(right)) std::swap(left, right);
    if (categoryOf(left) != categoryOf(right)) return isComplex(left) && right == Float64 ? Complex128 : left;
    if (isHalf(left) && isHalf(right)) return Float32;
    const DType wider = bitsOf(left) > bitsOf(right) ? left : right;
    return bitsOf(left) == bitsOf(right) && isInteger(left) ? Int16 : wider;  // uint8 with int8
}

DType dtypeNamed(std::string_view name) {
    const std::optional<DType> known = parseDType(name);
    return known ? *known : name.empty() ? DType::Unknown : namedDType(name);
}

bool isFloat8(DType dtype) { return nameOf(dtype).starts_with("float8"); }

}  // namespace kernelscope::pytorch
