#include "engine/frameworks/cann/policy/origins.h"

#include <algorithm>

#include "engine/frameworks/cann/formats.h"
#include "engine/frameworks/cann/policy/subject.h"
#include "engine/graph/order.h"
#include "engine/graph/origin_format.h"

namespace kernelscope::cann {
namespace {

/// The format that a parser gives to an op's ports; empty for most.
Symbol formatSetBy(Symbol op) {
    constexpr auto kStarts =
        std::to_array<std::string_view>({"Conv", "DepthwiseConv", "MaxPool", "AvgPool", "GlobalAveragePool",
                                         "BatchNorm", "BNInfer", "InstanceNorm", "LRN"});
    const std::string_view name = op.view();
    if (std::ranges::none_of(kStarts, [name](std::string_view start) { return name.starts_with(start); })) return {};
    return name.find("3D") == std::string_view::npos ? kNchw : kNcdhw;
}

/// The axes of its result are not those of its input.
bool changesAxes(Symbol op) {
    constexpr auto kStarts =
        std::to_array<std::string_view>({"Transpose", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Gather", "Shape"});
    return isMatMul(op) ||
           std::ranges::any_of(kStarts, [op](std::string_view start) { return op.view().starts_with(start); });
}

}  // namespace

Origins::Origins(const Graph& graph) : m_formats(graph.idLimit()) {
    bool isStated = false, isMapped = false;
    for (const std::vector<NodeId>* nodes : {&graph.sources(), &graph.ops()}) {
        for (const NodeId id : *nodes) {
            for (const Json& format : originFormatsOf(graph[id]).items())
                m_formats[indexOf(id)].push_back(formatNamed(format.text()));
            isStated = isStated || !m_formats[indexOf(id)].empty();
            isMapped = isMapped || !graph[id].originalOp.empty();
        }
    }
    if (isMapped && !isStated) flood(graph);
}

Symbol Origins::of(Value value) const {
    if (!value.present()) return kNd;
    const std::vector<Symbol>& formats = m_formats[indexOf(value.node)];
    return value.output < formats.size() ? formats[value.output] : kNd;
}

void Origins::flood(const Graph& graph) {
    const Readers readers(graph);
    std::vector<bool> isReached(graph.idLimit());
    std::vector<std::pair<NodeId, Symbol>> pending;
    const auto reach = [&](NodeId op, Symbol format) {
        if (op == NodeId::None || isReached[indexOf(op)] || graph[op].isSource()) return;
        isReached[indexOf(op)] = true;
        if (!changesAxes(graph[op].op)) pending.emplace_back(op, format);
    };
    const auto give = [&](Value value, Symbol format) {
        if (!value.present() || of(value) != kNd || graph.typeOf(value).shape == Shape()) return;
        std::vector<Symbol>& formats = m_formats[indexOf(value.node)];
        formats.resize(std::max<std::size_t>(formats.size(), value.output + 1), kNd);
        formats[value.output] = format;
        reach(value.node, format);
        for (const Use use : readers.of(value.node)) {
            if (valueAt(graph, use) == value) reach(use.node, format);
        }
    };
    for (const NodeId op : graph.ops()) {
        if (const Symbol format = formatSetBy(graph[op].op); !format.empty()) reach(op, format);
    }
    for (const NodeId source : graph.sources()) {
        if (graph[source].kind == NodeKind::Input && graph.typeOf({source}).shape.rank() == 4) give({source}, kNchw);
    }
    while (!pending.empty()) {
        const auto [op, format] = pending.back();
        pending.pop_back();
        for (const Value input : graph[op].inputs) give(input, format);
        for (std::uint32_t index = 0; index < graph[op].outputs.size(); ++index) give({op, index}, format);
    }
}

}  // namespace kernelscope::cann
