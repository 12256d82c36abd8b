#include "engine/drawing/grouping.h"

#include <algorithm>
#include <numeric>
#include <queue>
#include <unordered_map>

namespace kernelscope {
namespace {

constexpr std::size_t kDeepestScope = 16;
constexpr std::uint32_t kSmallestScope = 4;  // a frame around fewer cards is clutter
constexpr std::size_t kMostMembers = 80;
constexpr std::size_t kSmallestPart = 20, kLargestPart = 44;

using Pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// For each vertex, a list of others.
class Adjacency {
public:
    /// Of pairs of a vertex and one entry of its list.
    Adjacency(std::size_t vertices, const Pairs& pairs) : m_starts(vertices + 2), m_entries(pairs.size()) {
        for (const auto& [vertex, entry] : pairs) ++m_starts[vertex + 2];
        std::partial_sum(m_starts.begin(), m_starts.end(), m_starts.begin());
        for (const auto& [vertex, entry] : pairs) m_entries[m_starts[vertex + 1]++] = entry;
    }
    std::span<std::uint32_t> of(std::uint32_t vertex) {
        return std::span(m_entries).subspan(m_starts[vertex], m_starts[vertex + 1] - m_starts[vertex]);
    }

private:
    std::vector<std::uint32_t> m_starts, m_entries;
};

/// Each vertex comes right after what it needs, so that a side branch lies beside its reader.
std::vector<std::uint32_t> postOrder(std::uint32_t count, Adjacency& producers, Adjacency& readers) {
    std::vector<std::uint32_t> order;
    order.reserve(count);
    std::vector<bool> seen(count);
    Pairs stack;
    for (std::uint32_t sink = 0; sink < count; ++sink) {
        if (readers.of(sink).empty()) stack.emplace_back(sink, 0);
        while (!stack.empty()) {
            const auto [vertex, next] = stack.back();
            if (next == producers.of(vertex).size()) {
                order.push_back(vertex);
                stack.pop_back();
                continue;
            }
            ++stack.back().second;
            const std::uint32_t producer = producers.of(vertex)[next];
            if (!seen[producer]) stack.emplace_back(producer, 0);
            seen[producer] = true;
        }
    }
    return order;
}

/// The vertices of one child scope, or one vertex that lies in the scope itself.
struct Bucket {
    std::string_view scope;
    std::uint32_t first = kNoIndex, last = 0;  // of a list through `next`
    std::uint32_t waiting = 0;
};

struct Run {
    std::string_view scope;  // empty for a lone vertex
    std::uint32_t begin = 0, end = 0;
};

class Grouper {
public:
    Grouper(std::span<const std::string_view> scopes, Adjacency& readers, Grouping& result, Progress& progress)
        : m_scopes(scopes), m_readers(readers), m_result(result), m_progress(progress), m_places(scopes.size()) {
        for (std::uint32_t place = 0; place < m_places.size(); ++place) m_places[result.order[place]] = place;
    }

    /// Recurses no deeper than `kDeepestScope`.
    void fill(std::uint32_t group, std::size_t level) {
        const std::uint32_t begin = m_result.groups[group].begin;
        const std::uint32_t end = m_result.groups[group].end;
        m_progress.step("Grouping scopes", begin, m_places.size());
        const std::vector<Run> runs = sortIntoRuns(begin, end, m_result.groups[group].scope.size(), level);
        if (group != 0 && runs.size() == 1 && !runs.front().scope.empty()) {
            m_result.groups[group].scope = runs.front().scope;
            fill(group, level + 1);
            return;
        }
        std::vector<Member> members;
        members.reserve(runs.size() + kSmallestScope);
        for (const Run& run : runs) {
            if (run.scope.empty() || run.end - run.begin < kSmallestScope) {
                for (std::uint32_t place = run.begin; place < run.end; ++place) members.push_back({place});
                continue;
            }
            members.push_back({run.begin, addGroup({.scope = run.scope, .begin = run.begin, .end = run.end})});
            fill(members.back().group, level + 1);
        }
        m_result.groups[group].members = std::move(members);
        while (m_result.groups[group].members.size() > kMostMembers) cutIntoParts(group);
    }

private:
    std::uint32_t addGroup(Group group) {
        m_result.groups.push_back(std::move(group));
        return m_result.groups.size() - 1;
    }

    /// The scope one level below the first `known` characters; empty if there is none.
    static std::string_view childScope(std::string_view scope, std::size_t known) {
        const std::size_t start = scope.find_first_not_of('/', known);
        return start == std::string_view::npos ? std::string_view() : scope.substr(0, scope.find('/', start));
    }

