#include "engine/frameworks/cann/policy/subject.h"

#include <algorithm>

#include "engine/frameworks/cann/formats.h"

namespace kernelscope::cann {

bool isMatMul(Symbol op) { return op == "MatMul" || op == "MatMulV2" || op == "BatchMatMul" || op == "BatchMatMulV2"; }

bool isCubeOp(Symbol op) {
    const std::string_view name = op.view();
    return isMatMul(op) || op == "FullyConnection" || op == "GEMM" || op == "Deconvolution" ||
           name.starts_with("Conv2D") || name.starts_with("Conv3D") || name.starts_with("DepthwiseConv2D");
}

Subject::Subject(const Query& query) : m_query(query) {
    m_ports.reserve(query.inputs.size() + query.outputs.size());
    for (const bool constants : {false, true}) {
        for (std::size_t index = 0; index < query.inputs.size(); ++index) {
            const QueryInput& input = query.inputs[index];
            const bool isConstant = input.origin != NodeKind::Op && input.origin != NodeKind::Input;
            if (input.present && isConstant == constants) m_ports.push_back(inputPort(index));
        }
    }
    for (std::uint32_t index = 0; index < query.outputs.size(); ++index) {
        if (std::ranges::count(query.absentOutputs, index) == 0) m_ports.push_back(outputPort(index));
    }
}

Symbol Subject::originAt(PortRef port) const {
    if (port.side == Side::Input) {
        const Symbol format = m_query.inputs[port.index].device.format;
        return format == kDefaultFormat ? kNd : format;
    }
    const Json::Array& origins = m_query.hints[hint::kOrigins].items();
    return port.index < origins.size() ? Symbol(origins[port.index].text()) : kNd;
}

bool Subject::isScalar(PortRef port) const {
    const Shape& shape = m_query.typeAt(port).shape;
    return shape.ranked && (shape.rank() == 0 || (shape.rank() == 1 && shape[0] == 1 && originAt(port) == kNd));
}

DType Subject::givenAt(std::uint32_t input) const {
    const Json::Array& given = m_query.hints[hint::kGiven].items();
    return input < given.size() ? dtypeNamed(given[input].text()) : m_query.inputs[input].device.dtype;
}

DType Subject::customAt(PortRef port) const {
    const Json::Array& names = m_query.hints[hint::kDTypes][port.side == Side::Input ? "inputs" : "outputs"].items();
    return port.index < names.size() ? dtypeNamed(names[port.index].text()) : DType::Unknown;
}

Kernel Subject::asWritten(Symbol backend) const {
    Kernel kernel{backend, std::vector<Port>(m_query.inputs.size()), std::vector<Port>(m_query.outputs.size())};
    for (const PortRef port : m_ports) portOf(kernel, port) = {dtypeAt(port), originAt(port)};
    return kernel;
}

}  // namespace kernelscope::cann
