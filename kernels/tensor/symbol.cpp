#include "kernels/tensor/symbol.h"

#include <deque>
#include <mutex>
#include <unordered_map>

namespace kernelscope {
namespace {

struct Table {
    std::mutex lock;
    std::deque<Symbol::Entry> entries;  // a deque never moves its elements
    std::unordered_map<std::string_view, const Symbol::Entry*> byText;
};

// Never destroyed: symbols are read by static destructors and by workers that outlive main.
Table& table() {
    static auto* const instance = new Table;
    return *instance;
}

}  // namespace

Symbol::Symbol(std::string_view text) {
    if (text.empty()) return;
    Table& all = table();
    const std::scoped_lock guard(all.lock);
    if (const auto found = all.byText.find(text); found != all.byText.end()) {
        m_entry = found->second;
        return;
    }
    all.entries.push_back({std::string(text), static_cast<std::uint32_t>(all.entries.size() + 1)});
    m_entry = &all.entries.back();
    all.byText.emplace(m_entry->text, m_entry);
}

Symbol Symbol::withId(std::uint32_t id) {
    Symbol symbol;
    if (id == 0) return symbol;
    Table& all = table();
    const std::scoped_lock guard(all.lock);
    symbol.m_entry = &all.entries.at(id - 1);
    return symbol;
}

}  // namespace kernelscope
