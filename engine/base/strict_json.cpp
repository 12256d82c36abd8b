#include "engine/base/strict_json.h"

#include <simdjson.h>

#include "engine/base/limits.h"

namespace kernelscope {
namespace {

namespace ondemand = simdjson::ondemand;

/// Throws `simdjson_error`.
class StrictReader {
public:
    StrictReader(const char* text, const JsonElementSink& sink) : m_text(text), m_sink(sink) {}

    void read(ondemand::value value, Json& into, std::size_t depth, const std::string* listKey = nullptr) {
        const std::string_view token = value.raw_json_token();
        m_cursor = token.data() + 1;
        if (token.starts_with('{')) {
            into = readObject(value.get_object(), depth + 1);
        } else if (token.starts_with('[')) {
            into = readArray(value.get_array(), depth + 1, listKey);
        } else {
            const std::string_view spelling = token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
            into = readScalar(value, spelling);
            m_cursor = spelling.data() + spelling.size();
        }
        into.begin = token.data() - m_text;
        into.end = m_cursor - m_text;
    }

private:
    static void require(bool holds) {
        if (!holds) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    }

    static Json readScalar(ondemand::value value, std::string_view spelling) {
        if (spelling.starts_with('"')) {
            // Only escapes need the parser's own copy.
            if (spelling.find('\\') != std::string_view::npos) return value.get_string().value();
            value.get_raw_json_string().value();
            return spelling.substr(1, spelling.size() - 2);
        }
        if (spelling == "null") return {};
        if (spelling == "true" || spelling == "false") return spelling == "true";
        const bool whole = std::ranges::none_of(spelling, [](char c) { return c == '.' || c == 'e' || c == 'E'; });
        return whole ? Json(value.get_int64().value()) : Json(value.get_double().value());
    }

    // The lists of one depth share a buffer, so that each is allocated once, at its final size.
    template <typename Child>
    std::vector<Child> close(std::vector<Child>& buffer) {
        while (*m_cursor != '}' && *m_cursor != ']') ++m_cursor;
        ++m_cursor;
        std::vector<Child> children(std::make_move_iterator(buffer.begin()), std::make_move_iterator(buffer.end()));
        buffer.clear();
        return children;
    }

    Json::Object readObject(ondemand::object object, std::size_t depth) {
        require(depth <= limits::kNesting);
        Json::Object& members = m_members[depth];
        for (ondemand::field field : object) {
            const char* key = field.key().raw();
            const char* end = key;
            while (*end != '"' && *end != '\\') ++end;
            JsonMember& member = members.emplace_back();
            member.key = *end == '"' ? std::string_view(key, end) : field.unescaped_key().value();
            member.keyBegin = key - 1 - m_text;
            read(field.value(), member.value, depth, depth == 1 && m_sink ? &member.key : nullptr);
        }
        return close(members);
    }

    Json::Array readArray(ondemand::array array, std::size_t depth, const std::string* listKey) {
        require(depth <= limits::kNesting);
        Json::Array& items = m_items[depth];
        std::size_t count = 0;
        for (auto&& item : array) {
            const ondemand::value value = item.value();
            require(++count <= limits::kNodes);
            read(value, items.emplace_back(), depth);
            if (listKey && m_sink(*listKey, items.back())) items.pop_back();
        }
        return close(items);
    }

    const char* m_text;
    const char* m_cursor = nullptr;  // just past the last token that was read
    const JsonElementSink& m_sink;
    std::vector<Json::Object> m_members{limits::kNesting + 1};
    std::vector<Json::Array> m_items{limits::kNesting + 1};
};

}  // namespace

std::optional<Json> parseStrictJson(std::string_view text, const JsonElementSink& sink) {
    const simdjson::padded_string padded(text);
    if (!padded.data()) return std::nullopt;
    try {
        ondemand::parser parser;
        ondemand::document document = parser.iterate(padded);
        Json root;
        StrictReader(padded.data(), sink).read(document.get_value(), root, 0);
        if (text.find_first_not_of(" \t\r\n", root.end) == std::string_view::npos) return root;
        return std::nullopt;
    } catch (const simdjson::simdjson_error&) {
        return std::nullopt;
    }
}

}  // namespace kernelscope
