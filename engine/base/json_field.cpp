#include "engine/base/json_field.h"

#include <algorithm>
#include <unordered_set>

#include "engine/base/text.h"

namespace kernelscope {
namespace {

bool sameKey(std::string_view left, std::string_view right) {
    return left.size() == right.size() && (left == right || equalIgnoringCase(left, right));
}

bool isAmong(std::string_view key, std::span<const std::string_view> known) {
    return std::ranges::any_of(known, [key](std::string_view other) { return sameKey(key, other); });
}

}  // namespace

JsonField JsonField::operator[](std::string_view key) const& {
    static const Json kMissing;
    if (given() && !m_value->isObject()) expected("an object");
    const Json* found = &kMissing;
    for (const JsonMember& candidate : m_value->members()) {
        if (!sameKey(candidate.key, key)) continue;
        if (found != &kMissing) member(key, candidate.value).fail(fmt::format("the key \"{}\" stands twice", key));
        found = &candidate.value;
    }
    return member(key, *found);
}

JsonField JsonField::required(std::string_view key) const& {
    const JsonField field = (*this)[key];
    if (field.given()) return field;
    std::vector<std::string_view> keys;
    for (const JsonMember& other : m_value->members()) keys.push_back(other.key);
    const auto misspelt = nearestWord(key, keys);
    fail(fmt::format("the key \"{}\" is missing", key),
         misspelt && *misspelt != key ? fmt::format("Did you mean \"{}\" where it says \"{}\"?", key, *misspelt) : "");
}

JsonField JsonField::element(const Json& value, std::size_t index) const& {
    JsonField field = member({}, value);
    field.m_index = index;
    return field;
}

JsonField JsonField::member(std::string_view key, const Json& value) const& {
    JsonField field(value, *m_source);
    field.m_parent = this;
    field.m_key = key;
    return field;
}

std::size_t JsonField::size() const {
    if (given() && !m_value->isArray()) expected("a list");
    return m_value->items().size();
}

const Json::Object& JsonField::members() const {
    if (given() && !m_value->isObject()) expected("an object");
    const Json::Object& all = m_value->members();
    constexpr std::size_t kFew = 16;
    std::unordered_set<std::string_view> seen;
    for (const JsonMember& one : all) {
        const bool repeated = all.size() <= kFew ? m_value->find(one.key) != &one.value : !seen.insert(one.key).second;
        if (repeated) member(one.key, one.value).fail(fmt::format("the key \"{}\" stands twice", one.key));
    }
    return all;
}

std::string_view JsonField::text() const {
    if (given() && !m_value->isString()) expected("a string");
    return m_value->text();
}

std::int64_t JsonField::integer() const {
    const auto value = m_value->asInt();
    if (!value) expected("a whole number");
    return *value;
}

Json JsonField::others(std::span<const std::string_view> known) const {
    Json rest;
    for (const JsonMember& one : members()) {
        if (!isAmong(one.key, known)) rest.editMembers().push_back(one);
    }
    return rest;
}

void JsonField::checkKeys(std::span<const std::string_view> known, std::vector<Diagnostic>& warnings) const {
    for (const JsonMember& one : m_value->members()) {
        if (isAmong(one.key, known) || one.key == "note" || warnings.size() >= kMostWarnings) continue;
        if (std::string hint = didYouMean(one.key, known); !hint.empty()) {
            warnings.push_back(
                member(one.key, one.value)
                    .diagnostic(fmt::format("the key \"{}\" is not known, and is ignored", one.key), hint));
        }
    }
}

Diagnostic JsonField::diagnostic(std::string cause, std::string hint) const {
    const JsonField* located = this;
    while (located->m_value->end == 0 && located->m_parent) located = located->m_parent;
    Diagnostic result = diagnosticAt(m_source->file, m_source->text, located->m_value->begin);
    result.place = place();
    result.cause = std::move(cause);
    result.hint = std::move(hint);
    return result;
}

void JsonField::fail(std::string cause, std::string hint) const {
    throw Error(diagnostic(std::move(cause), std::move(hint)));
}

std::string JsonField::place() const {
    if (!m_parent) return {};
    const std::string before = m_parent->place();
    if (m_key.empty()) return fmt::format("{}[{}]", before, m_index);
    return fmt::format("{}{}{}", before, before.empty() ? "" : ".", m_key);
}

void JsonField::expected(std::string_view kind) const {
    const bool brief = m_value->asNumber() || m_value->asBool();
    fail(fmt::format("expected {}, found {}", kind, brief ? m_value->dump() : std::string(m_value->kindName())));
}

}  // namespace kernelscope
