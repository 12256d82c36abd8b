#include "engine/frameworks/cann/policy/cann_policy.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "engine/base/text.h"
#include "engine/frameworks/cann/formats.h"
#include "engine/frameworks/cann/policy/choice.h"
#include "engine/frameworks/cann/policy/conversions.h"
#include "engine/frameworks/cann/policy/cures.h"
#include "engine/frameworks/cann/policy/op_table.h"
#include "engine/frameworks/cann/policy/origins.h"
#include "engine/frameworks/cann/policy/spreading.h"

namespace kernelscope::cann {
namespace {

constexpr std::int64_t kLastParsedOpset = 18;

/// A recording is of its own chip, and opens with the stand-ins.
void refuseMissingChip(const Graph& graph, const Setting& setting) {
    const Chip& chip = chipIn(setting.options);
    if (serves(setting.registry, chip) || graph.ops().empty() ||
        std::ranges::any_of(graph.ops(), [&graph](NodeId op) { return graph[op].recorded != nullptr; }))
        return;
    std::vector<std::string> names;
    for (const Json& name : setting.registry.details["choices"]["soc"].items()) names.emplace_back(name.text());
    throw Error(
        {.file = setting.registry.info.origin,
         .cause = fmt::format("it has no op information for {}, which would be in config/{}", chip.soc, chip.folder),
         .hint = fmt::format(
             "Set soc to one that it has ({}), or take the registry {} in place of this one or of $ASCEND_OPP_PATH.",
             listed(names, "or"), kStandIns)});
}

class Pass {
public:
    explicit Pass(Walk& walk)
        : m_walk(walk),
          m_graph(walk.graph()),
          m_origins(m_graph),
          m_options(walk.setting().options),
          m_mode(modeIn(walk.setting().options)) {}

    void run() {
        for (const NodeId source : m_graph.sources())
            m_walk.setState({source}, m_graph[source].device.value_or(asWritten({source})));
        for (const NodeId op : m_walk.order()) decide(op);
        spreadHeavyFormats(m_walk);
        for (const NodeId op : m_walk.order()) {
            if (!m_graph[op].folded) convertInputs(op);
        }
        for (std::uint32_t index = 0; index < m_graph.outputs.size(); ++index)
            convert(m_graph.outputs[index], {NodeId::None, index}, asWritten(m_graph.outputs[index]));
    }

private:
    Port asWritten(Value value) const { return {m_graph.typeOf(value).dtype, m_origins.of(value)}; }

    void convert(Value value, Use reader, Port to) {
        if (!value.present() || hasUnknownPorts(value.node) || hasUnknownPorts(reader.node)) return;
        m_walk.convert(value, reader, stepsBetween(m_walk.state(value), to, m_origins.of(value)));
    }

    /// Unless the node has been edited since.
    bool hasRecordedPorts(NodeId op) const {
        const Node& node = m_graph[op];
        const Recorded* record = node.recorded.get();
        if (!record || node.pin || record->inputs.size() != node.inputs.size() ||
            record->outputs.size() != node.outputs.size())
            return false;
        const auto dtypeOf = [this](Value input) { return m_graph.typeOf(input).dtype; };
        return !record->inputDTypes || std::ranges::equal(*record->inputDTypes, node.inputs, {}, {}, dtypeOf);
    }

    /// Nothing can be said of the conversions beside it.
    bool hasUnknownPorts(NodeId node) const {
        return node != NodeId::None && !m_graph[node].isSource() &&
               m_walk.result().trace(node).verdict.status == Status::Unknown && !hasRecordedPorts(node);
    }

    /// A dump's own ports outrank the predicted ones.
    void convertInputs(NodeId op) {
        const Node& node = m_graph[op];
        const Recorded* record = node.recorded.get();
        const bool isAsRecorded = hasRecordedPorts(op);
        const Kernel* kernel = m_walk.result().trace(op).selectedKernel();
        for (std::uint32_t index = 0; index < node.inputs.size(); ++index) {
            const Value input = node.inputs[index];
            convert(input, {op, index},
                    isAsRecorded ? record->inputs[index]
                    : kernel     ? kernel->inputs[index]
                                 : asWritten(input));
        }
        for (std::uint32_t index = 0; isAsRecorded && index < node.outputs.size(); ++index)
            m_walk.setState({op, index}, record->outputs[index]);
    }

