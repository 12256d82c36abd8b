#include "tests/engine/onnx/onnx_text.h"

#include <onnx/defs/parser.h>

#include "engine/base/text.h"
#include "engine/catalog.h"

namespace kernelscope::testing {
namespace {

// The syntax has no way to leave a type out, so `complex64[]` stands in for `any`.
template <typename GraphOrFunction>
void removeStandInTypes(GraphOrFunction& graph) {
    if constexpr (std::is_same_v<GraphOrFunction, onnx::GraphProto>) {
        for (auto* list : {graph.mutable_input(), graph.mutable_output()}) {
            for (onnx::ValueInfoProto& info : *list) {
                if (info.type().tensor_type().elem_type() == onnx::TensorProto::COMPLEX64) info.clear_type();
            }
        }
    }
    for (onnx::NodeProto& node : *graph.mutable_node()) {
        for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
            if (attribute.has_g()) removeStandInTypes(*attribute.mutable_g());
        }
    }
}

}  // namespace

std::string onnxBytes(std::string_view graph, int opset) {
    std::string text =
        fmt::format(R"(<ir_version: 8, opset_import: ["" : {}, "local" : 1, "com.microsoft" : 1]> {})", opset, graph);
    for (std::size_t at = text.find("any "); at != std::string::npos; at = text.find("any "))
        text.replace(at, 3, "complex64[]");
    onnx::ModelProto model;
    if (const auto status = onnx::OnnxParser::Parse(model, text.c_str()); !status.IsOK()) {
        throw std::invalid_argument(status.ErrorMessage());
    }
    removeStandInTypes(*model.mutable_graph());
    for (onnx::FunctionProto& function : *model.mutable_functions()) removeStandInTypes(function);
    return model.SerializeAsString();
}

Document readBytes(std::string bytes) {
    Progress progress;
    return readDocument(Input::fromBytes("model.onnx", std::move(bytes)), progress);
}

std::shared_ptr<const Analysis> analysed(Document document, std::string_view policy) {
    if (!policy.empty()) document.target.policy = policy;
    Progress progress;
    return analyse(std::make_shared<const Document>(std::move(document)), progress);
}

std::string typesOf(const Graph& graph, const std::vector<Value>& values) {
    std::vector<std::string> types;
    types.reserve(values.size());
    for (const Value value : values) {
        types.push_back(fmt::format("{} {}", graph.typeOf(value).dtype, toText(graph.typeOf(value).shape)));
    }
    return fmt::format("{}", fmt::join(types, "; "));
}

std::string outputTypesOf(const Analysis& analysis) { return typesOf(analysis.graph, analysis.graph.outputs); }

std::string warningsOf(const std::vector<Diagnostic>& warnings) {
    std::string text;
    for (const Diagnostic& warning : warnings) text += toText(warning) + "\n";
    return text;
}

std::string refusalOf(std::string bytes, std::string name) {
    try {
        Progress progress;
        readDocument(Input::fromBytes(std::move(name), std::move(bytes)), progress);
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

}  // namespace kernelscope::testing
