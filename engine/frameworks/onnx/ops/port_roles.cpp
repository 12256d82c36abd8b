#include "engine/frameworks/onnx/ops/port_roles.h"

#include <algorithm>

#include "engine/base/json_parser.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/frameworks/onnx/ops/rules.h"
#include "engine/frameworks/onnx/ops/types.h"

namespace kernelscope::ops {
namespace {

bool isAmong(Symbol op, std::string_view names) { return std::ranges::count(split(names, ' '), op.view()) > 0; }

}  // namespace

std::optional<JsonMember> onnxStatingAttribute(const Node& node, DType to) {
    if (isAmong(node.op, "Bernoulli EyeLike Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike"))
        return JsonMember{"dtype", onnxCodeOf(to)};
    if (isAmong(node.op, "BlackmanWindow HammingWindow HannWindow MelWeightMatrix"))
        return JsonMember{"output_datatype", onnxCodeOf(to)};
    if (node.op != "ConstantOfShape") return std::nullopt;
    Json value = node.attributes["value"];
    if (value.isNull()) value.set("shape", Json::Array{1}).set("values", Json::Array{0});
    if (!value.find("values")) return std::nullopt;
    return JsonMember{"value", value.set("dtype", nameOf(to))};
}

bool onnxComputesAlikeInFloats(Symbol op) {
    return isAmong(
        op,
        "Abs Add ArgMax ArgMin Clip CumSum Equal Gemm Greater GreaterOrEqual Less LessOrEqual MatMul Max Min "
        "Mul Neg NonZero Pad ReduceL1 ReduceMax ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu Sign Sub "
        "Tile TopK Trilu Unique Where");
}

std::string onnxPortNameOf(const Node& node, PortRef port, std::int64_t opset) {
    constexpr std::string_view kPath = "ops/onnx_port_names.json";
    static const Json kNames = parseJson(findResource(kPath).value(), kPath);
    std::string_view text;
    for (const JsonMember& version : kNames["domains"][onnxDomainOf(node).view()][node.op.view()].members()) {
        if (text.empty() || parseInteger(version.key) <= opset) text = version.value.text();
    }
    if (text.empty()) return {};
    const std::size_t arrow = text.find("->");
    const std::vector<std::string_view> names =
        split(trimmed(port.side == Side::Input ? text.substr(0, arrow) : text.substr(arrow + 2)), ' ');
    if (names.empty()) return {};
    const std::size_t place = std::min<std::size_t>(port.index, names.size() - 1);
    if (names[place].ends_with('*'))
        return fmt::format("{}[{}]", names[place].substr(0, names[place].size() - 1), port.index - place);
    return place == port.index ? std::string(names[place]) : "";
}

NumericRole onnxNumericRoleOf(Symbol op) {
    using enum NumericRole;
    static const std::pair<NumericRole, std::string_view> kRoles[]{
        {Moves,
         "CastLike Concat DepthToSpace Dropout Expand Flatten Gather GatherElements GatherND Identity Pad Reshape "
         "Scatter ScatterElements ScatterND Slice SpaceToDepth Split Squeeze Tile Transpose Trilu Unsqueeze Where"},
        {ReadsShape, "Shape Size"},
        {Guards, "Add Clip Max Sum"},
        {Scales, "Mul"},
        {Sums, "GlobalAveragePool ReduceL1 ReduceL2 ReduceLogSum ReduceMean ReduceSum ReduceSumSquare"},
        {Multiplies, "Gemm MatMul"},
        {Convolves, "Conv ConvTranspose"},
        {Softmax, "Softmax"},
        {TakesAngle, "Cos Sin Tan"},
        {Quantises, "DequantizeLinear DynamicQuantizeLinear QuantizeLinear"}};
    const auto* found = std::ranges::find_if(kRoles, [op](const auto& row) { return isAmong(op, row.second); });
    return found == std::end(kRoles) ? Other : found->first;
}

std::optional<JsonMember> onnxFillingAttribute(const Node& node, double number) {
    Json value = node.attributes["value"];
    if (node.op != "ConstantOfShape" || !value.find("values")) return std::nullopt;
    return JsonMember{"value", value.set("values", Json::Array{number})};
}

}  // namespace kernelscope::ops
