#include "engine/ops/op_call.h"

#include "engine/base/limits.h"
#include "engine/base/text.h"

namespace kernelscope::ops {

std::vector<Shape> OpCall::shapes() const {
    std::vector<Shape> all;
    for (std::size_t input = 0; input < inputCount(); ++input) {
        if (has(input)) all.push_back(shape(input));
    }
    return all;
}

Dim OpCall::dim(std::size_t input, std::int64_t axis) const {
    const std::vector<Dim>& dims = shape(input).dims;
    if (axis < 0) axis += std::ssize(dims);
    return axis >= 0 && axis < std::ssize(dims) ? dims[axis] : kUnknownDim;
}

std::optional<Ints> OpCall::ints(std::size_t input) const {
    const auto values = elements(input);
    return values ? intsOf(*values) : std::nullopt;
}

Dim OpCall::scalarDim(std::size_t input) const {
    const auto values = elements(input);
    return values && values->size() == 1 ? values->front().asDim() : kUnknownDim;
}

const Json& OpCall::attribute(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
        if (const Json* value = m_node.attributes.find(name)) return *value;
    }
    return attribute(*names.begin());
}

std::int64_t OpCall::intAttribute(std::string_view name, std::int64_t fallback) const {
    const Json& value = attribute(name);
    if (value.isNull()) return fallback;
    if (const auto flag = value.asBool()) return *flag ? 1 : 0;
    if (const auto numbers = value.asInts(); numbers && numbers->size() == 1) return numbers->front();
    throw Misfit{fmt::format("attribute {} is not a whole number", name)};
}

Ints OpCall::intsAttribute(std::string_view name, Ints fallback) const {
    const Json& value = attribute(name);
    if (value.isNull()) return fallback;
    if (auto numbers = value.asInts()) return std::move(*numbers);
    throw Misfit{fmt::format("attribute {} is not a list of whole numbers", name)};
}

std::optional<Elements> OpCall::operand(std::string_view name, std::size_t input) const {
    const Json& value = attribute(name);
    if (value.isNull()) return elements(input);
    Elements values;
    for (const Json& item : value.isArray() ? value.items() : Json::Array{value}) {
        if (const auto whole = item.asInt()) {
            values.push_back(Element::ofInt(*whole));
        } else if (const auto real = item.asNumber()) {
            values.push_back(Element::ofReal(*real));
        } else {
            values.push_back(Element::ofDim(item.text().empty() ? kUnknownDim : namedDim(item.text())));
        }
    }
    return values;
}

std::optional<Ints> OpCall::operandInts(std::string_view name, std::size_t input) const {
    const auto values = operand(name, input);
    return values ? intsOf(*values) : std::nullopt;
}

std::optional<Ints> OpCall::operandInts(std::string_view name, std::size_t input, Ints fallback) const {
    return gives(name, input) ? operandInts(name, input) : std::move(fallback);
}

void OpCall::expectOutputs(std::int64_t count) {
    constexpr std::int64_t kMostOutputs = 4096;
    if (m_node.outputsDeclared || count <= std::ssize(outputs)) return;
    if (count > kMostOutputs) throw Misfit{fmt::format("it would have {} outputs", count)};
    outputs.resize(count);
}

void OpCall::setShape(Shape shape, std::size_t output) {
    if (output < outputs.size() && shape.rank() <= limits::kRank) outputs[output].shape = std::move(shape);
}

void OpCall::setDType(DType dtype, std::size_t output) {
    if (output < outputs.size()) outputs[output].dtype = dtype;
}

void OpCall::setType(TensorType type, std::size_t output) {
    setDType(type.dtype, output);
    setShape(std::move(type.shape), output);
}

RuleTable::RuleTable(std::initializer_list<Row> rows) {
    for (const Row& row : rows) {
        for (const std::string_view op : split(row.ops, ' ')) m_rules.emplace(Symbol(op), row.rule);
    }
}

bool RuleTable::apply(Symbol op, OpCall& call) const {
    const auto found = m_rules.find(op);
    if (found == m_rules.end()) return false;
    found->second(call);
    return true;
}

}  // namespace kernelscope::ops
