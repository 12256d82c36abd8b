#include "engine/editing/casts.h"

#include <algorithm>

#include "engine/framework.h"
#include "kernels/cast/cast.h"

namespace kernelscope {

bool isCast(const Node& node) {
    const auto isItsCast = [&node](const Framework& framework) { return framework.dialect->castOp() == node.op; };
    return !node.inputs.empty() && node.inputs[0].present() && std::ranges::any_of(allFrameworks(), isItsCast);
}

Node makeCast(std::string_view dialect, Value input, const TensorType& from, DType to) {
    Node cast{.op = dialectNamed(dialect).castOp(), .inputs = {input}, .outputs = {{to, from.shape}}};
    setCastTarget(cast, dialect, to);
    return cast;
}

void setCastTarget(Node& cast, std::string_view dialect, DType to) { dialectNamed(dialect).setCastTarget(cast, to); }

void restateOutput(Node& node, std::string_view dialect) {
    const DType to = node.outputs.front().dtype;
    if (isCast(node)) return setCastTarget(node, dialect, to);
    if (auto attribute = dialectNamed(dialect).statingAttribute(node, to))
        node.attributes.set(attribute->key, std::move(attribute->value));
}

std::shared_ptr<const TensorData> convertedData(const Node& source, const TensorType& type) {
    const TensorType& old = source.outputs[0];
    if (!source.data || old.shape.elements() != type.shape.elements()) return nullptr;
    if (old.dtype == type.dtype) return source.data;
    if (!source.data->file.empty() && Tensor::canHold(old.dtype) && Tensor::canHold(type.dtype)) {
        TensorData moved = *source.data;
        if (moved.storedAs == DType::Unknown) moved.storedAs = old.dtype;
        if (moved.storedAs == type.dtype) moved.storedAs = DType::Unknown;
        return std::make_shared<const TensorData>(std::move(moved));
    }
    const std::string& bytes = source.data->bytes;
    if (!Tensor::canHold(old.dtype) || !Tensor::canHold(type.dtype) ||
        bytesOf(old.dtype, old.shape) != std::ssize(bytes))
        return nullptr;
    try {
        const Tensor converted =
            kernels::cast(Tensor::fromBytes(old.dtype, old.shape, bytes.data(), bytes.size()), type.dtype);
        return std::make_shared<const TensorData>(
            TensorData{std::string(converted.data<char>(), converted.byteCount())});
    } catch (const KernelError&) {
        return nullptr;
    }
}

}  // namespace kernelscope
