#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace kernelscope {

struct JsonMember;

/// A JSON value that keeps its keys in order and knows where it stood in its file. It also carries attributes, target
/// options and whatever else only one policy reads. Reading never throws: a missing or mistyped value gives nothing.
class Json {
public:
    using Array = std::vector<Json>;
    using Object = std::vector<JsonMember>;

    Json() noexcept;
    Json(bool value);
    template <std::integral T>
    Json(T value) : Json(Integer{static_cast<std::int64_t>(value)}) {}
    Json(double value);
    Json(std::string value);
    Json(std::string_view value);
    Json(const char* value);
    Json(Array items);
    Json(Object members);
    Json(const Json& other);
    Json(Json&& other) noexcept;
    Json& operator=(const Json& other);
    Json& operator=(Json&& other) noexcept;
    ~Json();

    /// An array of the elements of any container.
    template <typename Container>
    static Json arrayOf(const Container& container) {
        return Array(container.begin(), container.end());
    }

    bool isNull() const { return m_value.index() == 0; }
    bool isString() const { return std::holds_alternative<std::string>(m_value); }
    bool isArray() const { return std::holds_alternative<Array>(m_value); }
    bool isObject() const { return std::holds_alternative<Object>(m_value); }
    /// `a string`, `a list`: for messages.
    std::string_view kindName() const;

    std::optional<bool> asBool() const;
    /// A whole number, however it was written (3, 3.0).
    std::optional<std::int64_t> asInt() const;
    std::optional<double> asNumber() const;
    /// One whole number, or a list of them.
    std::optional<std::vector<std::int64_t>> asInts() const;
    /// True for `true` and for a number other than 0.
    bool isTrue() const;
    /// Empty unless a string.
    std::string_view text() const;
    /// Empty unless an array.
    const Array& items() const;
    /// Empty unless an object.
    const Object& members() const;

    const Json* find(std::string_view key) const;
    /// Null where there is no such key.
    const Json& operator[](std::string_view key) const;

    /// These turn a value of another kind into an object or an array.
    Json& set(std::string_view key, Json value);
    void erase(std::string_view key);
    void push(Json item);
    Array& editItems();
    Object& editMembers();

    /// On one line. Text that is no valid UTF-8 is mended; NaN and infinities become strings.
    std::string dump() const;
    void dumpTo(std::string& out) const;
    std::size_t hash() const;
    /// Where a value stood plays no part.
    friend bool operator==(const Json& left, const Json& right);

    /// The bytes of the parsed text that spell this value.
    std::uint32_t begin = 0, end = 0;

private:
    struct Integer {
        std::int64_t value;
    };
    explicit Json(Integer number);

    std::variant<std::monostate, bool, std::int64_t, double, std::string, Array, Object> m_value;
};

struct JsonMember {
    std::string key;
    Json value;
    std::uint32_t keyBegin = 0;
};

/// Appends `text` as a quoted JSON string.
void appendJsonString(std::string& out, std::string_view text);

}  // namespace kernelscope
