#include "engine/session/overruling.h"

#include <algorithm>

#include "engine/selection/rewriter.h"
#include "engine/selection/traffic.h"
#include "engine/session/verdicts.h"

namespace kernelscope {
namespace {

class Overruling {
public:
    explicit Overruling(Analysis& analysis)
        : m_analysis(analysis),
          m_session(*analysis.session),
          m_graph(m_session.graph),
          m_rewriter(analysis),
          m_launches(m_graph.idLimit(), LaunchId::None),
          m_conversions(m_graph.idLimit()),
          m_givers(analysis.states.size()) {}

    void run(Progress& progress) {
        m_analysis.decisions = decideAll(progress);
        m_rewriter.beginRecord(m_session.origin);
        for (std::uint32_t place = 0; place < m_graph.ops().size(); ++place)
            m_launches[indexOf(m_graph.ops()[place])] = static_cast<LaunchId>(kFirstAddedLaunch + place);
        setStates();
        for (const NodeId id : selectionOrder(m_graph)) {
            if (m_session.lineage.of(id).inserted) addConversion(id);
        }
        for (const NodeId id : m_graph.ops()) addLaunch(id);
        routeOutputs();
        for (const NodeId op : m_analysis.graph.ops()) recordFate(op);
    }

private:
    std::vector<Decision> decideAll(Progress& progress) const {
        std::vector<std::vector<const Session::Remark*>> remarks(m_analysis.graph.idLimit());
        for (const Session::Remark& remark : m_session.remarks) remarks[indexOf(remark.node)].push_back(&remark);
        std::vector<Decision> decisions(remarks.size());
        for (const NodeId op : m_analysis.graph.ops()) {
            progress.step("Reading the session");
            decisions[indexOf(op)].trace =
                std::make_shared<const Trace>(sessions::traceFor(m_analysis, op, remarks[indexOf(op)]));
        }
        return decisions;
    }

    Value heldAt(Value value) const {
        if (!value.present()) return {};
        const std::vector<Value>& holds = m_session.lineage.of(value.node).holds;
        return value.output < holds.size() ? holds[value.output] : Value();
    }

    /// A value inside a fusion lies nowhere, and is shown as its op's kernel would give it.
    void setStates() {
        const Graph& written = m_analysis.graph;
        for (const NodeId op : written.ops()) {
            const Kernel* kernel = m_analysis.trace(op).selectedKernel();
            for (Value value{op, 0}; value.output < written[op].outputs.size(); ++value.output) {
                const bool isGiven = kernel && value.output < kernel->outputs.size();
                m_analysis.states[m_analysis.slotOf(value)] =
                    isGiven ? kernel->outputs[value.output] : Port{written.typeOf(value).dtype};
            }
        }
        for (const NodeId id : m_graph.ops()) {
            if (m_session.lineage.of(id).inserted) continue;
            const Kernel kernel = sessions::kernelAt(m_session, id);
            for (Value value{id, 0}; value.output < kernel.outputs.size(); ++value.output) {
                if (!heldAt(value).present()) continue;
                m_givers[m_analysis.slotOf(heldAt(value))] = {m_launches[indexOf(id)], value.output};
                if (kernel.outputs[value.output].dtype != DType::Unknown)
                    m_analysis.states[m_analysis.slotOf(heldAt(value))] = kernel.outputs[value.output];
            }
        }
    }

    void addConversion(NodeId id) {
        const Descent& descent = m_session.lineage.of(id);
        const Kernel kernel = sessions::kernelAt(m_session, id);
        const Value input = m_graph[id].inputs.front();
        const Value value = heldAt({id}).present() ? heldAt({id}) : Value{descent.chief};
        const ConversionStep step{*descent.inserted, m_graph[id].op, kernel.inputs.front(), kernel.outputs.front()};
        const Shape& own = m_graph.typeOf(input).shape;
        const Shape& shape = own.isStatic() || !heldAt({id}).present() ? own : m_analysis.graph.typeOf(value).shape;
        const NodeId reader = descent.chief == value.node ? NodeId::None : descent.chief;
        m_conversions[indexOf(id)] = m_rewriter.insert(
            {step, value, m_conversions[indexOf(input.node)], bytesMovedBy(step, shape, *m_analysis.policy), reader});
    }

