#include "engine/frameworks/onnx/writer/validation.h"

#include <onnx/checker.h>
#include <onnx/shape_inference/implementation.h>

#include "engine/base/text.h"

namespace kernelscope::onnx_writer {
namespace {

/// The checker wants some elements in every tensor, and inference reads only those that may be shapes.
void fillStoredTensors(WrittenModel& model) {
    constexpr std::size_t kWidestElement = 16;
    forEachTensor(*model.proto, [&model](onnx::TensorProto& tensor, TensorRole /*role*/) {
        const TensorStore::Entry* stored = model.tensors.find(tensor);
        if (!stored) return;
        setElements(tensor,
                    stored->mayBeAShape() ? stored->elements(tensor.name()) : std::string(kWidestElement, '\0'));
    });
}

}  // namespace

CheckMark checkModel(WrittenModel model) {
    const auto& known = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map();
    for (onnx::OperatorSetIdProto& opset : *model.proto->mutable_opset_import()) {
        const auto range = known.find(opset.domain() == "ai.onnx" ? "" : opset.domain());
        if (range == known.end() || opset.version() <= range->second.second) continue;
        // Some tools import every domain that they know.
        const auto isOfIt = [&](NodeId op) { return model.graph[op].domain == opset.domain() || model.graph[op].body; };
        if (!range->first.empty() && std::ranges::none_of(model.graph.ops(), isOfIt)) {
            opset.set_version(range->second.second);
            continue;
        }
        return {.text = fmt::format("the ONNX checker in this build stops at opset {}{}, and the model has {}",
                                    range->second.second, range->first.empty() ? "" : " of " + range->first,
                                    opset.version())};
    }
    fillStoredTensors(model);
    // The opsets are known, so a newer IR version brings nothing that the checker would look at.
    model.proto->set_ir_version(std::min<std::int64_t>(model.proto->ir_version(), onnx::IR_VERSION));
    try {
        onnx::checker::check_model(*model.proto);
        onnx::shape_inference::InferShapes(*model.proto, onnx::OpSchemaRegistry::Instance(),
                                           onnx::ShapeInferenceOptions{true, 1});
    } catch (const std::exception& error) {
        return CheckMark::passedIf(false, "ONNX's checker says: " + validUtf8(split(error.what(), '\n').front()));
    }
    return CheckMark::passedIf(true, "ONNX's checker, with type inference");
}

}  // namespace kernelscope::onnx_writer
