#include "tests/engine/policies/framework_graphs.h"

#include "engine/base/json_parser.h"
#include "engine/base/text.h"

namespace kernelscope::testing {
namespace {

Json objectOf(std::string_view members) { return parseJson(fmt::format("{{{}}}", members), "test"); }

std::vector<std::string_view> words(std::string_view text) {
    return trimmed(text).empty() ? std::vector<std::string_view>() : split(trimmed(text), ' ');
}

Json typeOf(std::string_view dtype, int rank) {
    Json type;
    type.set("dtype", dtype);
    if (rank >= 0) type.set("shape", Json::Array(rank, Json(2)));
    return type;
}

}  // namespace

FrameworkGraph::FrameworkGraph(std::string_view policy, std::string_view options) : m_target(objectOf(options)) {
    m_target.set("policy", policy);
}

FrameworkGraph& FrameworkGraph::source(std::string_view name, std::string_view kind, std::string_view dtype, int rank) {
    m_sources.push(typeOf(dtype, rank).set("name", name).set("kind", kind));
    return *this;
}

FrameworkGraph& FrameworkGraph::node(std::string_view name, std::string_view op, std::string_view inputs,
                                     std::string_view outputs, std::string_view attributes) {
    Json::Array values, slotNames, types;
    for (const std::string_view input : words(inputs)) {
        const std::vector<std::string_view> parts = split(input, '=');
        if (parts.size() > 1) slotNames.emplace_back(parts.front());
        values.emplace_back(parts.back());
    }
    for (const std::string_view dtype : words(outputs)) types.push_back(typeOf(dtype, 4));
    Json node;
    node.set("name", name).set("op", op).set("inputs", values).set("outputs", types).set("attrs", objectOf(attributes));
    if (!slotNames.empty()) node.set("slots", slotNames);
    m_nodes.push(node);
    return *this;
}

FrameworkGraph& FrameworkGraph::kernel(std::string_view op, std::string_view signature, std::string_view details) {
    const std::size_t space = signature.find(' '), arrow = signature.find("->");
    Json kernels = m_kernels[op];
    kernels.push(objectOf(details)
                     .set("backend", signature.substr(0, space))
                     .set("inputs", Json::arrayOf(words(signature.substr(space, arrow - space))))
                     .set("outputs", Json::arrayOf(words(signature.substr(arrow + 2)))));
    m_kernels.set(op, kernels);
    return *this;
}

FrameworkGraph& FrameworkGraph::output(std::string_view value) {
    m_outputs.push(value);
    return *this;
}

std::shared_ptr<const Analysis> FrameworkGraph::analysed() const {
    Json file;
    file.set("kernelscope_graph", 1).set("target", m_target).set("sources", m_sources).set("nodes", m_nodes);
    return testing::analysed(readGraph(file.set("outputs", m_outputs).set("kernels", m_kernels).dump()));
}

std::string ruleIds(const std::vector<Reason>& reasons) {
    std::vector<std::string_view> ids;
    ids.reserve(reasons.size());
    for (const Reason& reason : reasons) ids.push_back(reason.rule->id);
    return fmt::format("{}", fmt::join(ids, " "));
}

std::string conversionsText(const Analysis& analysis) {
    std::vector<std::string> texts;
    texts.reserve(analysis.conversions.size());
    for (const Conversion& conversion : analysis.conversions) {
        texts.push_back(fmt::format("{} {} {}", conversion.step.op, analysis.graph.referenceTo(conversion.value),
                                    toShortText(conversion.step.to)));
    }
    return fmt::format("{}", fmt::join(texts, ", "));
}

}  // namespace kernelscope::testing