    void addLaunch(NodeId id) {
        const Node& node = m_graph[id];
        const Descent& descent = m_session.lineage.of(id);
        Rewrites::Added added{.launch = {node.name, node.op, m_session[id].backend, descent.standsFor},
                              .conversion = m_conversions[indexOf(id)]};
        if (!descent.standsFor.empty()) added.launch.trace = m_analysis.decision(descent.chief).trace;
        for (const Value input : node.inputs) {
            added.inputs.push_back(linkTo(input));
            if (input.present() && m_conversions[indexOf(input.node)]) route(input, descent.standsFor);
        }
        m_rewriter.record(std::move(added));
    }

    LaunchOutput linkTo(Value input) const {
        if (!input.present()) return {};
        if (!m_graph[input.node].isSource()) return {m_launches[indexOf(input.node)], input.output};
        const Value held = heldAt(input);
        const bool isWrittenSource = held.present() && m_analysis.graph[held.node].isSource();
        return isWrittenSource ? LaunchOutput{static_cast<LaunchId>(held.node)} : LaunchOutput();
    }

    /// Shows a conversion on the written edges that it lies on.
    void route(Value converted, const std::vector<NodeId>& readers) {
        for (const NodeId reader : readers) {
            const std::vector<Value>& inputs = m_analysis.graph[reader].inputs;
            for (std::uint32_t index = 0; index < inputs.size(); ++index) {
                if (inputs[index].present() && inputs[index] == heldAt(converted))
                    m_rewriter.route({reader, index}, *m_conversions[indexOf(converted.node)]);
            }
        }
    }

    void routeOutputs() {
        const std::vector<Value>& written = m_analysis.graph.outputs;
        for (const Value output : m_graph.outputs) {
            const auto same = std::ranges::find(written, heldAt(output));
            if (const auto conversion = m_conversions[indexOf(output.node)]; conversion && same != written.end())
                m_rewriter.route({NodeId::None, static_cast<std::uint32_t>(same - written.begin())}, *conversion);
        }
    }

    void recordFate(NodeId op) {
        const Graph& written = m_analysis.graph;
        const Fate& fate = m_session.lineage.fateOf(op);
        Rewrites::Fate recorded;
        for (const NodeId launch : fate.launches) recorded.launches.push_back(m_launches[indexOf(launch)]);
        const NodeId giver = fate.kind == Fate::Kind::Merged ? fate.twin : op;
        for (Value value{giver, 0}; value.output < written[giver].outputs.size(); ++value.output)
            recorded.outputs.emplace_back(m_givers[m_analysis.slotOf(value)]);

        const std::string_view word = sessions::fateWord(m_session, written, op);
        std::optional<Rewrite> rewrite;
        if (word != "kept")
            rewrite = {Rewrite::Kind::Fold, sessions::fateReason(m_session, written, op), {op}, recorded.launches};
        if (word == "replaced") rewrite->kind = Rewrite::Kind::Expand;
        if (word == "fused") {
            rewrite->kind = Rewrite::Kind::Fuse;
            rewrite->removed = m_session.lineage.of(sessions::chiefLaunchOf(m_session, op)).standsFor;
        }
        m_rewriter.recordFate(op, std::move(recorded), std::move(rewrite));
    }

    Analysis& m_analysis;
    const Session& m_session;
    const Graph& m_graph;
    Rewriter m_rewriter;
    // By id in the session's graph.
    std::vector<LaunchId> m_launches;
    std::vector<std::optional<std::uint32_t>> m_conversions;
    std::vector<LaunchOutput> m_givers;  // by the written value's slot
};

}  // namespace

void overruleBySession(Analysis& analysis, Progress& progress) {
    if (analysis.session->failure) {
        analysis.summary.failedInSession = !sessions::markFailure(analysis, progress);
    } else {
        Overruling(analysis).run(progress);
    }
}

NodeId sessionNodeOf(const Session& session, LaunchId launch) {
    return session.graph.ops()[static_cast<std::uint32_t>(launch) - kFirstAddedLaunch];
}

}  // namespace kernelscope
