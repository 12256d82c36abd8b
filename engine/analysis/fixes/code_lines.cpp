// The Python that makes a fix in the user's own framework.

#include <algorithm>
#include <cctype>

#include "engine/analysis/explanation.h"
#include "engine/analysis/fixes/proposal.h"
#include "engine/base/text.h"

namespace kernelscope::fixes {
namespace {

std::string identifierOf(std::string_view name) {
    std::string identifier(shortName(name));
    std::ranges::replace_if(
        identifier, [](unsigned char letter) { return letter < 0x80 && !std::isalnum(letter); }, '_');
    return std::isdigit(static_cast<unsigned char>(identifier.front())) ? "_" + identifier : identifier;
}

std::string spellingOf(std::string_view dialect, DType dtype) {
    if (dialect == "paddle") return fmt::format("\"{}\"", dtype);
    if (dialect != "onnx") return fmt::format("mindspore.{}{}", dtype, dtype == DType::Bool ? "_" : "");
    std::string name(dtype == DType::Float32 ? "float" : dtype == DType::Float64 ? "double" : nameOf(dtype));
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
    return "TensorProto." + name;
}

std::string sourceLine(std::string_view dialect, const Node& source, DType to) {
    const std::string name = identifierOf(source.name), dtype = spellingOf(dialect, to);
    if (dialect == "paddle") return fmt::format("{0} = paddle.to_tensor({0}, dtype={1})", name, dtype);
    return source.kind == NodeKind::Weight ? fmt::format("{}.set_dtype({})", name, dtype)
                                           : fmt::format("{0} = Tensor({0}, {1})", name, dtype);
}

std::string setOfNames(const Graph& graph, std::span<const NodeId> ids) {
    std::vector<std::string> names;
    for (const NodeId id : ids) names.push_back(Json(graph.nameInModel({id})).dump());
    return fmt::format("{{{}}}", fmt::join(names, ", "));
}

/// They run as they stand, on `model = onnx.load(...)`.
std::vector<std::string> onnxRetypingLines(const Graph& graph, std::span<const NodeId> sources,
                                           std::span<const NodeId> casts, DType to) {
    constexpr std::size_t kMostNamed = 4;
    const std::string dtype = spellingOf("onnx", to);
    std::vector<std::string> lines;
    std::vector<NodeId> inputs, stored;
    for (const NodeId id : sources) (graph[id].kind == NodeKind::Input ? inputs : stored).push_back(id);
    if (!inputs.empty()) {
        lines.emplace_back("for v in model.graph.input:");
        lines.push_back(
            fmt::format("    if v.name in {}: v.type.tensor_type.elem_type = {}", setOfNames(graph, inputs), dtype));
    }
    if (!stored.empty()) {
        const DType from = graph.typeOf({stored.front()}).dtype;
        const auto alike = std::ranges::count_if(graph.sources(), [&](NodeId id) {
            return graph[id].kind != NodeKind::Input && graph.typeOf({id}).dtype == from;
        });
        const std::string chosen = stored.size() > kMostNamed && alike == std::ssize(stored)
                                       ? "t.data_type == " + spellingOf("onnx", from)
                                       : "name in " + setOfNames(graph, stored);
        lines.emplace_back(
            "constants = [(n.output[0], n.attribute[0].t) for n in model.graph.node if n.op_type == \"Constant\"]");
        lines.emplace_back("for name, t in [(t.name, t) for t in model.graph.initializer] + constants:");
        lines.push_back(fmt::format(
            "    if {}: t.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(t).astype(\"{}\"), t.name))", chosen,
            to));
    }
    if (!casts.empty()) {
        lines.emplace_back("for n in model.graph.node:");
        lines.push_back(fmt::format("    if n.output[0] in {}: next(a for a in n.attribute if a.name == \"to\").i = {}",
                                    setOfNames(graph, casts), dtype));
    }
    lines.emplace_back("del model.graph.value_info[:]");
    return lines;
}

}  // namespace

std::string castLine(std::string_view dialect, std::string_view name, DType to) {
    if (dialect == "onnx") {
        return fmt::format("helper.make_node(\"Cast\", [{}], [{}], to={})", Json(name).dump(),
                           Json(fmt::format("{}_{}", name, shortNameOf(to))).dump(), spellingOf(dialect, to));
    }
    return fmt::format("{0} = {1}.cast({0}, {2})", identifierOf(name), dialect == "paddle" ? "paddle" : "ops",
                       spellingOf(dialect, to));
}

std::vector<std::string> retypingLines(std::string_view dialect, const Graph& graph, std::span<const NodeId> sources,
                                       std::span<const NodeId> casts, DType to) {
    constexpr std::size_t kMostLines = 6;
    if (dialect == "onnx") return onnxRetypingLines(graph, sources, casts, to);
    std::vector<std::string> lines;
    for (const NodeId id : sources) lines.push_back(sourceLine(dialect, graph[id], to));
    for (const NodeId id : casts) {
        const Value input = graph[id].inputs[0];
        lines.push_back(graph.typeOf(input).dtype == to
                            ? fmt::format("# drop the cast {}: {} is {} already", printable(graph[id].name),
                                          printable(graph.referenceTo(input)), to)
                            : castLine(dialect, graph.referenceTo(input), to));
    }
    if (const std::size_t count = lines.size(); count > kMostLines) {
        lines.resize(kMostLines - 1);
        lines.push_back(fmt::format("# and likewise for {} more", count - lines.size()));
    }
    return lines;
}

std::vector<std::string> outputLines(const Analysis& before, const Analysis& after) {
    std::vector<std::string> lines;
    if (dialectOf(before) != "onnx") return lines;
    for (std::size_t index = 0; index < std::min(before.graph.outputs.size(), after.graph.outputs.size()); ++index) {
        const DType now = after.graph.typeOf(after.graph.outputs[index]).dtype;
        if (now == before.graph.typeOf(before.graph.outputs[index]).dtype) continue;
        lines.push_back(
            fmt::format("model.graph.output[{}].type.tensor_type.elem_type = {}", index, spellingOf("onnx", now)));
    }
    return lines;
}

}  // namespace kernelscope::fixes
