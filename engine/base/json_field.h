#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/base/json.h"

namespace kernelscope {

/// The text that a `Json` was parsed from.
struct JsonSource {
    std::string_view file, text;
};

/// A value that a file must get right, with the way to it: each accessor gives what was asked for or throws an `Error`
/// that names the line and the place (`nodes[17].op`). Keys match in any letter case. A field points to its parent.
class JsonField {
public:
    /// Each warning costs a pass over the text, to find its line.
    static constexpr std::size_t kMostWarnings = 50;

    JsonField(const Json& value, const JsonSource& source) : m_value(&value), m_source(&source) {}

    const Json& json() const { return *m_value; }
    /// False for a key that is missing or null.
    bool given() const { return !m_value->isNull(); }

    JsonField operator[](std::string_view key) const&;
    JsonField required(std::string_view key) const&;
    JsonField at(std::size_t index) const& { return element(m_value->items()[index], index); }
    /// For an element that was handed over while the list was still being read.
    JsonField element(const Json& value, std::size_t index) const&;
    JsonField member(std::string_view key, const Json& value) const&;

    /// A list's length; 0 if not given.
    std::size_t size() const;
    /// An object's members; none if not given. A key that stands twice is refused.
    const Json::Object& members() const;
    /// Empty if not given.
    std::string_view text() const;
    std::int64_t integer() const;

    /// The members whose keys are not among `known`.
    Json others(std::span<const std::string_view> known) const;
    /// Warns of each further key that looks like a misspelling of a known one.
    void checkKeys(std::span<const std::string_view> known, std::vector<Diagnostic>& warnings) const;

    Diagnostic diagnostic(std::string cause, std::string hint = {}) const;
    [[noreturn]] void fail(std::string cause, std::string hint = {}) const;

private:
    std::string place() const;
    [[noreturn]] void expected(std::string_view kind) const;

    const Json* m_value;
    const JsonSource* m_source;
    const JsonField* m_parent = nullptr;
    std::string_view m_key;
    std::size_t m_index = 0;
};

}  // namespace kernelscope
