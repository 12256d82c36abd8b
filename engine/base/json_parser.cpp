#include "engine/base/json_parser.h"

#include <nlohmann/json.hpp>

#include "engine/base/limits.h"
#include "engine/base/strict_json.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool isSpace(char letter) { return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t'; }

std::size_t skipSpaceAndComments(std::string_view text, std::size_t at) {
    while (at < text.size()) {
        if (isSpace(text[at])) {
            ++at;
        } else if (text[at] == '/' && at + 1 < text.size()) {
            const bool block = text[at + 1] == '*';
            const std::size_t end = block ? text.find("*/", at + 2) : text.find_first_of("\r\n", at);
            at = end == kNowhere ? text.size() : end + (block ? 2 : 1);
        } else {
            break;
        }
    }
    return at;
}

std::size_t endOfString(std::string_view text, std::size_t quote) {
    std::size_t at = quote + 1;
    while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
    return std::min(at + 1, text.size());
}

bool closesAt(std::string_view text, std::size_t at) {
    return at < text.size() && (text[at] == ']' || text[at] == '}');
}

// nlohmann_json 3.11 takes comments but no trailing commas. A space in a comma's place moves no offset.
std::optional<std::string> withoutTrailingCommas(std::string_view text, std::size_t start) {
    bool suspect = false;
    for (std::size_t comma = text.find(',', start); comma != kNowhere && !suspect; comma = text.find(',', comma + 1)) {
        std::size_t next = comma + 1;
        while (next < text.size() && isSpace(text[next])) ++next;
        suspect = closesAt(text, next) || text.substr(next).starts_with('/');
    }
    if (!suspect) return std::nullopt;

    std::string copy(text.substr(start));
    char previous = '[';
    for (std::size_t at = skipSpaceAndComments(copy, 0); at < copy.size();) {
        const char letter = copy[at];
        const std::size_t next = skipSpaceAndComments(copy, letter == '"' ? endOfString(copy, at) : at + 1);
        if (letter == ',' && previous != '[' && previous != '{' && closesAt(copy, next)) copy[at] = ' ';
        previous = letter;
        at = next;
    }
    return copy;
}

std::string causeOf(const nlohmann::detail::exception& error) {
    std::string_view message = error.what();
    const std::size_t dash = message.find(" - ");
    message.remove_prefix(dash != kNowhere ? dash + 3 : message.find("] ") + 2);
    return std::string(message.substr(0, std::min<std::size_t>(message.find("; last read"), 200)));
}

// The parser's events carry no position, so a cursor follows them through the text, token by token.
class TreeBuilder final : public nlohmann::json_sax<nlohmann::json> {
public:
    TreeBuilder(std::string_view text, std::string_view file, const JsonElementSink& sink, std::size_t start)
        : m_text(text), m_file(file), m_sink(sink), m_start(start), m_cursor(start) {}

    Json take() { return std::move(m_root); }

    bool null() override { return addWord({}); }
    bool boolean(bool value) override { return addWord(value); }
    bool number_integer(std::int64_t value) override { return addWord(value); }
    bool number_unsigned(std::uint64_t value) override {
        return value <= INT64_MAX ? addWord(value) : addWord(static_cast<double>(value));
    }
    bool number_float(double value, const std::string& /*spelling*/) override { return addWord(value); }
    bool binary(binary_t& /*bytes*/) override { return false; }

    bool string(std::string& text) override {
        Json value(text);
        value.begin = nextToken();
        value.end = m_cursor = endOfString(m_text, m_cursor);
        return add(std::move(value));
    }

    bool key(std::string& key) override {
        m_members.push_back({key, {}, nextToken()});
        m_cursor = endOfString(m_text, m_cursor);
        return true;
    }

    bool start_object(std::size_t /*size*/) override { return open(true, m_members.size()); }
    bool start_array(std::size_t /*size*/) override { return open(false, m_items.size()); }
    bool end_object() override { return close(takeFrom(m_members)); }
    bool end_array() override { return close(takeFrom(m_items)); }

    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const nlohmann::detail::exception& error) override {
        const std::size_t offset = m_start + position - 1;
        if (offset >= m_text.size() && !m_open.empty()) {
            fail(m_text.find_last_not_of(" \t\r\n") + 1, "the file ends in the middle of its JSON",
                 "It may have been cut short while it was written or copied.");
        }
        fail(offset, "not valid JSON: " + causeOf(error));
    }

