#pragma once

#include "engine/frameworks/onnx/writer/written_model.h"

/// Our types, tensors and attributes as ONNX's messages.
namespace kernelscope::onnx_writer {

onnx::TypeProto typeMessage(const TensorType& type);
/// Large or missing elements go to the store. It keeps the name, the doc string and the kind of place of `before`.
onnx::TensorProto tensorMessage(const Node& source, const onnx::TensorProto* before, TensorStore& store);
onnx::TensorProto retypedTensor(const onnx::TensorProto& tensor, DType to, TensorStore& store);
/// JSON does not tell 1 from 1.0, so the kind is that of `before` if there is one, else the one in the op's schema.
/// Throws `Error` for a value that no attribute can hold.
onnx::AttributeProto attributeMessage(const Node& node, const JsonMember& attribute,
                                      const onnx::AttributeProto* before);

}  // namespace kernelscope::onnx_writer
