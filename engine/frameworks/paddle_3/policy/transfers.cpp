#include "engine/frameworks/paddle_3/policy/transfers.h"

#include "engine/frameworks/paddle_3/op_table.h"
#include "engine/frameworks/paddle_3/policy/kernel_key.h"

namespace kernelscope::paddle3 {
namespace {

class ProgramLowering {
public:
    explicit ProgramLowering(Walk& walk)
        : m_walk(walk),
          m_graph(walk.graph()),
          m_usesGpu(runsOnGpu(walk.setting().options)),
          m_onGpu(m_graph.idLimit(), m_usesGpu) {}

    void run() {
        for (const NodeId source : m_graph.sources()) m_walk.setState({source}, {m_graph.typeOf({source}).dtype});
        for (const NodeId op : m_walk.order()) lowerOp(op);
        for (std::uint32_t index = 0; index < m_graph.outputs.size(); ++index) {
            const Value value = m_graph.outputs[index];
            if (value.present()) transfer(value, {NodeId::None, index}, {m_walk.state(value).dtype}, false);
        }
    }

private:
    void lowerOp(NodeId op) {
        const Node& node = m_graph[op];
        Query& query = m_walk.queryFor(op);
        if (m_usesGpu) {
            Json places;
            for (const Value input : node.inputs) places.push(input.present() && m_onGpu[indexOf(input.node)]);
            query.hints.set(kOnGpu, std::move(places));
        }
        const Trace& trace = m_walk.decide(op, query);
        const Kernel* kernel = trace.selectedKernel();
        if (node.op == "while") return keepLoopStates(op);
        if (trace.facts["key"].isNull()) return;
        // A mixed op that leaves oneDNN at run time has been lowered as a oneDNN op all the same.
        const Symbol layout = trace.facts["key"]["backend"].text() == kOneDnn.view() ? kOneDnn : kDefaultFormat;
        for (std::uint32_t index = 0; index < node.outputs.size(); ++index)
            m_walk.setState({op, index}, {m_walk.state({op, index}).dtype, layout});
        if (!kernel) return;

        const bool onGpu = kernel->backend == kGpu || kernel->backend == kGpuDnn;
        m_onGpu[indexOf(op)] = onGpu && !isAmong(node.op.view(), {"shape", "shape64", "numel"});
        const Json& row = rowOf(node.op, m_walk.setting().registry);
        for (std::uint32_t index = 0; index < node.inputs.size(); ++index) {
            const Value value = node.inputs[index];
            const std::string_view slot = slotOf(row, node.slots, index);
            if (!value.present() || isAmong(slot, row["unread"])) continue;
            if (isAmong(slot, row["tensor_attributes"])) {
                transfer(value, {op, index}, m_walk.state(value), false);
            } else {
                transfer(value, {op, index}, {kernel->inputs[index].dtype, layout}, onGpu);
            }
        }
    }

    /// The first input is the condition.
    void keepLoopStates(NodeId op) {
        const std::vector<Value>& inputs = m_graph[op].inputs;
        for (std::uint32_t index = 1; index < inputs.size(); ++index)
            m_walk.setState({op, index - 1}, m_walk.state(inputs[index]));
    }

    void transfer(Value value, Use reader, Port wanted, bool wantedOnGpu) {
        Port state = m_walk.state(value);
        std::optional<std::uint32_t> last;
        const auto add = [&](ConversionKind kind, std::string_view op, Port to) {
            last = m_walk.addConversion(value, last, {kind, Symbol(op), state, to});
            state = to;
        };
        if (state.format == kOneDnn && wanted.format != kOneDnn)
            add(ConversionKind::TransData, "onednn_to_paddle_layout", {state.dtype});
        if (m_onGpu[indexOf(value.node)] != wantedOnGpu)
            add(ConversionKind::Copy, wantedOnGpu ? "memcpy_h2d" : "memcpy_d2h", state);
        if (state.dtype != wanted.dtype) add(ConversionKind::Cast, "cast", {wanted.dtype, state.format});
        if (last) m_walk.route(reader, *last);
    }

    Walk& m_walk;
    const Graph& m_graph;
    bool m_usesGpu;
    std::vector<bool> m_onGpu;  ///< by node id: where its outputs lie
};

}  // namespace

void lowerProgram(Walk& walk) { ProgramLowering(walk).run(); }

}  // namespace kernelscope::paddle3
