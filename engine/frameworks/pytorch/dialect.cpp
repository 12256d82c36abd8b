#include "engine/frameworks/pytorch/dialect.h"

#include <algorithm>

#include "engine/frameworks/pytorch/fix_code.h"
#include "engine/frameworks/pytorch/promotion.h"
#include "engine/ops/op_call.h"

namespace kernelscope::pytorch {
namespace {

Overload overloadOf(const Node& node) { return {newestRegistry(), node.op, node.attributes, kCpu}; }

/// An export states every shape, so only dtypes are inferred, as they are without autocast.
class PyTorchDialect final : public Dialect {
public:
    std::string_view name() const override { return "pytorch"; }

    bool infer(ops::OpCall& call) const override {
        const Node& node = call.node();
        if (node.op == m_cast) call.setShape(call.shape(0));
        std::vector<TensorType> inputs;
        for (std::size_t input = 0; input < call.inputCount(); ++input)
            inputs.push_back(call.has(input) ? call.type(input) : TensorType{DType::Blank});
        // What one device refuses, the other may tell.
        for (const Symbol device : {kCpu, kCuda}) {
            const Overload overload(newestRegistry(), node.op, node.attributes, device);
            if (!overload.isKnown() || !node.domain.empty()) return false;
            const std::vector<Operand> operands = operandsOf(overload, node.slots, inputs);
            Computation computation = computationOf(overload, operands, node.attributes);
            if (computation.outputs.empty() && device == kCpu) continue;
            if (computation.outputs.empty() && !operands.empty()) computation.outputs = {operands.front().dtype};
            for (std::size_t output = 0; output < call.outputs.size(); ++output)
                call.setDType(computation.output(output), output);
            break;
        }
        return true;
    }

    std::optional<PortTies> tiesOf(const Node& node, std::int64_t /*opset*/) const override {
        const Overload overload = overloadOf(node);
        if (!overload.wasProbed()) return std::nullopt;
        PortTies ties{.outputs = std::vector(node.outputs.size(), m_operand)};
        for (std::size_t input = 0; input < node.inputs.size(); ++input) {
            const std::string_view slot = overload.slotOf(node.slots, input);
            ties.inputs.push_back(overload.isOperand(slot) || slot == "attn_mask" ? m_operand : Symbol(slot));
        }
        return ties;
    }

    std::optional<JsonMember> statingAttribute(const Node& node, DType to) const override {
        if (node.op == m_cast || (!node.inputs.empty() && !node.attributes["dtype"].isString())) return std::nullopt;
        return JsonMember{"dtype", nameOf(to)};
    }

    std::string portNameOf(const Node& node, PortRef port, std::int64_t /*opset*/) const override {
        return port.side == Side::Input && port.index < node.slots.size() ? node.slots[port.index].str() : "";
    }

    bool letsDTypesFlow() const override { return true; }

    Symbol castOp() const override { return m_cast; }
    void setCastTarget(Node& cast, DType to) const override { setCastAttribute(cast, "dtype", to); }

    const reference::OpRow* referenceOp(Symbol /*op*/) const override { return nullptr; }
    const fixes::FixCode& fixCode() const override { return pytorch::fixCode(); }

private:
    Symbol m_cast{"to"}, m_operand{"T"};
};

}  // namespace

const Dialect& dialect() {
    static const PyTorchDialect kDialect;
    return kDialect;
}

}  // namespace kernelscope::pytorch
