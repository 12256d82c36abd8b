#include "engine/frameworks/onnx/reader/onnx_reader.h"

#include <algorithm>
#include <unordered_set>
#include "engine/base/text.h"
#include "engine/frameworks/onnx/ops/rules.h"
#include "engine/frameworks/onnx/reader/graph_builder.h"
#include "engine/frameworks/onnx/reader/ort_model.h"
#include "engine/graph/model_file.h"
#include "engine/ops/inference.h"

namespace kernelscope {
namespace {

using onnx_reader::TensorReader;

Json opsetsOf(const onnx::ModelProto& model) {
    constexpr std::size_t kMostDomains = 1000;
    Json opsets = Json::Object();
    const auto import = [&opsets](const auto& list) {
        for (const onnx::OperatorSetIdProto& opset : list) {
            const std::string domain = opset.domain() == "ai.onnx" ? "" : onnx_reader::cleanText(opset.domain());
            if (opsets.members().size() < kMostDomains && !opsets.find(domain)) opsets.set(domain, opset.version());
        }
    };
    import(model.opset_import());
    for (const onnx::FunctionProto& function : model.functions()) import(function.opset_import());
    // Opsets came with IR version 3.
    if (model.ir_version() < 3 && !opsets.find("")) opsets.set("", 1);
    return opsets;
}

bool isStated(const TensorType& type) { return type != TensorType(); }

/// The part of a declared type that inference would not find by itself.
TensorType beyondInferred(const TensorType& declared, const TensorType& inferred) {
    TensorType type = declared;
    // ONNX's own inference makes up such names for what it does not know.
    for (Dim& dim : type.shape.dims) {
        if (nameOfDim(dim).starts_with("unk__")) dim = kUnknownDim;
    }
    if (type.dtype == inferred.dtype) type.dtype = DType::Unknown;
    if (completedType(type, inferred).shape == inferred.shape) type.shape = Shape::unranked();
    return type;
}

/// Leaves to inference all that it can find, so that types follow an edit or a pinned dimension.
void dropInferableTypes(Graph& graph, const OpLanguage& language, TensorReader& tensors, Progress& progress) {
    const InferredGraph typed = inferTypes(graph, language, progress);
    for (const NodeId id : graph.ops()) {
        if (std::ranges::none_of(graph[id].outputs, isStated)) continue;
        Node node = graph[id];
        std::vector<TensorType> inferred = inferOutputs(typed.graph, typed.graph[id], language, typed.elements).types;
        if (const auto& body = typed.graph[id].body) {
            for (std::size_t index = 0; index < std::min(inferred.size(), body->outputs.size()); ++index) {
                inferred[index] = body->typeOf(body->outputs[index]);
            }
        }
        for (std::size_t index = 0; index < node.outputs.size(); ++index) {
            TensorType& type = node.outputs[index];
            type = beyondInferred(type, inferred[index]);
            if (type.dtype != DType::Unknown && inferred[index].dtype != DType::Unknown) {
                tensors.warn("node " + node.name,
                             fmt::format("the model declares {} for an output of {} that has to be {}", type.dtype,
                                         node.op, inferred[index].dtype),
                             "The declared dtype is shown. ONNX Runtime refuses such a model with a type error.");
            }
        }
        node.outputsDeclared = onnx_reader::statesOutputs(node);
        graph.replace(id, std::move(node));
    }
}

ModelFile modelFileOf(const Input& input, const Graph& graph, const onnx_reader::Origins& origins) {
    ModelFile file{.input = input, .graph = graph, .unnamed = std::vector<bool>(graph.idLimit())};
    if (!input.path.empty()) {
        // A mapped file that someone cuts short would end the program.
        file.input = {.name = input.name, .path = absolute(input.path)};
        file.stamp = FileStamp::of(input.path);
    }
    for (const NodeId op : graph.ops()) file.unnamed[indexOf(op)] = origins.of<onnx::NodeProto>(op)->name().empty();
    std::unordered_set<std::string_view> inputs;
    for (const onnx::ValueInfoProto& declared : origins.graphs.front()->input()) inputs.insert(declared.name());
    std::ranges::copy_if(graph.sources(), std::back_inserter(file.overridable), [&](NodeId id) {
        const auto* weight = origins.of<onnx::TensorProto>(id);
        return weight && inputs.contains(weight->name());
    });
    return file;
}

}  // namespace

bool isOnnxModel(const Input& input, std::string_view /*head*/) {
    return onnx_reader::isOrtFormat(input.bytes) ||
           onnx_reader::looksLikeModel(input.bytes, equalIgnoringCase(input.path.extension().string(), ".onnx"));
}

Document readOnnxModel(const Input& input, Progress& progress) {
    Document document{.target = {.policy = "onnxruntime"}, .dialect = "onnx"};
    const bool isOrt = onnx_reader::isOrtFormat(input.bytes);
    const onnx_reader::ParsedModel model =
        isOrt ? onnx_reader::parseOrtModel(input, progress) : onnx_reader::parseModel(input, progress);
    if (!model.proto->has_graph()) {
        throw Error({.file = input.name,
                     .cause = "the model has no graph",
                     .hint = "It may be cut off: download or copy it again."});
    }
    const OpLanguage language{"onnx", opsetsOf(*model.proto)};
    if (language.opsets.members().empty()) {
        throw Error({.file = input.name,
                     .place = fmt::format("byte {}", input.bytes.size()),
                     .cause = "the model imports no opset, so its ops have no meaning",
                     .hint = "The opsets follow the graph, so the file may be cut off."});
    }
    document.name =
        input.path.empty() ? onnx_reader::cleanText(model.proto->graph().name()) : input.path.stem().string();
    document.target.options.set("opsets", language.opsets);
    if (isOrt) {
        document.notices.emplace_back(
            "This .ort model was optimised when it was saved. A minimal or mobile build that opens it may hold fewer "
            "kernels than the registry, which is of a full build.");
    } else {
        document.target.options.set("ir_version", model.proto->ir_version());
    }

    TensorReader tensors(input, model, document.warnings);
    if (const std::int64_t opset = language.opsets[""].asInt().value_or(0); opset > ops::lastOnnxOpset()) {
        tensors.warn("opset_import",
                     fmt::format("opset {} is newer than this release: types are inferred as in opset {}", opset,
                                 ops::lastOnnxOpset()));
    }
    onnx_reader::Origins origins;
    document.graph = onnx_reader::buildGraphWithOrigins(input, *model.proto, tensors, origins, progress);
    dropInferableTypes(document.graph, language, tensors, progress);
    if (!isOrt) document.modelFile = std::make_shared<const ModelFile>(modelFileOf(input, document.graph, origins));
    document.companions = tensors.externalFiles();
    return document;
}

}  // namespace kernelscope
