#include "engine/frameworks/onnx/session/saved_pair.h"

#include <map>
#include <set>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/session/graph_queries.h"
#include "engine/graph/bodies.h"
#include "engine/graph/model_file.h"

namespace kernelscope::onnxruntime {
namespace {

struct Mismatch {
    std::string place, cause;
};

std::set<std::string> outputNamesOf(const Graph& graph) {
    std::set<std::string> names;
    for (const Value output : graph.outputs) names.insert(graph.nameInModel(output));
    return names;
}

/// Each with its dtype and rank. A session may pin the sizes.
std::set<std::string> inputNamesOf(const Graph& graph) {
    std::set<std::string> names;
    for (const NodeId id : graph.sources()) {
        const TensorType& type = graph.typeOf({id});
        if (graph[id].kind == NodeKind::Input && graph[id].subgraph == 0)
            names.insert(fmt::format("{} ({}, rank {})", graph.nameInModel({id}), type.dtype, type.shape.rank()));
    }
    return names;
}

std::optional<Mismatch> oddName(std::string_view what, const std::set<std::string>& own,
                                const std::set<std::string>& its) {
    std::vector<std::string> odd;
    std::ranges::set_symmetric_difference(own, its, std::back_inserter(odd));
    if (odd.empty()) return std::nullopt;
    return Mismatch{fmt::format("{} {}", what, odd.front()), fmt::format("only one of the two has that {}", what)};
}

/// A weight that is converted gets another name, so this tells a model from its float16 export.
std::optional<Mismatch> oddWeight(const Graph& model, const Graph& saved) {
    std::map<std::string, DType> dtypes;
    for (const NodeId id : model.sources()) {
        if (model[id].subgraph == 0) dtypes.emplace(model.nameInModel({id}), model.typeOf({id}).dtype);
    }
    for (const NodeId id : saved.sources()) {
        const auto own = dtypes.find(saved.nameInModel({id}));
        const DType dtype = saved.typeOf({id}).dtype;
        if (saved[id].subgraph != 0 || own == dtypes.end() || own->second == dtype || !isFloat(dtype)) continue;
        return Mismatch{"weight " + own->first, fmt::format("it is {} there, and {} here", own->second, dtype)};
    }
    return std::nullopt;
}

std::optional<Mismatch> oddOp(const Graph& model, const Graph& saved, const ModelFile* file) {
    std::set<Symbol> ops;
    forEachNode(model, [&ops](const Node& node) { ops.insert(node.op); });
    for (const NodeId id : saved.ops()) {
        const Node& node = saved[id];
        const bool noOptimiserMakesIt = isOneOf(node.op, {"Abs", "Cos", "Erf", "Exp", "Log", "MaxPool", "Neg", "Pow",
                                                          "ReduceMean", "Relu", "Sin", "Softmax", "Sqrt", "Tanh"});
        const bool isOfABody = node.name.find("_inlfunc_") != std::string::npos || node.name.starts_with("_token_") ||
                               (file && file->isUnnamed(id)) ||
                               saved.nameInModel({id}).find("_inlfunc_") != std::string::npos;
        if (noOptimiserMakesIt && !isOfABody && !ops.contains(node.op) && node.domain.empty())
            return Mismatch{"node " + node.name, fmt::format("the model has no {}", node.op)};
    }
    return std::nullopt;
}

}  // namespace

void checkSavedPair(const Document& model, const Document& saved) {
    for (const std::optional<Mismatch>& mismatch :
         {oddName("output", outputNamesOf(model.graph), outputNamesOf(saved.graph)),
          oddName("input", inputNamesOf(model.graph), inputNamesOf(saved.graph)), oddWeight(model.graph, saved.graph),
          oddOp(model.graph, saved.graph, saved.modelFile.get())}) {
        if (!mismatch) continue;
        throw Error(
            {.file = saved.path.empty() ? saved.name : saved.path.string(),
             .place = printable(mismatch->place),
             .cause = fmt::format("this is no optimised form of {}: {}", printable(model.name), mismatch->cause),
             .hint = "Give the file that SessionOptions.optimized_model_filepath wrote for this model."});
    }
}

}  // namespace kernelscope::onnxruntime
