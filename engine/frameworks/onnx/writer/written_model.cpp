#include "engine/frameworks/onnx/writer/written_model.h"

#include "engine/base/text.h"
#include "engine/frameworks/onnx/writer/graph_writer.h"
#include "engine/graph/model_file.h"
#include "engine/ops/inference.h"

namespace kernelscope::onnx_writer {
namespace {

using Visit = std::function<void(onnx::TensorProto&, TensorRole)>;

constexpr std::string_view kMark = "kernelscope";

void visitGraph(onnx::GraphProto& graph, const Visit& visit);

void visitSparse(onnx::SparseTensorProto& sparse, const Visit& visit) {
    visit(*sparse.mutable_values(), TensorRole::Other);
    visit(*sparse.mutable_indices(), TensorRole::Other);
}

void visitNode(onnx::NodeProto& node, const Visit& visit) {
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
        const TensorRole role = node.op_type() == "Constant" ? TensorRole::Weight : TensorRole::Other;
        if (attribute.has_t()) visit(*attribute.mutable_t(), role);
        if (attribute.has_sparse_tensor()) visitSparse(*attribute.mutable_sparse_tensor(), visit);
        if (attribute.has_g()) visitGraph(*attribute.mutable_g(), visit);
        for (onnx::TensorProto& tensor : *attribute.mutable_tensors()) visit(tensor, TensorRole::Other);
        for (onnx::SparseTensorProto& sparse : *attribute.mutable_sparse_tensors()) visitSparse(sparse, visit);
        for (onnx::GraphProto& graph : *attribute.mutable_graphs()) visitGraph(graph, visit);
    }
}

void visitGraph(onnx::GraphProto& graph, const Visit& visit) {
    for (onnx::TensorProto& tensor : *graph.mutable_initializer()) visit(tensor, TensorRole::Weight);
    for (onnx::SparseTensorProto& sparse : *graph.mutable_sparse_initializer()) visitSparse(sparse, visit);
    for (onnx::NodeProto& node : *graph.mutable_node()) visitNode(node, visit);
}

Input reopened(const ModelFile& file) {
    if (file.input.path.empty()) return file.input;
    if (FileStamp::of(file.input.path) != file.stamp)
        throw Error({.file = file.input.name, .cause = "it has changed since it was opened", .hint = "Open it again."});
    Input input = Input::open(file.input.path);
    input.name = file.input.name;
    return input;
}

/// Afterwards no tensor names a file: each holds its elements, or the store knows where the reader allows them to lie.
void storeLargeTensors(onnx_reader::ParsedModel& parsed, onnx_reader::TensorReader& reader, TensorStore& store) {
    forEachTensor(*parsed.proto, [&](onnx::TensorProto& tensor, TensorRole /*role*/) {
        const auto skipped = parsed.skipped.find(&tensor);
        const bool isPacked = skipped != parsed.skipped.end() && !skipped->second.empty();
        if (isPacked || tensor.data_location() == onnx::TensorProto::EXTERNAL) {
            const Node source = reader.sourceOf(tensor, NodeKind::Weight, tensor.name());
            store.keep(tensor, {source.outputs.front(), source.data});
        } else if (const auto whole = parsed.messages.find(&tensor); whole != parsed.messages.end()) {
            tensor.ParsePartialFromArray(whole->second.data(), static_cast<int>(whole->second.size()));
        }
    });
}

void setOpsets(onnx::ModelProto& model, const Json& opsets, bool addMissing) {
    Json left = opsets;
    for (onnx::OperatorSetIdProto& opset : *model.mutable_opset_import()) {
        const std::string domain = opset.domain() == "ai.onnx" ? "" : opset.domain();
        if (const auto version = opsets[domain].asInt()) opset.set_version(*version);
        left.erase(domain);
    }
    for (const JsonMember& opset : addMissing ? left.members() : Json::Object()) {
        onnx::OperatorSetIdProto& added = *model.add_opset_import();
        added.set_domain(opset.key);
        added.set_version(opset.value.asInt().value_or(1));
    }
}

bool isUnedited(const Graph& graph, const Graph& original) {
    const auto isKept = [&](NodeId id) { return &graph[id] == &original[id]; };
    return graph.ops() == original.ops() && graph.sources() == original.sources() &&
           graph.outputs == original.outputs && graph.subgraphs == original.subgraphs &&
           std::ranges::all_of(graph.ops(), isKept) && std::ranges::all_of(graph.sources(), isKept);
}

void writeFromNodes(const Document& document, WrittenModel& model) {
    constexpr std::int64_t kUsualIrVersion = 8;
    const Json& options = document.target.options;
    if (!options["opsets"].find("")) {
        throw Error({.file = document.name,
                     .place = "target.opsets",
                     .cause = "the graph names no opset, and a model must",
                     .hint = "Give one with --opset."});
    }
    model.proto = std::make_unique<onnx::ModelProto>();
    model.proto->set_ir_version(options["ir_version"].asInt().value_or(kUsualIrVersion));
    *model.proto->mutable_graph() = writeGraph(model, {});
    model.proto->mutable_graph()->set_name(document.name.empty() ? "graph" : document.name);
}

}  // namespace

void TensorStore::keep(onnx::TensorProto& tensor, Entry entry) {
    tensor.clear_external_data();
    tensor.set_data_location(onnx::TensorProto::EXTERNAL);
    onnx::StringStringEntryProto& mark = *tensor.add_external_data();
    mark.set_key(std::string(kMark));
    mark.set_value(std::to_string(m_entries.size()));
    m_entries.push_back(std::move(entry));
}

const TensorStore::Entry* TensorStore::find(const onnx::TensorProto& tensor) const {
    if (tensor.data_location() != onnx::TensorProto::EXTERNAL) return nullptr;
    return &m_entries.at(parseInteger(tensor.external_data(0).value()).value());
}

void forEachTensor(onnx::ModelProto& model, const Visit& visit) {
    visitGraph(*model.mutable_graph(), visit);
    for (onnx::FunctionProto& function : *model.mutable_functions()) {
        for (onnx::NodeProto& node : *function.mutable_node()) visitNode(node, visit);
    }
}

WrittenModel writeModel(const Document& document, Progress& progress) {
    const OpLanguage language{"onnx", document.target.options["opsets"]};
    WrittenModel model{.graph = inferTypes(document.graph, language, progress).graph};
    if (const ModelFile* file = document.modelFile.get()) {
        const Input input = reopened(*file);
        onnx_reader::ParsedModel parsed = onnx_reader::parseModel(input, progress);
        std::vector<Diagnostic> toldOnOpening;
        onnx_reader::TensorReader reader(input, parsed, toldOnOpening);
        const bool isEdited = !isUnedited(document.graph, file->graph);
        Original original;
        if (isEdited) {
            onnx_reader::buildGraphWithOrigins(input, *parsed.proto, reader, original.messages, progress);
            original.graph = inferTypes(file->graph, language, progress).graph;
        }
        storeLargeTensors(parsed, reader, model.tensors);
        model.proto = std::move(parsed.proto);
        if (isEdited) *model.proto->mutable_graph() = writeGraph(model, original);
    } else {
        writeFromNodes(document, model);
    }
    setOpsets(*model.proto, language.opsets, !document.modelFile);
    return model;
}

}  // namespace kernelscope::onnx_writer
