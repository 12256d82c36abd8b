#include "engine/ops/dialect.h"
#include "engine/ops/inference.h"

namespace kernelscope {

void setCastAttribute(Node& cast, std::string_view usualKey, DType to) {
    bool stated = false;
    for (const std::string_view key : {"dst_type", "dtype", "to", "DstT", "out_dtype"}) {
        if (!cast.attributes.find(key)) continue;
        cast.attributes.set(key, nameOf(to));
        stated = true;
    }
    if (!stated) cast.attributes.set(usualKey, nameOf(to));
}

PortTies tiesOf(const Node& node, const OpLanguage& language) {
    static const Symbol kAny("any");
    const Dialect& dialect = dialectNamed(language.dialect);
    if (auto ties = node.body ? std::nullopt : dialect.tiesOf(node, dialect.opsetOf(node, language.opsets)))
        return *ties;
    return {std::vector(node.inputs.size(), kAny), std::vector(node.outputs.size(), kAny), false};
}

}  // namespace kernelscope
