#include "engine/frameworks/cann/dialect.h"

#include "engine/analysis/fixes/fix_code.h"
#include "engine/base/text.h"
#include "engine/frameworks/cann/formats.h"
#include "engine/frameworks/cann/policy/subject.h"
#include "engine/ops/op_call.h"

namespace kernelscope::cann {
namespace {

/// Nobody writes these ops by hand, so a change is told and not spelled.
class ChangeInWords final : public fixes::ScriptFixCode {
public:
    std::string castLine(std::string_view name, DType to) const override {
        return fmt::format("# In the model that this graph came from, cast {} to {}.", printable(name), to);
    }

protected:
    std::string sourceLine(const Node& source, DType to) const override { return castLine(source.name, to); }
};

/// Most of MindSpore's ops were these ops, by the same names and with the same attributes.
const Dialect& relative() { return dialectNamed("mindspore"); }

class CannDialect final : public Dialect {
public:
    std::string_view name() const override { return "cann"; }

    bool infer(ops::OpCall& call) const override {
        static const ops::RuleTable kRenamed{
            {"Relu Relu6 LeakyRelu Gelu SoftmaxV2 LogSoftmaxV2", [](ops::OpCall& op) { op.setType(op.type(0)); }}};
        return kRenamed.apply(call) || relative().infer(call);
    }

    // ND stands for whichever plain format the tensor has.
    bool sameFormat(Symbol left, Symbol right) const override {
        const auto isOpen = [](Symbol format) { return format == kNd || format == kDefaultFormat; };
        return left == right || (isOpen(left) && (isPlain(right) || isOpen(right))) || (isOpen(right) && isPlain(left));
    }

    NumericRole numericRoleOf(Symbol op) const override {
        if (op == "Conv2D") return NumericRole::Convolves;
        return isMatMul(op) ? NumericRole::Multiplies : NumericRole::Other;
    }

    Symbol castOp() const override { return m_cast; }
    void setCastTarget(Node& cast, DType to) const override { setCastAttribute(cast, "dst_type", to); }

    const reference::OpRow* referenceOp(Symbol op) const override {
        return relative().referenceOp(op == "Relu" ? Symbol("ReLU") : op == "SoftmaxV2" ? Symbol("Softmax") : op);
    }

    const fixes::FixCode& fixCode() const override {
        static const ChangeInWords kFixCode;
        return kFixCode;
    }

private:
    Symbol m_cast{"Cast"};
};

}  // namespace

const Dialect& dialect() {
    static const CannDialect kDialect;
    return kDialect;
}

}  // namespace kernelscope::cann
