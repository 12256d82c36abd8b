#include "tests/engine/small_graphs.h"

#include <algorithm>

#include "engine/analysis/explanation.h"
#include "engine/base/text.h"

namespace kernelscope::testing {
namespace {

std::string eachWord(std::string_view words, const std::string& pattern) {
    std::vector<std::string> items;
    for (const std::string_view word : split(words, ' ')) {
        if (!word.empty()) items.push_back(fmt::format(fmt::runtime(pattern), word));
    }
    return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string furtherMembers(std::string_view more) { return more.empty() ? "" : fmt::format(", {}", more); }

}  // namespace

std::string withDoubleQuotes(std::string text) {
    std::ranges::replace(text, '\'', '"');
    return text;
}

Document readGraph(const std::string& text) {
    Progress progress;
    return readDocument(Input::fromBytes("test.json", withDoubleQuotes(text)), progress);
}

Document readSample(std::string_view name) {
    Progress progress;
    const std::vector<Sample> samples = allSamples();
    return readDocument(samples.at(std::ranges::find(samples, name, &Sample::name) - samples.begin()).input, progress);
}

std::shared_ptr<const Analysis> analysed(Document document, const Analysis* previous) {
    Progress progress;
    return analyse(std::make_shared<const Document>(std::move(document)), progress, previous);
}

GraphText::GraphText(std::string_view policy, std::string_view options)
    : m_target(fmt::format("{{'policy': '{}'{}}}", policy, furtherMembers(options))) {}

GraphText& GraphText::source(std::string_view name, std::string_view kind, std::string_view dtype,
                             std::string_view shape, std::string_view more) {
    m_sources.push_back(fmt::format("{{'name': '{}', 'kind': '{}', 'dtype': '{}', 'shape': {}{}}}", name, kind, dtype,
                                    shape, furtherMembers(more)));
    return *this;
}

GraphText& GraphText::node(std::string_view name, std::string_view op, std::string_view inputs, std::string_view dtypes,
                           std::string_view shape, std::string_view more) {
    m_nodes.push_back(
        fmt::format("{{'name': '{}', 'op': '{}', 'inputs': {}, 'outputs': {}{}}}", name, op, eachWord(inputs, "'{}'"),
                    eachWord(dtypes, "{{'dtype': '{}', 'shape': " + std::string(shape) + "}}"), furtherMembers(more)));
    return *this;
}

GraphText& GraphText::kernels(std::string_view op, const std::vector<std::string>& signatures) {
    std::vector<std::string> entries;
    for (std::string_view text : signatures) {
        const bool ref = text.ends_with(" ref");
        text.remove_suffix(ref ? 4 : 0);
        const std::size_t space = text.find(' '), arrow = text.find("->");
        entries.push_back(fmt::format("{{'backend': '{}', 'inputs': {}, 'outputs': {}{}}}", text.substr(0, space),
                                      eachWord(text.substr(space, arrow - space), "'{}'"),
                                      eachWord(text.substr(arrow + 2), "'{}'"), ref ? ", 'ref': true" : ""));
    }
    m_kernels.push_back(fmt::format("'{}': [{}]", op, fmt::join(entries, ", ")));
    return *this;
}

std::string GraphText::text() const {
    return withDoubleQuotes(fmt::format(
        "{{'kernelscope_graph': 1, 'target': {},\n'sources': [\n{}\n],\n'nodes': [\n{}\n],\n'kernels': {{{}}}}}\n",
        m_target, fmt::join(m_sources, ",\n"), fmt::join(m_nodes, ",\n"), fmt::join(m_kernels, ",\n")));
}

Document randomGraph(std::mt19937& random, std::size_t ops, std::string_view policy, bool refOps) {
    const auto pick = [&random](const std::vector<std::string>& from) { return from[random() % from.size()]; };
    const std::vector<std::string> dtypes{"float16", "float32", "float32"},
        formats{"DefaultFormat", "NC1HWC0", "FRACTAL_NZ"};
    const std::vector<std::string> shapes{"[2, 3, 8, 8]", "[4, 16, 4, 4]", "[20, 16]", "[16]"};
    GraphText text(policy);
    std::vector<std::string> values;
    for (const char* kind : {"input", "input", "weight", "weight", "constant"}) {
        values.push_back(fmt::format("{}{}", kind, values.size()));
        text.source(values.back(), kind, pick(dtypes), pick(shapes));
    }
    for (std::size_t arity = 1; arity <= 3; ++arity) {
        std::vector<std::string> signatures(1 + random() % 4);
        for (std::string& signature : signatures) {
            signature = random() % 5 == 0 ? "AICPU" : "TBE";
            const std::string dtype = pick(dtypes);
            for (std::size_t port = 0; port <= arity; ++port)
                signature += fmt::format("{} {}:{}", port == arity ? " ->" : "", dtype, pick(formats));
            if (refOps && random() % 12 == 0) signature += " ref";
        }
        text.kernels(fmt::format("Op{}", arity), signatures);
    }
    for (std::size_t index = 0; index < ops; ++index) {
        const std::size_t arity = 1 + random() % 3;
        std::string inputs;
        for (std::size_t input = 0; input < arity; ++input) inputs += pick(values) + " ";
        values.push_back(fmt::format("n{}", index));
        text.node(values.back(), fmt::format("Op{}", arity), inputs, pick(dtypes), pick(shapes));
    }
    return text.document();
}

const Trace& traceOf(const Analysis& analysis, std::string_view name) {
    return analysis.trace(analysis.graph.find(name));
}

std::string stateOf(const Analysis& analysis, std::string_view name) {
    return toText(analysis.state({analysis.graph.find(name)}));
}

std::string stepsInto(const Analysis& analysis, std::string_view name, std::uint32_t input) {
    std::vector<std::string> labels;
    for (const std::uint32_t index : analysis.conversionsTo({analysis.graph.find(name), input}))
        labels.push_back(labelOf(analysis.conversions[index].step));
    return fmt::format("{}", fmt::join(labels, ", "));
}

bool mentions(const std::vector<Reason>& reasons, std::string_view ruleId) {
    return std::ranges::any_of(reasons, [ruleId](const Reason& reason) { return reason.rule->id == ruleId; });
}

std::string errorOf(const std::function<void()>& call) {
    try {
        call();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

}  // namespace kernelscope::testing
