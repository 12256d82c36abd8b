#include "engine/registry/registry.h"

#include "engine/base/text.h"

namespace kernelscope {

void Registry::add(OpEntry entry) {
    std::vector<OpEntry>& entries = m_entries[entry.op];
    if (entries.empty()) m_ops.push_back(entry.op);
    entries.push_back(std::move(entry));
}

std::span<const OpEntry> Registry::entriesOf(Symbol op) const {
    const auto found = m_entries.find(op);
    return found == m_entries.end() ? std::span<const OpEntry>() : found->second;
}

Symbol Registry::nearestOp(Symbol op) const {
    std::vector<std::string_view> names;
    for (const Symbol other : m_ops) {
        if (other != op) names.push_back(other.view());
    }
    return Symbol(nearestWord(op.view(), names).value_or(""));
}

}  // namespace kernelscope
