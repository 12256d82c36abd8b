#include "engine/frameworks/paddle/dialect.h"

#include "engine/frameworks/paddle/fix_code.h"
#include "engine/frameworks/paddle/ops/rules.h"
#include "engine/frameworks/paddle/reference/ops.h"

namespace kernelscope {
namespace {

class PaddleDialect final : public Dialect {
public:
    std::string_view name() const override { return "paddle"; }

    bool infer(ops::OpCall& call) const override { return ops::inferPaddleOp(call); }

    NumericRole numericRoleOf(Symbol op) const override {
        if (op == "conv2d") return NumericRole::Convolves;
        return op == "matmul" || op == "matmul_v2" ? NumericRole::Multiplies : NumericRole::Other;
    }

    Symbol castOp() const override { return m_cast; }
    void setCastTarget(Node& cast, DType to) const override { setCastAttribute(cast, "out_dtype", to); }

    const reference::OpRow* referenceOp(Symbol op) const override {
        static const reference::OpTable kTable{reference::paddleOps()};
        return kTable.find(op);
    }

    const fixes::FixCode& fixCode() const override { return paddleFixCode(); }

private:
    Symbol m_cast{"cast"};
};

}  // namespace

const Dialect& paddleDialect() {
    static const PaddleDialect kDialect;
    return kDialect;
}

}  // namespace kernelscope