private:
    struct Container {
        bool isObject;
        std::size_t first;  // in m_members or m_items
        std::uint32_t begin;
        std::size_t count = 0;
    };

    std::uint32_t nextToken() {
        for (;; ++m_cursor) {
            m_cursor = skipSpaceAndComments(m_text, m_cursor);
            if (m_cursor >= m_text.size() || (m_text[m_cursor] != ',' && m_text[m_cursor] != ':')) return m_cursor;
        }
    }

    bool addWord(Json value) {
        value.begin = nextToken();
        const auto inWord = [](char c) {
            return c == '+' || c == '-' || c == '.' || std::isalnum(static_cast<unsigned char>(c));
        };
        while (m_cursor < m_text.size() && inWord(m_text[m_cursor])) ++m_cursor;
        value.end = m_cursor;
        return add(std::move(value));
    }

    bool open(bool isObject, std::size_t first) {
        const std::uint32_t begin = nextToken();
        if (m_open.size() == limits::kNesting)
            fail(begin, fmt::format("nested deeper than the limit of {} levels", limits::kNesting));
        m_open.push_back({isObject, first, begin});
        ++m_cursor;
        return true;
    }

    // Children wait on a shared stack, so that each container is allocated once, at its final size.
    template <typename Child>
    std::vector<Child> takeFrom(std::vector<Child>& stack) const {
        const auto first = stack.begin() + m_open.back().first;
        std::vector<Child> children(std::make_move_iterator(first), std::make_move_iterator(stack.end()));
        stack.erase(first, stack.end());
        return children;
    }

    bool close(Json value) {
        value.begin = m_open.back().begin;
        value.end = m_cursor = nextToken() + 1;
        m_open.pop_back();
        return add(std::move(value));
    }

    bool add(Json&& value) {
        if (m_open.empty()) {
            m_root = std::move(value);
        } else if (m_open.back().isObject) {
            m_members.back().value = std::move(value);
        } else {
            const bool offered = m_sink && m_open.size() == 2 && m_open.front().isObject;
            if (!offered || !m_sink(m_members.back().key, value)) m_items.push_back(std::move(value));
            if (++m_open.back().count > limits::kNodes) {
                fail(m_cursor, fmt::format("more entries than the limit of {} in one list", limits::kNodes));
            }
        }
        return true;
    }

    [[noreturn]] void fail(std::size_t offset, std::string cause, std::string hint = {}) const {
        Diagnostic diagnostic = diagnosticAt(m_file, m_text, offset);
        for (std::size_t depth = 0; depth < m_open.size() && depth < 8; ++depth) {
            if (!m_open[depth].isObject) {
                diagnostic.place += fmt::format("[{}]", m_open[depth].count);
            } else if (const JsonMember* member = currentMember(depth)) {
                diagnostic.place += (depth > 0 ? "." : "") + member->key;
            }
        }
        diagnostic.cause = std::move(cause);
        diagnostic.hint = std::move(hint);
        throw Error(std::move(diagnostic));
    }

    const JsonMember* currentMember(std::size_t depth) const {
        const auto inner =
            std::find_if(m_open.begin() + depth + 1, m_open.end(), [](const Container& c) { return c.isObject; });
        const std::size_t end = inner == m_open.end() ? m_members.size() : inner->first;
        return end > m_open[depth].first ? &m_members[end - 1] : nullptr;
    }

    std::string_view m_text, m_file;
    const JsonElementSink& m_sink;
    std::size_t m_start, m_cursor;
    std::vector<Container> m_open;
    Json::Array m_items;
    Json::Object m_members;
    Json m_root;
};

Json parseLeniently(std::string_view text, std::string_view file, const JsonElementSink& sink, std::size_t start) {
    const std::optional<std::string> mended = withoutTrailingCommas(text, start);
    const std::string_view strict = mended ? std::string_view(*mended) : text.substr(start);
    TreeBuilder builder(text, file, sink, start);
    nlohmann::json::sax_parse(strict.begin(), strict.end(), &builder, nlohmann::json::input_format_t::json, true, true);
    return builder.take();
}

}  // namespace

Json parseJson(std::string_view text, std::string_view file, const JsonElementSink& sink, std::size_t start) {
    constexpr std::size_t kWorthTheQuickWay = 1024;
    if (start > 0 || text.size() < kWorthTheQuickWay) return parseLeniently(text, file, sink, start);

    // Where the quick way gives up, the other starts over; the sink still sees each element once.
    std::vector<bool> answers;
    std::size_t offered = 0;
    JsonElementSink once;
    if (sink) {
        once = [&](std::string_view key, Json& element) -> bool {
            if (offered == answers.size()) answers.push_back(sink(key, element));
            return answers[offered++];
        };
    }
    if (std::optional<Json> json = parseStrictJson(text, once)) return std::move(*json);
    offered = 0;
    return parseLeniently(text, file, once, 0);
}

}  // namespace kernelscope
