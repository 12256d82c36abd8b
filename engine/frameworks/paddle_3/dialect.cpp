#include "engine/frameworks/paddle_3/dialect.h"

#include "engine/analysis/fixes/fix_code.h"
#include "engine/frameworks/paddle_3/op_table.h"
#include "engine/ops/op_call.h"

namespace kernelscope::paddle3 {
namespace {

/// Users write a cast as they did in Paddle 2.
class Paddle3FixCode final : public fixes::FixCode {
public:
    std::string castLine(std::string_view name, DType to) const override { return older().castLine(name, to); }
    std::vector<std::string> retypingLines(const Graph& graph, std::span<const NodeId> sources,
                                           std::span<const NodeId> casts, DType to) const override {
        return older().retypingLines(graph, sources, casts, to);
    }
    std::string_view whereRun() const override { return "Such lines were run in Paddle 3.3.1 on the CPU."; }

private:
    static const fixes::FixCode& older() { return dialectNamed("paddle").fixCode(); }
};

/// A program states the type of every value, so rules are needed only where an edit states a dtype.
class Paddle3Dialect final : public Dialect {
public:
    std::string_view name() const override { return "paddle-3"; }

    bool infer(ops::OpCall& call) const override {
        const DType stated = dtypeNamed(call.attribute("dtype").text());
        if (stated == DType::Unknown || call.outputs.size() != 1) return false;
        call.setDType(stated);
        if (call.node().op == m_cast) call.setShape(call.shape(0));
        return true;
    }

    /// A tensor attribute, such as an axis or a scale, keeps its dtype whatever the operands have.
    std::optional<PortTies> tiesOf(const Node& node, std::int64_t /*opset*/) const override {
        const Json& row = rowOf(node.op, builtInRegistry());
        if (row["tensor_attributes"].isNull()) return std::nullopt;
        PortTies ties{{}, std::vector(node.outputs.size(), m_any), false};
        for (std::size_t input = 0; input < node.inputs.size(); ++input)
            ties.inputs.push_back(isAmong(slotOf(row, node.slots, input), row["tensor_attributes"]) ? Symbol() : m_any);
        return ties;
    }

    std::optional<JsonMember> statingAttribute(const Node& node, DType to) const override {
        const bool states = node.op != m_cast && dtypeNamed(node.attributes["dtype"].text()) != DType::Unknown;
        return states ? std::optional(JsonMember{"dtype", nameOf(to)}) : std::nullopt;
    }

    std::string portNameOf(const Node& node, PortRef port, std::int64_t /*opset*/) const override {
        return port.side == Side::Input && port.index < node.slots.size() ? node.slots[port.index].str() : "";
    }

    Symbol castOp() const override { return m_cast; }
    void setCastTarget(Node& cast, DType to) const override { setCastAttribute(cast, "dtype", to); }

    const reference::OpRow* referenceOp(Symbol /*op*/) const override { return nullptr; }
    const fixes::FixCode& fixCode() const override { return m_fixCode; }

private:
    Symbol m_cast{"cast"}, m_any{"any"};
    Paddle3FixCode m_fixCode;
};

}  // namespace

const Dialect& dialect() {
    static const Paddle3Dialect kDialect;
    return kDialect;
}

}  // namespace kernelscope::paddle3
