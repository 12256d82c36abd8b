#include "engine/frameworks/pytorch/policy/eager_run.h"

#include <algorithm>
#include <unordered_map>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/policy/dispatch.h"
#include "engine/frameworks/pytorch/policy/options.h"
#include "engine/frameworks/pytorch/promotion.h"

namespace kernelscope::pytorch {
namespace {

constexpr Rule kByPromotion{"pytorch.blame-promotion",
                            "the {dtype} comes from {node}, where {source} promotes a {narrow} value", "",
                            Rule::Role::Cure};
constexpr Rule kByOp{"pytorch.blame-op", "the {dtype} comes from {node}, a call of {op}", "", Rule::Role::Cure};
constexpr Rule kBySource{"pytorch.blame-source", "the {dtype} comes from the {kind} {source}", "", Rule::Role::Cure};

/// Where a value got its dtype.
struct Origin {
    NodeId start = NodeId::None;
    NodeId promotedAt = NodeId::None;  ///< the first op at which it pulled a narrower float along
    DType narrow = DType::Unknown;
};

class EagerRun {
public:
    explicit EagerRun(Walk& walk)
        : m_walk(walk),
          m_graph(walk.graph()),
          m_options(walk.setting()),
          m_origins(m_graph.idLimit()),
          m_needsGradient(m_graph.idLimit()) {
        for (const Subgraph& subgraph : m_graph.subgraphs) m_lastBodies[subgraph.owner] = &subgraph;
    }

    void run() {
        for (const NodeId source : m_graph.sources()) {
            m_walk.setState({source}, {m_graph.typeOf({source}).dtype});
            m_origins[indexOf(source)] = {source};
            m_needsGradient[indexOf(source)] = m_graph[source].kind == NodeKind::Weight;
        }
        for (const NodeId op : m_walk.order()) runOp(op);
    }

private:
    DType dtypeOf(Value value) const { return m_walk.state(value).dtype; }
    bool needsGradient(Value value) const {
        return value.present() && m_needsGradient[indexOf(value.node)] && isFloat(dtypeOf(value));
    }

    void runOp(NodeId op) {
        const Node& node = m_graph[op];
        Query& query = m_walk.queryFor(op);
        for (QueryInput& input : query.inputs) {
            if (input.present && input.type.dtype != input.device.dtype) query.hints.set(kInputsMoved, true);
            input.type.dtype = input.device.dtype;
        }
        if (node.op == "scaled_dot_product_attention" && node.inputs.size() > 3 && needsGradient(node.inputs[3]))
            query.hints.set("mask_needs_gradient", true);
        if (node.subgraph != 0) query.hints.set(kInSubgraph, true);
        const Trace& trace = m_walk.decide(op, query);
        if (const Kernel* kernel = trace.selectedKernel()) convertAround(op, trace, *kernel);
        takeOverBodyResults(op);
        m_origins[indexOf(op)] = originOf(op);
        m_needsGradient[indexOf(op)] =
            m_options.training && !node.op.view().starts_with("detach") && !node.attributes["no_grad"].isTrue() &&
            std::ranges::any_of(node.inputs, [this](Value input) { return needsGradient(input); });
        if (trace.facts.find(kClashing)) blame(op, trace);
    }

    /// Autocast casts again for each use, but for a weight.
    void convertAround(NodeId op, const Trace& trace, const Kernel& kernel) {
        const Node& node = m_graph[op];
        const bool crosses = trace.verdict.fellBack && kernel.backend == kCpu;
        for (std::uint32_t index = 0; index < std::min(node.inputs.size(), kernel.inputs.size()); ++index) {
            const Value value = node.inputs[index];
            if (!value.present()) continue;
            const Port from = m_walk.state(value), to = kernel.inputs[index];
            std::vector<ConversionStep> steps;
            if (from.dtype != to.dtype && trace.facts[kInsertsCasts].isTrue())
                steps.push_back({ConversionKind::Cast, m_copy, from, to});
            if (crosses) steps.push_back({ConversionKind::Copy, m_copy, to, to});
            if (m_graph[value.node].kind == NodeKind::Weight && !crosses) {
                m_walk.convert(value, Use{op, index}, steps);
                continue;
            }
            std::optional<std::uint32_t> last;
            for (const ConversionStep& step : steps) last = m_walk.addConversion(value, last, step);
            if (last) m_walk.route({op, index}, *last);
        }
        for (std::uint32_t index = 0; crosses && index < node.outputs.size(); ++index) {
            const Port port = m_walk.state({op, index});
            m_walk.addConversion({op, index}, std::nullopt, {ConversionKind::Copy, m_copy, port, port});
        }
    }

    void takeOverBodyResults(NodeId op) {
        const auto body = m_lastBodies.find(op);
        if (body == m_lastBodies.end() || body->second->outputs.size() != m_graph[op].outputs.size()) return;
        for (std::uint32_t index = 0; index < m_graph[op].outputs.size(); ++index) {
            if (const DType dtype = dtypeOf(body->second->outputs[index]); dtype != DType::Unknown)
                m_walk.setState({op, index}, {dtype});
        }
    }

    Origin originOf(NodeId op) const {
        const Node& node = m_graph[op];
        const DType own = dtypeOf({op});
        const auto heir = std::ranges::find(node.inputs, own, [this](Value input) { return dtypeOf(input); });
        if (heir == node.inputs.end() || !heir->present()) return {op};
        Origin origin = m_origins[indexOf(heir->node)];
        if (origin.promotedAt != NodeId::None || !m_walk.result().trace(op).verdict.selected) return origin;
        for (const Value input : node.inputs) {
            if (isFloat(dtypeOf(input)) && bitsOf(dtypeOf(input)) < bitsOf(own))
                return {origin.start, op, dtypeOf(input)};
        }
        return origin;
    }

    /// A weight that is read directly needs no tracing.
    void blame(NodeId op, Trace trace) {
        for (const Json& index : trace.facts[kClashing].items()) {
            const Value value = m_graph[op].inputs[index.asInt().value_or(0)];
            if (m_graph[value.node].isSource()) continue;
            const Origin& origin = m_origins[indexOf(value.node)];
            const Node& start = m_graph[origin.start];
            std::vector<Arg> args{{"dtype", dtypeOf(value)},
                                  {"source", start.isSource() ? m_graph.nameInModel({origin.start}) : start.name}};
            if (origin.promotedAt != NodeId::None) {
                args.insert(args.end(), {{"node", m_graph[origin.promotedAt].name}, {"narrow", origin.narrow}});
            } else {
                args.insert(args.end(), {{"node", start.name}, {"op", start.op}, {"kind", Symbol(nameOf(start.kind))}});
            }
            const Rule* rule = origin.promotedAt != NodeId::None ? &kByPromotion
                               : start.isSource()                ? &kBySource
                                                                 : &kByOp;
            trace.notes.insert(trace.notes.begin(), {rule, std::nullopt, std::move(args)});
        }
        m_walk.record(op, std::make_shared<const Trace>(std::move(trace)));
    }

    Walk& m_walk;
    const Graph& m_graph;
    Options m_options;
    Symbol m_copy{"_to_copy"};
    std::vector<Origin> m_origins;      ///< by node id, of its first output
    std::vector<bool> m_needsGradient;  ///< by node id
    std::unordered_map<NodeId, const Subgraph*> m_lastBodies;
};

}  // namespace

void runEagerly(Walk& walk) { EagerRun(walk).run(); }

}  // namespace kernelscope::pytorch
