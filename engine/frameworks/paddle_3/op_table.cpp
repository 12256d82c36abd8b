#include "engine/frameworks/paddle_3/op_table.h"

#include <algorithm>

#include "engine/catalog.h"

namespace kernelscope::paddle3 {

const Json& rowOf(Symbol op, const Registry& registry) {
    static const Json kNoRow;
    const std::span<const OpEntry> entries = registry.entriesOf(op);
    const auto found = std::ranges::find(entries, Symbol(), &OpEntry::backend);
    return found == entries.end() ? kNoRow : found->details;
}

const Registry& builtInRegistry() {
    static const std::shared_ptr<const Registry> kRegistry = loadRegistry(kBuiltInRegistry);
    return *kRegistry;
}

std::string_view slotOf(const Json& row, std::span<const Symbol> slots, std::size_t input) {
    if (input < slots.size()) return slots[input].view();
    const Json::Array& names = row["inputs"].items();
    return names.empty() ? "x" : names[std::min(input, names.size() - 1)].text();
}

bool isAmong(std::string_view name, const Json& names) {
    return std::ranges::any_of(names.items(), [name](const Json& each) { return each.text() == name; });
}

bool isAmong(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
}

DType dtypeNamed(std::string_view name) {
    std::string plain(name);
    std::erase(plain, '_');
    return plain.starts_with("float8e") ? namedDType(plain) : parseDType(plain).value_or(DType::Unknown);
}

}  // namespace kernelscope::paddle3
