#include "engine/editing/retyping.h"

#include <algorithm>

#include "engine/graph/order.h"

namespace kernelscope {
namespace {

class Retyping {
public:
    Retyping(Graph& edited, InferredGraph before, const OpLanguage& language)
        : m_edited(edited),
          m_typed(edited),
          m_old(std::move(before.graph)),
          m_elements(std::move(before.elements)),
          m_language(language),
          m_valueMoved(edited.idLimit()),
          m_touched(edited.idLimit()) {
        for (const NodeId id : edited.sources())
            m_touched[indexOf(id)] = !m_old.contains(id) || &m_old[id] != &edited[id];
    }

    void visit(NodeId id, bool settled) {
        const Node& node = m_edited[id];
        const Node* old = m_old.contains(id) ? &m_old[id] : nullptr;
        const auto wasTouched = [this](Value input) { return input.present() && m_touched[indexOf(input.node)]; };
        if (old == &node && std::ranges::none_of(node.inputs, wasTouched)) return;
        m_touched[indexOf(id)] = true;
        const bool redefined = !old || old->op != node.op || old->attributes != node.attributes ||
                               old->inputs.size() != node.inputs.size();
        bool dtypesMoved = redefined, shapesMoved = redefined;
        for (std::size_t index = 0; !redefined && index < node.inputs.size(); ++index) {
            const Value now = node.inputs[index], was = old->inputs[index];
            dtypesMoved = dtypesMoved || m_typed.typeOf(now).dtype != m_old.typeOf(was).dtype;
            shapesMoved = shapesMoved || now != was || m_typed.typeOf(now).shape != m_old.typeOf(was).shape ||
                          (now.present() && m_valueMoved[indexOf(now.node)]);
        }
        if (settled) return;
        if (!dtypesMoved && !shapesMoved) {
            m_touched[indexOf(id)] = false;
            return setOutputs(m_typed, id, old->outputs);
        }

        Node open = node;
        if (old) open.outputs.resize(old->outputs.size());
        const InferredOutputs inferred = inferOutputs(m_typed, open, m_language, m_elements);
        std::vector<TensorType> outputs = old && node.outputsDeclared ? old->outputs : inferred.types;
        for (std::size_t index = 0; index < outputs.size(); ++index) {
            const TensorType found = inferred.types[index];
            if (!old) {
                if (!inferred.hasRule && !node.inputs.empty()) outputs[index] = m_typed.typeOf(node.inputs[0]);
            } else if (node.outputsDeclared) {
                if (dtypesMoved)
                    outputs[index].dtype = found.dtype != DType::Unknown
                                               ? found.dtype
                                               : followed(node, *old, outputs[index], &TensorType::dtype);
                if (shapesMoved) outputs[index].shape = shapeAfter(node, *old, outputs[index], found.shape);
            }
        }
        setOutputs(m_typed, id, outputs);
        if (node.outputsDeclared) setOutputs(m_edited, id, outputs);
        if (shapesMoved && !outputs.empty()) updateElements(id, inferred, outputs[0].shape);
    }

    Graph typed() && { return std::move(m_typed); }

private:
    static void setOutputs(Graph& graph, NodeId id, const std::vector<TensorType>& outputs) {
        if (graph[id].outputs == outputs) return;
        Node node = graph[id];
        node.outputs = outputs;
        graph.replace(id, std::move(node));
    }

    // Without a rule, an output that was like an input stays like it.
    template <typename Part>
    Part followed(const Node& node, const Node& old, const TensorType& output, Part TensorType::* part) const {
        for (std::size_t index = 0; index < node.inputs.size(); ++index) {
            const bool wasConnected = index < old.inputs.size() && old.inputs[index].present();
            const bool wasAlike = wasConnected ? m_old.typeOf(old.inputs[index]).*part == output.*part
                                               : output.*part == TensorType().*part;
            if (wasAlike && node.inputs[index].present()) return m_typed.typeOf(node.inputs[index]).*part;
        }
        return output.*part;
    }

    // What the file declared may say more than inference can, and holds as long as it does not contradict it.
    Shape shapeAfter(const Node& node, const Node& old, const TensorType& output, const Shape& found) const {
        if (!found.ranked) return followed(node, old, output, &TensorType::shape);
        const auto sameShape = [this](Value now, Value was) {
            return m_typed.typeOf(now).shape == m_old.typeOf(was).shape;
        };
        return std::ranges::equal(node.inputs, old.inputs, sameShape)
                   ? completedType({output.dtype, found}, output).shape
                   : found;
    }

    void updateElements(NodeId id, const InferredOutputs& inferred, const Shape& shape) {
        if (!inferred.elements && !(m_old.contains(id) && m_elements.find(m_old, {id}))) return;
        m_elements.set({id}, inferred.elements.value_or(ops::Elements(ops::followedCount(shape).value_or(0))));
        m_valueMoved[indexOf(id)] = true;
    }

    Graph& m_edited;
    Graph m_typed, m_old;
    ops::ElementTable m_elements;
    const OpLanguage& m_language;
    std::vector<bool> m_valueMoved;  // a small tensor, such as a shape, may hold other numbers now
    std::vector<bool> m_touched;     // false: its outputs are surely what they were
};

}  // namespace

Graph retype(Graph& edited, InferredGraph before, const OpLanguage& language,
             const std::unordered_set<NodeId>& settled) {
    Retyping retyping(edited, std::move(before), language);
    for (const NodeId op : selectionOrder(edited)) retyping.visit(op, settled.contains(op));
    return std::move(retyping).typed();
}

}  // namespace kernelscope
