#include "engine/frameworks/mindspore/dialect.h"

#include "engine/frameworks/mindspore/fix_code.h"
#include "engine/frameworks/mindspore/ops/rules.h"
#include "engine/frameworks/mindspore/reference/ops.h"

namespace kernelscope {
namespace {

class MindSporeDialect final : public Dialect {
public:
    std::string_view name() const override { return "mindspore"; }

    bool infer(ops::OpCall& call) const override { return ops::inferMindSporeOp(call); }

    // This format was renamed in 2022.
    bool sameFormat(Symbol left, Symbol right) const override {
        const auto isFractalZ = [](Symbol format) { return format == "FracZ" || format == "FRACTAL_Z"; };
        return left == right || (isFractalZ(left) && isFractalZ(right));
    }

    NumericRole numericRoleOf(Symbol op) const override {
        if (op == "Conv2D") return NumericRole::Convolves;
        return op == "MatMul" || op == "BatchMatMul" ? NumericRole::Multiplies : NumericRole::Other;
    }

    Symbol castOp() const override { return m_cast; }
    void setCastTarget(Node& cast, DType to) const override { setCastAttribute(cast, "dst_type", to); }

    const reference::OpRow* referenceOp(Symbol op) const override {
        static const reference::OpTable kTable{reference::mindSporeMathOps(), reference::mindSporeLayerOps()};
        return kTable.find(op);
    }

    const fixes::FixCode& fixCode() const override { return mindSporeFixCode(); }

private:
    Symbol m_cast{"Cast"};
};

}  // namespace

const Dialect& mindSporeDialect() {
    static const MindSporeDialect kDialect;
    return kDialect;
}

}  // namespace kernelscope
