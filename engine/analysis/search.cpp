#include "engine/analysis/search.h"

#include <algorithm>
#include <functional>

#include "engine/base/text.h"

namespace kernelscope {
namespace {

using Test = std::function<bool(NodeId)>;

// `part` is in lower case.
bool holds(std::string_view text, std::string_view part) {
    const auto same = [](char letter, char lower) {
        return (letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter) == lower;
    };
    return std::search(text.begin(), text.end(), part.begin(), part.end(), same) != text.end();
}

bool startsWith(std::string_view text, std::string_view start) {
    return equalIgnoringCase(text.substr(0, start.size()), start);
}

const Kernel* kernelOf(const Analysis& analysis, NodeId id) {
    return analysis.graph[id].isSource() ? nullptr : analysis.trace(id).selectedKernel();
}

bool anyPort(const Analysis& analysis, NodeId id, const std::function<bool(Port)>& test) {
    const Node& node = analysis.graph[id];
    if (const Kernel* kernel = kernelOf(analysis, id)) {
        if (std::ranges::any_of(kernel->inputs, test) || std::ranges::any_of(kernel->outputs, test)) return true;
    }
    const auto inferred = [&](const TensorType& type) { return test({type.dtype, Symbol()}); };
    return (node.isSource() && test(analysis.state({id}))) || std::ranges::any_of(node.outputs, inferred) ||
           std::ranges::any_of(node.inputs, [&](Value input) { return inferred(analysis.graph.typeOf(input)); });
}

bool hasStatus(const Analysis& analysis, NodeId id, std::string_view word) {
    if (analysis.graph[id].isSource()) return false;
    return startsWith(nameOf(analysis.statusOf(id)), word) ||
           (startsWith("fallback", word) && analysis.trace(id).verdict.fellBack) ||
           (startsWith("assumed", word) && analysis.decision(id).assumed()) ||
           (startsWith("differs", word) && analysis.agreesWithRecord(id) == false);
}

Test testFor(const Analysis& analysis, std::string_view word) {
    const Graph& graph = analysis.graph;
    const std::size_t colon = word.find(':');
    const std::string key = colon == std::string_view::npos ? "" : lowered(word.substr(0, colon));
    const std::string_view value = word.substr(colon + 1);
    if (key == "status") return [&analysis, value](NodeId id) { return hasStatus(analysis, id, value); };
    if (key == "op")
        return [&graph, value](NodeId id) {
            return startsWith(graph[id].op.view(), value) || startsWith(graph[id].originalOp.view(), value);
        };
    if (key == "kind") return [&graph, value](NodeId id) { return startsWith(nameOf(graph[id].kind), value); };
    if (key == "backend") {
        return [&analysis, value](NodeId id) {
            return kernelOf(analysis, id) && startsWith(kernelOf(analysis, id)->backend.view(), value);
        };
    }
    if (key == "format") {
        return [&analysis, value](NodeId id) {
            return anyPort(analysis, id, [value](Port port) { return startsWith(port.format.view(), value); });
        };
    }
    if (key == "dtype") {
        return [&analysis, value, exact = parseDType(value)](NodeId id) {
            return anyPort(analysis, id,
                           [&](Port port) { return port.dtype == exact || startsWith(nameOf(port.dtype), value); });
        };
    }
    return [&graph, part = lowered(word)](NodeId id) {
        return holds(graph[id].name, part) || holds(graph[id].op.view(), part);
    };
}

}  // namespace

std::vector<NodeId> searchNodes(const Analysis& analysis, std::string_view query) {
    query = trimmed(query);
    std::vector<Test> tests;
    for (const std::string_view word : split(query, ' ')) {
        if (!word.empty()) tests.push_back(testFor(analysis, word));
    }
    std::vector<NodeId> hits;
    if (tests.empty()) return hits;
    for (const auto* list : {&analysis.graph.ops(), &analysis.graph.sources()}) {
        for (const NodeId id : *list) {
            if (analysis.graph[id].name == query) {
                hits.insert(hits.begin(), id);
            } else if (std::ranges::all_of(tests, [id](const Test& test) { return test(id); })) {
                hits.push_back(id);
            }
        }
    }
    return hits;
}

NodeId findNode(const Analysis& analysis, std::string_view name) {
    const Graph& graph = analysis.graph;
    if (const NodeId exact = graph.find(name); exact != NodeId::None) return exact;
    std::vector<std::string_view> names, endings;
    for (const auto* list : {&graph.ops(), &graph.sources()}) {
        for (const NodeId id : *list) {
            names.emplace_back(graph[id].name);
            if (names.back().ends_with(fmt::format("/{}", name))) endings.push_back(names.back());
        }
    }
    if (endings.size() == 1) return graph.find(endings.front());
    const Document& document = *analysis.document;
    throw Error({.file = document.path.empty() ? document.name : document.path.string(),
                 .cause = fmt::format("no node is named \"{}\"", name),
                 .hint = endings.empty()
                             ? didYouMean(name, names)
                             : fmt::format("{} names end so, such as \"{}\".", endings.size(), endings.front())});
}

}  // namespace kernelscope