    void decide(NodeId op) {
        const Node& node = m_graph[op];
        Query& query = m_walk.queryFor(op);
        if (node.folded) {
            m_walk.decide(op, query);
            return;
        }
        for (std::size_t index = 0; index < node.inputs.size(); ++index)
            query.inputs[index].device.format = m_origins.of(node.inputs[index]);
        addHints(op, query.hints);
        m_walk.record(op, m_walk.select(query));
        if (m_walk.result().trace(op).selectedKernel()) return;
        for (std::uint32_t index = 0; index < node.outputs.size(); ++index)
            m_walk.setState({op, index}, asWritten({op, index}));
    }

    void addHints(NodeId op, Json& hints) {
        const Node& node = m_graph[op];
        Json::Array origins;
        for (std::uint32_t index = 0; index < node.outputs.size(); ++index) {
            const Symbol origin = m_origins.of({op, index});
            if (origin == kNd) continue;
            origins.resize(index, kNd.view());
            origins.emplace_back(origin.view());
        }
        if (!origins.empty()) hints.set(hint::kOrigins, std::move(origins));
        if (m_options.keeps(node)) hints.set(hint::kKept, true);
        if (const Json* dtypes = m_options.dtypesOf(node)) hints.set(hint::kDTypes, *dtypes);
        if (node.unmapped) hints.set(hint::kUnmapped, true);
        // ATC stops at the first op that it cannot parse.
        if (!node.originalOp.empty() && std::exchange(m_isFirst, false)) {
            const auto opset = m_walk.setting().options["opsets"][""].asInt();
            if (opset > kLastParsedOpset) hints.set(hint::kOpset, *opset);
        }
        if (std::ranges::none_of(node.inputs, [this](Value input) { return isWideningCast(input); })) return;
        Json::Array given;
        for (const Value input : node.inputs)
            given.emplace_back(
                nameOf(m_walk.state(isWideningCast(input) ? m_graph[input.node].inputs[0] : input).dtype));
        hints.set(hint::kGiven, std::move(given));
    }

    /// Under mixed precision a gray op looks through it.
    bool isWideningCast(Value value) const {
        if ((m_mode != Mode::MixedFloat16 && m_mode != Mode::MixedBFloat16) || !value.present()) return false;
        const Node& node = m_graph[value.node];
        if (node.op != "Cast" || node.inputs.empty() || node.folded) return false;
        const DType half = m_mode == Mode::MixedFloat16 ? DType::Float16 : DType::BFloat16;
        const DType to = m_walk.state(value).dtype;
        return m_graph.typeOf(node.inputs[0]).dtype == half && isConvertible(to) && to != half &&
               tableFor(Subject(m_walk.result().trace(value.node).query), m_walk.setting()).list != MixList::Black;
    }

    Walk& m_walk;
    const Graph& m_graph;
    Origins m_origins;
    NodeOptions m_options;
    Mode m_mode;
    bool m_isFirst = true;
};

class CannPolicy final : public Policy {
public:
    const PolicyInfo& info() const override {
        static const PolicyInfo kInfo{
            .name = "cann",
            .title = "CANN 8.5 to 9.2",
            .rules = "CANN's graph engine at commit ffdcbc9f74, August 2026",
            .dialect = "cann",
            .registryFamily = "cann",
            .defaultRegistry = kStandIns,
            .options = policyOptions(),
            .caveats = {"CANN also fuses ops, cancels opposite Casts and converts weights beforehand. A dump or a "
                        "profile shows what is left.",
                        "Eager torch_npu, and MindSpore's kernel-by-kernel backend, choose by other rules."}};
        return kInfo;
    }

    std::string_view registryFor(const Json& /*options*/) const override {
        const char* installation = std::getenv("ASCEND_OPP_PATH");
        return installation && *installation != '\0' ? installation : kStandIns;
    }

    Trace select(const Query& query, const Setting& setting) const override { return chooseKernel(query, setting); }

    void run(Walk& walk) const override {
        refuseMissingChip(walk.graph(), walk.setting());
        Pass(walk).run();
    }

    std::vector<ConversionStep> convert(const Transfer& transfer) const override {
        const Symbol plain = isPlain(transfer.from.format) ? transfer.from.format : transfer.to.format;
        return stepsBetween(transfer.from, transfer.to, isPlain(plain) ? plain : kNd);
    }

    std::optional<Shape> deviceShape(const Shape& shape, Port port) const override { return paddedShape(shape, port); }

    std::optional<OtherTarget> targetThatCures(const Reason& cure, const Document& document) const override {
        return targetFor(cure, document);
    }
};

}  // namespace

const Policy& policy() {
    static const CannPolicy kPolicy;
    return kPolicy;
}

}  // namespace kernelscope::cann
