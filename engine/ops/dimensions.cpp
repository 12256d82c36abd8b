#include "engine/ops/dimensions.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "engine/base/text.h"

namespace kernelscope {
namespace {

std::vector<NodeId> allNodes(const Graph& graph) {
    std::vector<NodeId> ids = graph.sources();
    ids.insert(ids.end(), graph.ops().begin(), graph.ops().end());
    return ids;
}

using Sizes = std::unordered_map<Dim, Dim>;

void pin(Graph& graph, const Sizes& sizes) {
    for (const NodeId id : allNodes(graph)) {
        std::vector<TensorType> outputs = graph[id].outputs;
        for (TensorType& output : outputs) {
            for (Dim& dim : output.shape.dims) {
                if (const auto size = sizes.find(dim); size != sizes.end()) dim = size->second;
            }
        }
        if (outputs == graph[id].outputs && !graph[id].body) continue;
        Node node = graph[id];
        node.outputs = std::move(outputs);
        if (node.body) {
            Graph body = *node.body;
            pin(body, sizes);
            node.body = std::make_shared<const Graph>(std::move(body));
        }
        graph.replace(id, std::move(node));
    }
}

Diagnostic noSuchDimension(std::string_view name, const std::vector<std::string_view>& names) {
    constexpr std::size_t kMostListed = 8;
    const std::vector<std::string> first(names.begin(), names.begin() + std::min(names.size(), kMostListed));
    std::string hint = didYouMean(name, names);
    if (hint.empty()) hint = names.empty() ? "It has no symbolic dimension." : fmt::format("It has {}.", listed(first));
    return {.place = "target.dims", .cause = fmt::format("the graph has no dimension \"{}\"", name), .hint = hint};
}

}  // namespace

std::vector<std::string_view> symbolicDimensions(const Graph& graph) {
    std::vector<std::string_view> names;
    std::unordered_set<Dim> seen;
    for (const NodeId id : allNodes(graph)) {
        for (const TensorType& output : graph[id].outputs) {
            for (const Dim dim : output.shape.dims) {
                if (dim < kUnknownDim && seen.insert(dim).second) names.push_back(nameOfDim(dim));
            }
        }
    }
    return names;
}

Graph withPinnedDimensions(Graph graph, const Json& dims, std::vector<Diagnostic>& warnings) {
    const auto refuse = [](std::string cause) {
        throw Error({.place = "target.dims", .cause = std::move(cause), .hint = R"(Write "dims": {"batch_size": 8}.)"});
    };
    if (!dims.isNull() && !dims.isObject()) refuse(fmt::format("expected an object, not {}", dims.kindName()));
    if (dims.members().empty()) return graph;
    const std::vector<std::string_view> names = symbolicDimensions(graph);
    Sizes sizes;
    for (const JsonMember& member : dims.members()) {
        const std::int64_t size = member.value.asInt().value_or(-1);
        if (size < 0) refuse(fmt::format("the size of \"{}\" is not a whole number from 0 up", member.key));
        if (std::ranges::find(names, member.key) == names.end()) {
            warnings.push_back(noSuchDimension(member.key, names));
        } else {
            sizes[namedDim(member.key)] = size;
        }
    }
    pin(graph, sizes);
    return graph;
}

}  // namespace kernelscope
