#include "engine/frameworks/onnx/dialect.h"

#include "engine/frameworks/onnx/fix_code.h"
#include "engine/frameworks/onnx/ops/port_roles.h"
#include "engine/frameworks/onnx/ops/rules.h"
#include "engine/frameworks/onnx/ops/subgraph_types.h"
#include "engine/frameworks/onnx/ops/types.h"
#include "engine/frameworks/onnx/reference/ops.h"

namespace kernelscope {
namespace {

class OnnxDialect final : public Dialect {
public:
    std::string_view name() const override { return "onnx"; }

    bool infer(ops::OpCall& call) const override {
        if (!ops::inferOnnxDTypes(call)) return false;
        if (!ops::inferOnnxTensorShapes(call) && !ops::inferOnnxLayerShapes(call)) ops::inferOnnxLibraryShapes(call);
        return true;
    }

    bool leavesTypesOpen() const override { return true; }
    Symbol domainOf(const Node& node) const override { return ops::onnxDomainOf(node); }

    std::int64_t opsetOf(const Node& node, const Json& opsets) const override {
        const Symbol domain = domainOf(node);
        const Json* version = opsets.find(domain.view());
        if (!version && domain.empty()) version = opsets.find("ai.onnx");
        return version ? version->asInt().value_or(INT32_MAX) : INT32_MAX;
    }

    std::optional<TensorType> subgraphInputType(const Graph& graph, const Node& owner, std::size_t index,
                                                std::int64_t opset) const override {
        return ops::subgraphInputType(graph, owner, index, opset);
    }

    void inferFromSubgraphs(const Graph& graph, const Node& owner, const std::vector<const Subgraph*>& subgraphs,
                            std::int64_t opset, std::vector<TensorType>& outputs) const override {
        ops::inferFromSubgraphs(graph, owner, subgraphs, opset, outputs);
    }

    std::optional<PortTies> tiesOf(const Node& node, std::int64_t opset) const override {
        return ops::onnxTiesOf(node, opset);
    }
    std::optional<JsonMember> statingAttribute(const Node& node, DType to) const override {
        return ops::onnxStatingAttribute(node, to);
    }
    bool computesAlikeInFloats(Symbol op) const override { return ops::onnxComputesAlikeInFloats(op); }

    std::string portNameOf(const Node& node, PortRef port, std::int64_t opset) const override {
        return ops::onnxPortNameOf(node, port, opset);
    }
    NumericRole numericRoleOf(Symbol op) const override { return ops::onnxNumericRoleOf(op); }
    std::optional<JsonMember> fillingAttribute(const Node& node, double number) const override {
        return ops::onnxFillingAttribute(node, number);
    }

    Symbol castOp() const override { return m_cast; }
    void setCastTarget(Node& cast, DType to) const override { cast.attributes.set("to", onnxCodeOf(to)); }

    const reference::OpRow* referenceOp(Symbol op) const override {
        static const reference::OpTable kTable{reference::onnxMathOps(), reference::onnxTensorOps(),
                                               reference::onnxLayerOps()};
        return kTable.find(op);
    }

    const fixes::FixCode& fixCode() const override { return onnxFixCode(); }

private:
    Symbol m_cast{"Cast"};
};

}  // namespace

const Dialect& onnxDialect() {
    static const OnnxDialect kDialect;
    return kDialect;
}

}  // namespace kernelscope
