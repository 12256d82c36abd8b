#include "engine/readers/profile/profile_reader.h"

#include <algorithm>
#include <unordered_set>

#include "engine/base/text.h"
#include "engine/readers/profile/profile_rows.h"
#include "engine/readers/unique_names.h"

namespace kernelscope {
namespace {

std::string originOf(const Input& input) { return input.path.empty() ? input.name : input.path.filename().string(); }

std::vector<ProfileRow> rowsOf(const Input& input, Progress& progress) {
    const std::string head = input.head();
    if (!isProfile(input, head)) {
        throw Error({.file = input.name,
                     .cause = "this is no profile",
                     .hint = "Give ONNX Runtime's JSON (enable_profiling), or a CSV of MindSpore's profiler that has "
                             "op names and times."});
    }
    std::vector<ProfileRow> rows =
        isOnnxRuntimeTrace(head) ? readOnnxRuntimeTrace(input, progress) : readMindSporeTable(input, progress);
    if (rows.empty())
        throw Error({.file = input.name, .cause = "the profile holds no op: was the model run while it recorded?"});
    return rows;
}

/// The graph's shape behind a device shape, padding included. Other formats keep theirs only by rank.
Shape logicalShape(const ProfileRow::Tensor& tensor) {
    const Shape& shape = tensor.shape;
    const std::string_view format = tensor.port.format.view();
    const bool isTiled = format.find("C0") != std::string_view::npos || lowered(format).starts_with("frac");
    if (!isTiled) return shape;
    const std::size_t rank = shape.rank();
    if (!shape.elements()) return Shape::unranked();
    if (format == "NC1HWC0" && rank == 5 && shape.elements() > 0)
        return {shape[0], shape[1] * shape[4], shape[2], shape[3]};
    if (format != "FRACTAL_NZ" || rank < 4 || shape.elements() == 0)
        return {kUnknownDim, kUnknownDim, kUnknownDim, kUnknownDim};
    Shape plain(std::vector<Dim>(shape.dims.begin(), shape.dims.end() - 4));
    plain.dims.push_back(shape[rank - 3] * shape[rank - 2]);
    plain.dims.push_back(shape[rank - 4] * shape[rank - 1]);
    return plain;
}

void addNode(const ProfileRow& row, std::string name, const Input& input, UniqueNames& names, Graph& graph) {
    Recorded record{.backend = row.backend, .origin = originOf(input), .comparable = false};
    record.diagnosis = row.inputs.empty() && row.outputs.empty()
                           ? "The profile gives only its time."
                           : "A profile has no edges and no inferred dtypes, so the choice cannot be replayed.";
    Node node{.name = std::move(name), .op = Symbol(row.op.empty() ? "Unnamed" : row.op)};
    for (const ProfileRow::Tensor& tensor : row.inputs) {
        node.inputs.push_back({graph.add({.kind = NodeKind::Input,
                                          .name = names.take(fmt::format("{}.in{}", node.name, node.inputs.size())),
                                          .outputs = {{tensor.port.dtype, logicalShape(tensor)}},
                                          .device = tensor.port})});
        record.inputs.push_back(tensor.port);
    }
    for (const ProfileRow::Tensor& tensor : row.outputs) {
        node.outputs.push_back({tensor.port.dtype, logicalShape(tensor)});
        record.outputs.push_back(tensor.port);
    }
    if (node.outputs.empty()) node.outputs.emplace_back();
    node.recorded = std::make_shared<const Recorded>(std::move(record));
    graph.add(std::move(node));
}

/// TensorAdd and GatherV2 were renamed in 1.2.
bool hasOldOpName(const ProfileRow& row) { return row.op == "TensorAdd" || row.op == "GatherV2"; }

}  // namespace

bool isProfile(const Input& input, std::string_view head) {
    return !input.isFolder && (isOnnxRuntimeTrace(head) || isMindSporeTable(head));
}

Document readProfile(const Input& input, Progress& progress) {
    const std::vector<ProfileRow> rows = rowsOf(input, progress);
    Document document;
    if (isOnnxRuntimeTrace(input.head())) {
        document.target.policy = "onnxruntime";
    } else if (lowered(originOf(input)).starts_with("cpu")) {
        document.target.policy = "mindspore-cpu-2";
    } else {
        document.target.policy = std::ranges::any_of(rows, hasOldOpName) ? "ascend" : "ascend-1.10";
    }
    UniqueNames names;
    Profile profile{originOf(input)};
    for (const ProfileRow& row : rows) {
        std::string name = names.take(row.name);
        if (row.microseconds) profile.microseconds[name] = *row.microseconds;
        profile.total += row.microseconds.value_or(0);
        addNode(row, std::move(name), input, names, document.graph);
    }
    if (!profile.microseconds.empty()) document.profile = std::make_shared<const Profile>(std::move(profile));
    document.notices.push_back(
        fmt::format("This is a profile of {} that ran, inserted ones included, and has no edges: it shows what "
                    "was chosen, not why. Open the model or the dump, and attach the profile to it.",
                    counted(rows.size(), "op")));
    return document;
}

void joinProfile(Document& model, const Input& input, Progress& progress) {
    const std::vector<ProfileRow> rows = rowsOf(input, progress);
    if (!rows.front().microseconds) {
        throw Error(
            {.file = input.name,
             .cause = "this table has kernels but no times",
             .hint =
                 "Open it as the model, and give aicore_intermediate_N_detail.csv of the same folder as its profile."});
    }
    const Graph& graph = model.graph;
    std::unordered_set<std::string_view> names;
    std::vector<NodeId> mainOps;
    for (const NodeId id : graph.ops()) {
        names.insert(graph[id].name);
        if (graph[id].subgraph == 0) mainOps.push_back(id);
    }

    Profile profile{originOf(input)};
    std::size_t strangers = 0;
    double strangersTime = 0;
    for (const ProfileRow& row : rows) {
        std::string name = row.name;
        // ONNX Runtime calls a node that has no name by its op and its place in the graph.
        const bool isNumbered =
            row.index && *row.index < mainOps.size() && name == fmt::format("{}_{}", row.op, *row.index);
        if (isNumbered && graph[mainOps[*row.index]].op == row.op) name = graph[mainOps[*row.index]].name;
        if (!names.contains(name)) {
            ++strangers;
            strangersTime += *row.microseconds;
        }
        profile.microseconds[name] += *row.microseconds;
        profile.total += *row.microseconds;
    }
    if (strangers > 0) {
        model.warnings.push_back(
            {.file = input.name,
             .cause = fmt::format("{} of the profile's {} name no node of the model, and take {:.1f}% of the time",
                                  strangers, counted(rows.size(), "op"),
                                  profile.total > 0 ? 100 * strangersTime / profile.total : 0),
             .hint =
                 "The framework inserted, fused or renamed them. ONNX Runtime keeps the names under ORT_DISABLE_ALL; "
                 "MindSpore's are those of the final dump of the same run."});
    }
    model.profile = std::make_shared<const Profile>(std::move(profile));
}

}  // namespace kernelscope
