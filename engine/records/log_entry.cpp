#include "engine/records/log_entry.h"

#include <algorithm>
#include <bitset>
#include <cassert>
#include <cstring>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "engine/base/text.h"
#include "engine/framework.h"
#include "engine/records/wrapped_lines.h"

namespace kernelscope::logs {
namespace {

constexpr std::size_t kLongestQuote = 300;
constexpr std::size_t kLongestMessage = std::size_t{1} << 20;
constexpr std::string_view kUncaught = "terminate called after throwing", kCrash = "Segmentation fault";

struct Hit {
    std::size_t offset;
    const MessageForm* form;
};

/// Finds every form's anchor in one pass, by its first bytes.
class Anchors {
public:
    Anchors() {
        for (const Framework& framework : allFrameworks()) {
            for (const MessageForm& form : framework.messages) {
                assert(form.anchor.size() >= kStartSize);
                m_mayStart.set(hashOfStart(&form.anchor.front()));
                m_forms[hashOfStart(&form.anchor.front())].push_back(&form);
            }
        }
    }

    std::vector<Hit> hitsIn(std::string_view text, Progress& progress) const {
        std::vector<Hit> hits;
        for (std::size_t at = 0; at + kStartSize <= text.size(); ++at) {
            const std::uint16_t hash = hashOfStart(&text[at]);
            if (!m_mayStart[hash]) continue;
            progress.step("Looking for messages", at, text.size());
            for (const MessageForm* form : m_forms.at(hash)) {
                if (text.substr(at).starts_with(form->anchor)) hits.push_back({at, form});
            }
        }
        return hits;
    }

private:
    static constexpr std::size_t kStartSize = sizeof(std::uint32_t);

    static std::uint16_t hashOfStart(const char* text) {
        std::uint32_t start = 0;
        std::memcpy(&start, text, kStartSize);
        return static_cast<std::uint16_t>(start * 0x9E3779B1U >> 16U);
    }