    /// Sorts the child scopes topologically. Where they form a cycle, the earliest gives up the vertices that can run.
    std::vector<Run> sortIntoRuns(std::uint32_t begin, std::uint32_t end, std::size_t known, std::size_t level) {
        const std::uint32_t count = end - begin;
        const std::span<std::uint32_t> vertices = std::span(m_result.order).subspan(begin, count);
        const auto liesDeeper = [&](std::uint32_t vertex) { return m_scopes[vertex].size() > known; };
        if (std::ranges::none_of(vertices, liesDeeper)) return {{"", begin, end}};

        std::vector<Bucket> buckets;
        std::vector<std::uint32_t> bucketOf(count), next(count, kNoIndex), waiting(count);
        std::unordered_map<std::string_view, std::uint32_t> byScope;
        for (std::uint32_t index = 0; index < count; ++index) {
            const std::string_view scope = level < kDeepestScope ? childScope(m_scopes[vertices[index]], known) : "";
            std::uint32_t bucket = buckets.size();
            if (!scope.empty()) {
                const bool asBefore = index > 0 && buckets[bucketOf[index - 1]].scope == scope;
                bucket = asBefore ? bucketOf[index - 1] : byScope.try_emplace(scope, bucket).first->second;
            }
            if (bucket == buckets.size()) {
                buckets.push_back({.scope = scope, .first = index});
            } else {
                next[buckets[bucket].last] = index;
            }
            buckets[bucket].last = index;
            bucketOf[index] = bucket;
        }
        if (byScope.empty() || buckets.size() == 1) return {{buckets.empty() ? "" : buckets[0].scope, begin, end}};

        const auto forOutsideReaders = [&](std::uint32_t index, const auto& visit) {
            for (const std::uint32_t reader : m_readers.of(vertices[index])) {
                const std::uint32_t other = m_places[reader] - begin;
                if (other < count && bucketOf[other] != bucketOf[index]) visit(other, buckets[bucketOf[other]]);
            }
        };
        for (std::uint32_t index = 0; index < count; ++index) {
            forOutsideReaders(index, [&](std::uint32_t reader, Bucket& bucket) {
                ++waiting[reader];
                ++bucket.waiting;
            });
        }
        std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> ready;
        for (const Bucket& bucket : buckets) {
            if (bucket.waiting == 0) ready.push(bucket.first);
        }
        std::vector<Run> runs;
        std::vector<std::uint32_t> sorted;
        sorted.reserve(count);
        std::vector<bool> done(count);
        for (std::uint32_t earliest = 0; sorted.size() < count;) {
            while (done[earliest]) ++earliest;
            Bucket& bucket = buckets[bucketOf[ready.empty() ? earliest : ready.top()]];
            if (!ready.empty()) ready.pop();
            const std::uint32_t start = begin + sorted.size();
            for (; bucket.first != kNoIndex && waiting[bucket.first] == 0; bucket.first = next[bucket.first]) {
                done[bucket.first] = true;
                sorted.push_back(vertices[bucket.first]);
                forOutsideReaders(bucket.first, [&](std::uint32_t reader, Bucket& other) {
                    --waiting[reader];
                    if (--other.waiting == 0) ready.push(other.first);
                });
            }
            runs.push_back({bucket.scope, start, static_cast<std::uint32_t>(begin + sorted.size())});
        }
        for (std::uint32_t index = 0; index < count; ++index) {
            vertices[index] = sorted[index];
            m_places[sorted[index]] = begin + index;
        }
        return runs;
    }

    /// How many values cross the gap before each member.
    std::vector<int> crossings(const Group& group) {
        std::vector<int> changes(group.members.size() + 1);
        for (std::uint32_t place = group.begin; place < group.end; ++place) {
            std::uint32_t last = place;
            for (const std::uint32_t reader : m_readers.of(m_result.order[place])) {
                if (group.holds(m_places[reader])) last = std::max(last, m_places[reader]);
            }
            ++changes[group.memberAt(place) + 1];
            --changes[group.memberAt(last) + 1];
        }
        std::partial_sum(changes.begin(), changes.end(), changes.begin());
        return changes;
    }

    void cutIntoParts(std::uint32_t group) {
        const std::vector<int> widths = crossings(m_result.groups[group]);
        const Group whole = std::move(m_result.groups[group]);
        const std::size_t count = whole.members.size();
        std::vector<Member> parts;
        for (std::size_t start = 0, cut = 0; start < count; start = cut) {
            cut = count;
            if (count - start > kLargestPart) {
                cut = start + kSmallestPart;
                for (std::size_t at = cut; at <= std::min(start + kLargestPart, count - kSmallestPart); ++at) {
                    if (widths[at] <= widths[cut]) cut = at;
                }
            }
            const std::uint32_t begin = whole.members[start].unit;
            parts.push_back(
                {begin, addGroup({.scope = whole.scope,
                                  .part = static_cast<std::uint32_t>(parts.size() + 1),
                                  .begin = begin,
                                  .end = cut < count ? whole.members[cut].unit : whole.end,
                                  .members = {whole.members.begin() + start, whole.members.begin() + cut}})});
        }
        m_result.groups[group] = {
            .scope = whole.scope, .begin = whole.begin, .end = whole.end, .members = std::move(parts)};
    }

    std::span<const std::string_view> m_scopes;
    Adjacency& m_readers;
    Grouping& m_result;
    Progress& m_progress;
    std::vector<std::uint32_t> m_places;
};

}  // namespace

Grouping groupByScope(std::span<const std::string_view> scopes, Pairs edges, Progress& progress) {
    const auto count = static_cast<std::uint32_t>(scopes.size());
    Adjacency readers(count, edges);
    for (auto& [producer, reader] : edges) std::swap(producer, reader);
    Adjacency producers(count, edges);

    Grouping result{.depths = std::vector<std::uint32_t>(count)};
    std::vector<std::uint32_t>& depths = result.depths;
    for (const std::uint32_t vertex : postOrder(count, producers, readers)) {
        const std::span<std::uint32_t> list = producers.of(vertex);
        // The trunk first, so that side branches follow it closely.
        std::sort(list.begin(), list.end(), [&depths](std::uint32_t left, std::uint32_t right) {
            return depths[left] != depths[right] ? depths[left] > depths[right] : left < right;
        });
        if (!list.empty()) depths[vertex] = depths[list.front()] + 1;
    }
    result.order = postOrder(count, producers, readers);
    result.groups.push_back({.end = count});
    Grouper(scopes, readers, result, progress).fill(0, 0);
    return result;
}

}  // namespace kernelscope
