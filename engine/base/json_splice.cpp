#include "engine/base/json_splice.h"

#include <algorithm>

#include "engine/base/text.h"

namespace kernelscope {
namespace {

std::string_view between(std::string_view text, std::size_t begin, std::size_t end) {
    return text.substr(begin, end - begin);
}

const Json* findInAnyCase(const Json& object, std::string_view key) {
    if (const Json* exact = object.find(key)) return exact;
    const auto& members = object.members();
    const auto found =
        std::ranges::find_if(members, [key](const JsonMember& m) { return equalIgnoringCase(m.key, key); });
    return found == members.end() ? nullptr : &found->value;
}

}  // namespace

std::string respell(std::string_view text, const Json& written, std::span<const JsonPiece> pieces) {
    const bool isObject = written.isObject();
    const std::size_t count = isObject ? written.members().size() : written.items().size();
    const auto endOf = [&](std::size_t k) {
        return isObject ? written.members()[k].value.end : written.items()[k].end;
    };
    const auto gapBefore = [&](std::size_t k) {
        return between(text, k == 0 ? written.begin + 1 : endOf(k - 1),
                       isObject ? written.members()[k].keyBegin : written.items()[k].begin);
    };

    // A new child is set off as the last old one was: on a line of its own, or by a space.
    const std::string_view lastGap = count > 0 ? gapBefore(count - 1) : "";
    std::size_t lineBreak = lastGap.rfind('\n');
    if (lineBreak != std::string_view::npos && lineBreak > 0 && lastGap[lineBreak - 1] == '\r') --lineBreak;
    const std::string_view indent = lineBreak == std::string_view::npos ? " " : lastGap.substr(lineBreak);
    const std::string separator = "," + std::string(indent.substr(0, indent.find_first_not_of(" \t\r\n")));

    std::string result(1, text[written.begin]);
    for (const JsonPiece& piece : pieces) {
        if (&piece == pieces.data()) {
            if (count > 0) result += gapBefore(0);
        } else {
            result += piece.original.value_or(0) > 0 ? gapBefore(*piece.original) : separator;
        }
        result += piece.text;
    }
    return result += between(text, count > 0 && !pieces.empty() ? endOf(count - 1) : written.end - 1, written.end);
}

std::string spliceObject(std::string_view text, const Json& written, const Json& before, const Json& after,
                         const MemberSpeller& spell) {
    std::vector<JsonPiece> pieces;
    for (std::size_t index = 0; index < written.members().size(); ++index) {
        const JsonMember& member = written.members()[index];
        const Json* old = findInAnyCase(before, member.key);
        const Json* now = findInAnyCase(after, member.key);
        if (old && !now) continue;
        std::optional<std::string> value = spell ? spell(member.key, &member.value) : std::nullopt;
        if (!value) value = splice(text, member.value, old ? *old : member.value, now ? *now : member.value);
        pieces.push_back({index, std::string(between(text, member.keyBegin, member.value.begin)) + *value});
    }
    for (const JsonMember& member : after.members()) {
        if (findInAnyCase(written, member.key)) continue;
        std::optional<std::string> value = spell ? spell(member.key, nullptr) : std::nullopt;
        const Json* old = before.find(member.key);
        if (!value && old && *old == member.value) continue;
        pieces.push_back({std::nullopt, Json(member.key).dump() + ": " + (value ? *value : member.value.dump())});
    }
    return respell(text, written, pieces);
}

std::string splice(std::string_view text, const Json& written, const Json& before, const Json& after) {
    if (before == after) return std::string(between(text, written.begin, written.end));
    if (written.isObject() && before.isObject() && after.isObject())
        return spliceObject(text, written, before, after, {});
    if (!written.isArray() || !after.isArray() || written.items().size() != before.items().size()) return after.dump();

    // The items that the two lists end with keep their text, whatever was added or removed before them.
    const Json::Array &old = before.items(), &now = after.items();
    const std::size_t tail = std::mismatch(old.rbegin(), old.rend(), now.rbegin(), now.rend()).first - old.rbegin();
    std::vector<JsonPiece> pieces;
    for (std::size_t index = 0; index < now.size(); ++index) {
        const bool inTail = index + tail >= now.size();
        const std::size_t original = inTail ? index + old.size() - now.size() : index;
        if (inTail || index + tail < old.size()) {
            pieces.push_back({original, splice(text, written.items()[original], old[original], now[index])});
        } else {
            pieces.push_back({std::nullopt, now[index].dump()});
        }
    }
    return respell(text, written, pieces);
}

}  // namespace kernelscope
