#include "engine/frameworks/onnx/session/open_dimensions.h"

#include <algorithm>

#include "engine/base/text.h"

namespace kernelscope::onnxruntime {

std::vector<std::string_view> openDimensionsOf(const Graph& graph, const Json& dims) {
    std::vector<std::string_view> names;
    for (const NodeId source : graph.sources()) {
        if (graph[source].kind != NodeKind::Input || graph[source].subgraph != 0) continue;
        for (const Dim dim : graph.typeOf({source}).shape.dims) {
            const std::string_view name = isKnown(dim) ? "" : nameOfDim(dim);
            if (!name.empty() && !dims.find(name) && std::ranges::count(names, name) == 0) names.push_back(name);
        }
    }
    return names;
}

std::optional<fixes::Proposal> pinDimensions(const Analysis& analysis) {
    constexpr std::int64_t kExampleLength = 128;
    const Graph& graph = analysis.document->graph;
    Target target = analysis.document->target;
    Json dims = target.options["dims"];
    fixes::Proposal proposal{
        .risk = "The session then takes only inputs of those sizes. These are examples: use your own.",
        .whereRun = "These lines work on options = onnxruntime.SessionOptions(), and were run in 1.32.",
        .optional = true};
    std::vector<std::string> sizes;
    for (const std::string_view name : openDimensionsOf(graph, dims)) {
        const std::int64_t size =
            lowered(name).find("batch") != std::string::npos || name.size() == 1 ? 1 : kExampleLength;
        dims.set(name, size);
        sizes.push_back(fmt::format("{} to {}", name, size));
        proposal.code.push_back(
            fmt::format("options.add_free_dimension_override_by_name({}, {})", Json(name).dump(), size));
    }
    if (sizes.empty()) return std::nullopt;
    proposal.title = "Pin " + listed(sizes);
    target.options.set("dims", std::move(dims));
    proposal.edits = {edit::SetTarget{std::move(target)}};
    return proposal;
}

}  // namespace kernelscope::onnxruntime
