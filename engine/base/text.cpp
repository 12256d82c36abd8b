#include "engine/base/text.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <numeric>

namespace kernelscope {
namespace {

using namespace std::string_view_literals;

struct Encoding {
    std::string_view mark;
    const char* name;
    std::size_t unit;
};

// UTF-32LE's mark starts with UTF-16LE's, so it comes first.
constexpr auto kMarkedEncodings = std::to_array<Encoding>({{"\xEF\xBB\xBF", "UTF-8", 1},
                                                           {"\xFF\xFE\0\0"sv, "UTF-32LE", 4},
                                                           {"\0\0\xFE\xFF"sv, "UTF-32BE", 4},
                                                           {"\xFF\xFE", "UTF-16LE", 2},
                                                           {"\xFE\xFF", "UTF-16BE", 2}});

Encoding encodingOf(std::string_view bytes) {
    for (const Encoding& encoding : kMarkedEncodings) {
        if (bytes.starts_with(encoding.mark)) return encoding;
    }
    if (bytes.size() >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3]) return {"", "UTF-16LE", 2};
    if (bytes.size() >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3]) return {"", "UTF-16BE", 2};
    return {"", "UTF-8", 1};
}

bool isAscii(std::string_view bytes) {
    constexpr std::size_t kBlock = 64;  // a fixed length lets the compiler vectorise the loop
    unsigned char seen = 0;
    for (; bytes.size() >= kBlock; bytes.remove_prefix(kBlock)) {
        for (std::size_t index = 0; index < kBlock; ++index) seen |= static_cast<unsigned char>(bytes[index]);
    }
    for (const char byte : bytes) seen |= static_cast<unsigned char>(byte);
    return seen < 0x80;
}

char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter; }

// Swapping two neighbours counts as one edit.
std::size_t editDistance(std::string_view left, std::string_view right) {
    std::vector<std::size_t> older(right.size() + 1), old(right.size() + 1), row(right.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= left.size(); ++i) {
        older.swap(old);
        old.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= right.size(); ++j) {
            const auto same = [&](std::size_t a, std::size_t b) { return lower(left[a - 1]) == lower(right[b - 1]); };
            row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (same(i, j) ? 0 : 1)});
            if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], older[j - 2] + 1);
        }
    }
    return row.back();
}

}  // namespace

std::string decodeText(std::string_view bytes) {
    const Encoding encoding = encodingOf(bytes);
    bytes.remove_prefix(encoding.mark.size());
    if (encoding.unit == 1 && isAscii(bytes)) return std::string(bytes);

    iconv_t converter = iconv_open("UTF-8", encoding.name);
    std::string text;
    char* from = const_cast<char*>(bytes.data());
    std::size_t left = bytes.size();
    std::array<char, 4096> buffer{};
    while (left > 0) {
        char* to = buffer.data();
        std::size_t room = buffer.size();
        const bool invalid =
            iconv(converter, &from, &left, &to, &room) == static_cast<std::size_t>(-1) && errno != E2BIG;
        text.append(buffer.data(), to);
        if (!invalid) continue;
        text += "\uFFFD";
        const std::size_t skipped = std::min(left, encoding.unit);
        from += skipped;
        left -= skipped;
    }
    iconv_close(converter);
    return text;
}

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) return std::string(text);
    std::string result;
    result.reserve(text.size());
    for (std::size_t index = 0; index < text.size(); ++index) {
        const auto byte = static_cast<unsigned char>(text[index]);
        const auto next = index + 1 < text.size() ? static_cast<unsigned char>(text[index + 1]) : 0U;
        if (byte == '\n' || byte == '\r' || byte == '\t') {
            result += byte == '\n' ? "\\n" : byte == '\r' ? "\\r" : "\\t";
        } else if (byte < 0x20 || byte == 0x7F) {
            result += fmt::format("\\x{:02x}", byte);
        } else if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {  // terminals obey C1 controls too
            result += fmt::format("\\x{:02x}", next);
            ++index;
        } else {
            result += text[index];
        }
    }
    return result;
}

std::string lowered(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), lower);
    return result;
}

bool equalIgnoringCase(std::string_view left, std::string_view right) {
    return std::ranges::equal(left, right, [](char a, char b) { return lower(a) == lower(b); });
}

std::string_view trimmed(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
    std::int64_t value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
    if (error != std::errc() || stop != end) return std::nullopt;
    return value;
}

std::optional<std::string_view> nearestWord(std::string_view word, std::span<const std::string_view> choices) {
    constexpr std::size_t kLongestWord = 512;
    if (word.size() > kLongestWord) return std::nullopt;
    std::optional<std::string_view> nearest;
    std::size_t bound = word.size() < 3 ? 1 : word.size() < 8 ? 2 : 3;
    for (const std::string_view choice : choices) {
        if (std::max(word.size(), choice.size()) - std::min(word.size(), choice.size()) >= bound) continue;
        if (const std::size_t distance = editDistance(word, choice); distance < bound) {
            bound = distance;
            nearest = choice;
        }
    }
    return nearest;
}

std::string didYouMean(std::string_view word, std::span<const std::string_view> choices) {
    const auto nearest = nearestWord(word, choices);
    return nearest ? fmt::format("Did you mean \"{}\"?", *nearest) : std::string();
}

std::string listed(std::span<const std::string> items, std::string_view conjunction) {
    std::string text;
    for (std::size_t index = 0; index < items.size(); ++index) {
        if (index > 0) text += index + 1 < items.size() ? ", " : fmt::format(" {} ", conjunction);
        text += items[index];
    }
    return text;
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string bytesText(std::int64_t bytes) {
    if (std::abs(bytes) < 1000) return fmt::format("{} B", bytes);
    constexpr auto kUnits = std::to_array<std::string_view>({"kB", "MB", "GB", "TB", "PB"});
    double amount = static_cast<double>(bytes) / 1000;
    std::size_t unit = 0;
    for (; std::abs(amount) >= 999.5 && unit + 1 < kUnits.size(); ++unit) amount /= 1000;
    return fmt::format("{:.{}f} {}", amount, std::abs(amount) < 9.95 ? 1 : 0, kUnits[unit]);
}

Diagnostic diagnosticAt(std::string_view file, std::string_view text, std::size_t offset) {
    offset = std::min(offset, text.size());
    const std::string_view before = text.substr(0, offset);
    const std::size_t lineStart = before.rfind('\n') + 1;
    const std::size_t lineEnd = std::min(text.find('\n', offset), text.size());
    const auto startsLetter = [](char byte) { return (byte & 0xC0) != 0x80; };

    constexpr std::size_t kContext = 60;
    const std::size_t from = offset - lineStart > kContext ? offset - kContext : lineStart;
    const std::size_t to = std::min(lineEnd, offset + kContext);
    return {.file = std::string(file),
            .line = static_cast<int>(std::ranges::count(before, '\n')) + 1,
            .column = static_cast<int>(std::ranges::count_if(before.substr(lineStart), startsLetter)) + 1,
            .excerpt = fmt::format("{}{}{}", from > lineStart ? "..." : "",
                                   decodeText(trimmed(text.substr(from, to - from))), to < lineEnd ? "..." : "")};
}

}  // namespace kernelscope