    std::bitset<1U << 16U> m_mayStart;
    std::unordered_map<std::uint16_t, std::vector<const MessageForm*>> m_forms;
};

std::string shortened(std::string_view message) {
    message = trimmed(message);
    if (message.size() <= kLongestQuote) return std::string(message);
    return validUtf8(message.substr(0, std::min(message.rfind(' ', kLongestQuote), kLongestQuote))) + " ...";
}

/// A log repeats itself: once as a line, once in the traceback, once for each device.
std::vector<LogEntry> withoutRepeats(std::vector<LogEntry> entries) {
    std::ranges::stable_partition(entries, &LogEntry::fails);
    std::vector<LogEntry> kept;
    std::set<std::string> seen;
    std::map<std::string, std::size_t> failures;
    for (LogEntry& entry : entries) {
        const std::string node = entry.node + entry.identity;
        std::string key = fmt::format("{} {} {}", entry.op, entry.fails() ? entry.node : node, entry.diagnosis);
        for (const TensorType& type : entry.inputs) key += nameOf(type.dtype);
        if (!seen.insert(std::move(key)).second) continue;
        // A fallback is logged when it is decided, and again in the list of placements.
        if (!entry.node.empty() && !entry.backend.empty() &&
            !seen.insert(fmt::format("{} on {}", node, entry.backend)).second)
            continue;
        if (const auto failure = failures.find(node); !entry.fails() && failure != failures.end()) {
            if (!entry.backend.empty())
                kept[failure->second].diagnosis += fmt::format(" The log also shows a try on {}.", entry.backend);
            continue;
        }
        if (entry.fails() && !node.empty()) failures.emplace(node, kept.size());
        kept.push_back(std::move(entry));
    }
    return kept;
}

/// A log may end in an error that no form reads, after messages that were harmless.
std::optional<LogEntry> unreadFailure(std::string_view end, std::string_view policy) {
    const std::string_view ownMark = frameworkOf(*policyNamed(policy))->logNaming.errorMark;
    for (const std::string_view mark : {ownMark, kTraceback, kUncaught, kCrash}) {
        std::size_t at = mark.empty() ? std::string_view::npos : end.rfind(mark);
        if (at == std::string_view::npos) continue;
        if (const std::size_t error = end.find("Error: ", at); mark == kTraceback && error != std::string_view::npos)
            at = end.rfind(' ', error) + 1;
        return LogEntry{.policy = std::string(policy),
                        .status = Status::Unmatched,
                        .message = shortened(end.substr(at)),
                        .diagnosis =
                            "The log ends in this failure. It is no message about kernels that Kernelscope "
                            "knows, so its cause is unknown. Open the model to see what else may be wrong."};
    }
    return std::nullopt;
}

void applyNamedReleases(std::string_view text, std::vector<LogEntry>& entries) {
    for (const Framework& framework : allFrameworks()) {
        const auto isIts = [&](const LogEntry& entry) { return frameworkOf(*policyNamed(entry.policy)) == &framework; };
        const auto first = std::ranges::find_if(entries, isIts);
        if (first == entries.end() || !framework.logNaming.releaseIn) continue;
        const std::string release = framework.logNaming.releaseIn(text);
        // A report may name the release that works beside the error of another.
        const bool fits = first->releases.empty() || std::ranges::count(first->releases, release) > 0;
        if (!release.empty() && fits) first->releases = {release};
    }
}

std::vector<LogEntry> entriesInFlat(std::string_view text, Progress& progress) {
    static const Anchors kAnchors;
    const std::vector<Hit> hits = kAnchors.hitsIn(text, progress);
    std::vector<LogEntry> entries;
    std::size_t readUpTo = 0;
    for (std::size_t index = 0; index < hits.size(); ++index) {
        progress.step("Reading the messages", index, hits.size());
        const auto [offset, form] = hits[index];
        const std::size_t previous =
            std::max(index > 0 ? hits[index - 1].offset : 0, offset - std::min(offset, kLongestMessage));
        const std::size_t start = offset + form->anchor.size();
        const std::size_t next = std::max(start, index + 1 < hits.size() ? hits[index + 1].offset : text.size());
        Cursor after(text.substr(start, std::min(next - start, kLongestMessage)));
        std::optional<LogEntry> entry = form->read(text.substr(previous, offset - previous), after);
        if (!entry) continue;
        // A reader puts there what its message says before the anchor.
        entry->message = shortened(fmt::format("{}{}{}", entry->message, form->anchor, after.taken()));
        for (LogEntry& member : std::exchange(entry->members, {})) {
            member.message = entry->message;
            entries.push_back(std::move(member));
        }
        entries.push_back(std::move(*entry));
        readUpTo = start + after.taken().size();
    }
    if (!entries.empty() && std::ranges::none_of(entries, &LogEntry::fails)) {
        if (auto failure = unreadFailure(text.substr(readUpTo), entries.back().policy))
            entries.push_back(std::move(*failure));
    }
    for (const Framework& framework : allFrameworks()) {
        const std::string_view mark = framework.logNaming.errorMark;
        if (!entries.empty() || mark.empty() || text.find(mark) == std::string_view::npos) continue;
        if (auto failure = unreadFailure(text, framework.policies.front()->info().name))
            entries.push_back(std::move(*failure));
    }
    const bool tellsWhere = std::ranges::any_of(
        entries, [](const LogEntry& entry) { return entry.namesNode() || !entry.identity.empty(); });
    for (LogEntry& entry : entries) {
        if (!tellsWhere && !entry.ifAlone.empty()) entry.diagnosis += " " + entry.ifAlone;
    }
    entries = withoutRepeats(std::move(entries));
    applyNamedReleases(text, entries);
    return entries;
}

/// How much was understood, to choose between two readings of one text.
std::size_t yieldOf(const std::vector<LogEntry>& entries) {
    const auto isWord = [](const std::string& name) { return !name.empty() && name.find(' ') == std::string::npos; };
    const auto isTyped = [](const auto& port) { return port.dtype != DType::Unknown; };
    std::size_t yield = 0;
    for (const LogEntry& entry : entries) {
        yield += 1 + isWord(entry.op) + isWord(entry.node) + entry.options.members().size() + entry.releases.size() +
                 std::ranges::count_if(entry.inputs, isTyped) + std::ranges::count_if(entry.outputs, isTyped);
        for (const Kernel& kernel : entry.kernels)
            yield += std::ranges::count_if(kernel.inputs, isTyped) + std::ranges::count_if(kernel.outputs, isTyped);
    }
    return yield;
}

}  // namespace

std::vector<LogEntry> entriesIn(const Input& log, Progress& progress) {
    const std::string text = withoutLeadingHole(log).text();
    std::vector<LogEntry> asItStands = entriesInFlat(flattened(text, progress), progress);
    const std::optional<RejoinedText> rejoined = rejoinedLines(text);
    if (!rejoined) return asItStands;
    std::vector<LogEntry> unwrapped = entriesInFlat(flattened(rejoined->text, progress), progress);
    const bool isBetter = yieldOf(unwrapped) + (rejoined->likely ? 1 : 0) > yieldOf(asItStands);
    return isBetter ? std::move(unwrapped) : std::move(asItStands);
}

std::string whatIsLookedFor() {
    std::vector<std::string> examples;
    for (const Framework& framework : allFrameworks())
        examples.push_back(fmt::format("\"{}\" ({})", framework.messages.front().anchor, framework.title));
    return fmt::format(
        "As a log, it was searched for messages about kernels and about loading a model, such as {}. Paste the whole "
        "error, from the traceback to its last line, or open the model itself.",
        listed(examples, "or"));
}

}  // namespace kernelscope::logs
