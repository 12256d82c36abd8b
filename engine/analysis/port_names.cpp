#include "engine/analysis/port_names.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/ops/dialect.h"
#include "engine/run/evaluation.h"

namespace kernelscope {

std::string portNameOf(const Analysis& analysis, NodeId op, PortRef port) {
    const Node& node = analysis.graph[op];
    if (port.side == Side::Input && port.index < node.slots.size()) return node.slots[port.index].str();
    const Dialect& dialect = dialectNamed(analysis.policy->info().dialect);
    if (std::string name = dialect.portNameOf(node, port, dialect.opsetOf(node, analysis.options["opsets"]));
        !name.empty())
        return name;
    const std::size_t count = port.side == Side::Input ? node.inputs.size() : node.outputs.size();
    for (const OpEntry& entry : analysis.registry->entriesOf(node.op)) {
        const Json::Array& declared = entry.details[port.side == Side::Input ? "inputs" : "outputs"].items();
        if (declared.size() == count && port.index < count) return std::string(declared[port.index]["name"].text());
    }
    return {};
}

std::string valuesTextOf(const Node& source, std::int64_t mostElements) {
    if (!source.data || source.kind == NodeKind::Input || source.outputs.empty()) return {};
    const TensorType& type = source.outputs.front();
    const DType dtype = runDType(type.dtype);
    const std::string& bytes = source.data->bytes;
    if (dtype == DType::Unknown || type.shape.rank() > 1 || type.shape.elements().value_or(INT64_MAX) > mostElements ||
        bytesOf(dtype, type.shape) != std::ssize(bytes))
        return {};
    const Tensor tensor = Tensor::fromBytes(dtype, type.shape, bytes.data(), bytes.size());
    std::vector<std::string> texts;
    for (std::int64_t index = 0; index < tensor.size(); ++index) texts.push_back(tensor.textAt(index));
    return type.shape.rank() == 0 ? texts.front() : fmt::format("[{}]", fmt::join(texts, ", "));
}

}  // namespace kernelscope
