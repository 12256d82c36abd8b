#include "engine/frameworks/onnx/writer/written_model.h"

#include "engine/base/text.h"
#include "engine/frameworks/onnx/writer/graph_writer.h"
#include "engine/graph/model_file.h"
#include "engine/ops/inference.h"
#include "engine/readers/protobuf_wire.h"

namespace kernelscope::onnx_writer {
namespace {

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
            const auto& references = tensor.external_data();
            store.keep(tensor, {source.outputs.front(), source.data, {references.begin(), references.end()}});
        } else if (const auto whole = parsed.messages.find(&tensor); whole != parsed.messages.end()) {
            tensor.ParsePartialFromArray(whole->second.data(), static_cast<int>(whole->second.size()));
        }
    });
}

/// The reader steps over it.
void restoreTrainingInfo(const Input& input, onnx::ModelProto& model) {
    for (WireMessage fields(input.name, input.bytes); const auto field = fields.next();) {
        if (field->number == onnx::ModelProto::kTrainingInfoFieldNumber)
            model.add_training_info()->ParsePartialFromString(std::string(field->bytes()));
    }
}

void setVersions(WrittenModel& written, const Json& options, bool addMissing) {
    onnx::ModelProto& model = *written.proto;
    if (const auto version = options["ir_version"].asInt()) model.set_ir_version(*version);
    const Json& opsets = options["opsets"];
    Json left = opsets;
    for (onnx::OperatorSetIdProto& opset : *model.mutable_opset_import()) {
        const std::string domain = opset.domain() == "ai.onnx" ? "" : opset.domain();
        if (const auto version = opsets[domain].asInt(); version && *version != opset.version()) {
            opset.set_version(*version);
            written.otherOpset = version;
        }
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
    model.proto->set_ir_version(kUsualIrVersion);
    setVersions(model, options, true);
    *model.proto->mutable_graph() = writeGraph(model, {});
    model.proto->mutable_graph()->set_name(document.name.empty() ? "graph" : document.name);
}

}  // namespace

WrittenModel writeModel(const Document& document, Progress& progress, Rewriting rewriting) {
    const OpLanguage language{"onnx", document.target.options["opsets"]};
    WrittenModel model{.graph = inferTypes(document.graph, language, progress).graph};
    if (const ModelFile* file = document.modelFile.get()) {
        const Input input = reopened(*file);
        onnx_reader::ParsedModel parsed = onnx_reader::parseModel(input, progress);
        std::vector<Diagnostic> toldOnOpening;
        onnx_reader::TensorReader reader(input, parsed, toldOnOpening);
        const bool isEdited = rewriting == Rewriting::Always || !isUnedited(document.graph, file->graph);
        Original original;
        if (isEdited) {
            onnx_reader::buildGraphWithOrigins(input, *parsed.proto, reader, original.messages, progress);
            original.graph = inferTypes(file->graph, language, progress).graph;
        }
        storeLargeTensors(parsed, reader, model.tensors);
        model.proto = std::move(parsed.proto);
        restoreTrainingInfo(input, *model.proto);
        setVersions(model, document.target.options, false);
        if (isEdited) *model.proto->mutable_graph() = writeGraph(model, original);
    } else {
        writeFromNodes(document, model);
    }

    return model;
}

}  // namespace kernelscope::onnx_writer
