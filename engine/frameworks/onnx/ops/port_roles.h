#pragma once

#include "engine/ops/dialect.h"

/// What a change of dtype must know of ONNX's ops.
namespace kernelscope::ops {

/// Nothing for an op that we do not know, and for control flow.
std::optional<PortTies> onnxTiesOf(const Node& node, std::int64_t opset);
/// As `Dialect::statingAttribute`.
std::optional<JsonMember> onnxStatingAttribute(const Node& node, DType to);
/// As `Dialect::computesAlikeInFloats`.
bool onnxComputesAlikeInFloats(Symbol op);
std::string onnxPortNameOf(const Node& node, PortRef port, std::int64_t opset);
NumericRole onnxNumericRoleOf(Symbol op);
/// As `Dialect::fillingAttribute`.
std::optional<JsonMember> onnxFillingAttribute(const Node& node, double number);

}  // namespace kernelscope::ops
