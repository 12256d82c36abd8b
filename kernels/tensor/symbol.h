#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace kernelscope {

/// Interned text: op names, formats, backends. Copying and comparing cost one pointer.
class Symbol {
public:
    struct Entry {
        std::string text;
        std::uint32_t id;
    };

    constexpr Symbol() = default;
    explicit Symbol(std::string_view text);

    /// The symbol that `id()` gave this number.
    static Symbol withId(std::uint32_t id);

    std::string_view view() const { return m_entry ? std::string_view(m_entry->text) : std::string_view(); }
    std::string str() const { return std::string(view()); }
    bool empty() const { return m_entry == nullptr; }
    /// Depends on the order of interning: never sort output by it.
    std::uint32_t id() const { return m_entry ? m_entry->id : 0; }

    friend bool operator==(Symbol, Symbol) = default;
    friend bool operator==(Symbol symbol, std::string_view text) { return symbol.view() == text; }
    friend bool operator<(Symbol left, Symbol right) { return left.view() < right.view(); }

private:
    const Entry* m_entry = nullptr;
};

}  // namespace kernelscope

template <>
struct std::hash<kernelscope::Symbol> {
    std::size_t operator()(kernelscope::Symbol symbol) const noexcept { return symbol.id(); }
};
