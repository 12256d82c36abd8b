#include "engine/analysis/problems.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "engine/analysis/explanation.h"
#include "engine/analysis/recorded.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

constexpr double kHarmlessShare = 0.02;

struct Finding {
    ProblemKind kind;
    std::string title, cause;
    friend auto operator<=>(const Finding&, const Finding&) = default;
};

std::optional<std::pair<DType, DType>> changedDType(const Trace& trace) {
    const Kernel* kernel = trace.selectedKernel();
    if (!kernel) return std::nullopt;
    for (const PortRef port : kernel->ports()) {
        const bool exists =
            port.index < (port.side == Side::Input ? trace.query.inputs.size() : trace.query.outputs.size());
        if (exists && trace.query.typeAt(port).dtype != DType::Unknown &&
            trace.query.typeAt(port).dtype != kernel->at(port).dtype) {
            return std::pair(trace.query.typeAt(port).dtype, kernel->at(port).dtype);
        }
    }
    return std::nullopt;
}

std::string noKernelTitle(Symbol op, const Trace& trace) {
    const auto port = trace.verdict.why.at;
    const bool exists =
        port && port->index < (port->side == Side::Input ? trace.query.inputs.size() : trace.query.outputs.size());
    if (!exists || trace.query.typeAt(*port).dtype == DType::Unknown) return fmt::format("{} has no kernel", op);
    return fmt::format("{} has no kernel for {}", op, trace.query.typeAt(*port).dtype);
}

bool isFine(const Analysis& analysis, NodeId op) {
    const Trace& trace = analysis.trace(op);
    return analysis.statusOf(op) == Status::Exact && !trace.verdict.fellBack && trace.warnings.empty() &&
           analysis.agreesWithRecord(op) != false;
}

std::vector<Finding> findingsOf(const Analysis& analysis, NodeId id) {
    const Trace& trace = analysis.trace(id);
    const Symbol op = analysis.graph[id].op;
    const Status status = analysis.statusOf(id);
    const bool predicted = status == trace.verdict.status;
    const bool differs = analysis.agreesWithRecord(id) == false;
    std::vector<Finding> findings;
    const Explanation explanation = explain(analysis, id);
    std::string cause = predicted ? explanation.answer : explanation.recorded;
    if (const Recorded* record = recordInForce(analysis, id);
        predicted && record && record->comparable && !record->diagnosis.empty()) {
        cause = record->diagnosis;
    }
    if (status == Status::Unmatched) findings.push_back({ProblemKind::NoKernel, noKernelTitle(op, trace), cause});
    if (status == Status::Unmapped)
        findings.push_back({ProblemKind::Unmapped, fmt::format("{} is not mapped", op), cause});
    if (status == Status::Raised || status == Status::Reduced) {
        const auto change = predicted ? changedDType(trace) : std::nullopt;
        findings.push_back({status == Status::Raised ? ProblemKind::Raised : ProblemKind::LostPrecision,
                            change ? fmt::format("{} {} to {}", op, nameOf(status), change->second)
                                   : fmt::format("{} runs with {} precision", op, nameOf(status)),
                            cause});
    }
    if (const Kernel* kernel = trace.selectedKernel();
        trace.verdict.fellBack && (kernel || analysis.graph[id].recorded)) {
        const Symbol backend = kernel ? kernel->backend : analysis.graph[id].recorded->backend;
        findings.push_back({ProblemKind::FellBack, fmt::format("{} fell back to {}", op, backend), explanation.answer});
    }
    if (differs)
        findings.push_back(
            {ProblemKind::DiffersFromRecord, fmt::format("{} differs from the record", op), explanation.recorded});
    for (const std::string& warning : explanation.warnings)
        findings.push_back({ProblemKind::Warning, fmt::format("{} needs a look", op), warning});
    return findings;
}

Finding findingOf(const Analysis& analysis, const Conversion& conversion) {
    const std::string title = labelOf(conversion.step);
    if (conversion.firstReader == NodeId::None) {
        return {ProblemKind::Conversions, fmt::format("{} after {}", title, analysis.graph[conversion.value.node].op),
                "The result leaves its kernel in another dtype or format than the graph states."};
    }
    const Symbol reader = analysis.graph[conversion.firstReader].op;
    return {ProblemKind::Conversions, fmt::format("{} before {}", title, reader),
            fmt::format("The kernel of {} takes another dtype or format than the value has.", reader)};
}

class Grouping {
public:
    explicit Grouping(const Analysis& analysis) : m_analysis(analysis), m_profile(analysis.document->profile.get()) {}

    std::size_t groupOf(Finding finding) {
        const auto [entry, isNew] = m_indexes.try_emplace(std::move(finding), m_groups.size());
        if (isNew) m_groups.push_back({{entry->first.kind, entry->first.title, entry->first.cause}});
        return entry->second;
    }

    void add(std::size_t index, NodeId node, std::int64_t bytes) {
        Group& group = m_groups[index];
        group.problem.bytes += bytes;
        auto cost = static_cast<double>(bytes);
        // A profile times the reader, not the conversion before it.
        if (m_profile && group.problem.kind != ProblemKind::Conversions) {
            const auto row = m_profile->microseconds.find(m_analysis.graph[node].name);
            cost = row == m_profile->microseconds.end() ? 0 : row->second;
            if (row != m_profile->microseconds.end())
                group.problem.microseconds = group.problem.microseconds.value_or(0) + cost;
        }
        if (!group.costs.empty() && group.costs.back().second == node) {
            group.costs.back().first += cost;
        } else {
            group.costs.emplace_back(cost, node);
        }
    }

    std::vector<Problem> ranked() && {
        std::vector<Problem> problems;
        for (Group& group : m_groups) {
            std::ranges::stable_sort(group.costs, std::greater(), &std::pair<double, NodeId>::first);
            Problem& problem = problems.emplace_back(std::move(group.problem));
            for (const auto& [cost, node] : group.costs) problem.nodes.push_back(node);
            // Time cannot excuse lost precision or a missing kernel.
            const bool costsOnlyTime = problem.kind == ProblemKind::FellBack || problem.kind == ProblemKind::Raised;
            problem.harmless =
                costsOnlyTime && problem.microseconds && *problem.microseconds < kHarmlessShare * m_profile->total;
        }
        std::ranges::stable_sort(problems, {}, [](const Problem& p) {
            return std::tuple(p.harmless, p.kind, -p.microseconds.value_or(0), -p.bytes, -std::ssize(p.nodes));
        });
        return problems;
    }

private:
    struct Group {
        Problem problem;
        std::vector<std::pair<double, NodeId>> costs;
    };

    const Analysis& m_analysis;
    const Profile* m_profile;
    std::map<Finding, std::size_t> m_indexes;
    std::vector<Group> m_groups;
};

void addNodes(const Analysis& analysis, Grouping& grouping) {
    // Nodes that share a trace have the same findings, unless a record speaks of one.
    std::unordered_map<const Trace*, std::vector<std::size_t>> known;
    for (const NodeId op : analysis.graph.ops()) {
        if (isFine(analysis, op)) continue;
        const Node& node = analysis.graph[op];
        const auto [entry, isNew] = known.try_emplace(node.recorded ? nullptr : &analysis.trace(op));
        if (isNew || node.recorded) {
            entry->second.clear();
            for (Finding& finding : findingsOf(analysis, op))
                entry->second.push_back(grouping.groupOf(std::move(finding)));
        }
        for (const std::size_t group : entry->second) {
            std::int64_t bytes = 0;
            for (const TensorType& type : node.outputs) bytes += bytesOf(type.dtype, type.shape).value_or(0);
            grouping.add(group, op, bytes);
        }
    }
}

void addConversions(const Analysis& analysis, Grouping& grouping) {
    std::map<std::array<std::uint32_t, 7>, std::size_t> known;
    for (const Conversion& conversion : analysis.conversions) {
        const ConversionStep& step = conversion.step;
        if (step.kind == ConversionKind::Helper) continue;
        const bool read = conversion.firstReader != NodeId::None;
        const NodeId node = read ? conversion.firstReader : conversion.value.node;
        if (analysis.graph[node].isSource()) continue;
        const auto [entry, isNew] = known.try_emplace({step.op.id(), static_cast<std::uint32_t>(step.from.dtype),
                                                       static_cast<std::uint32_t>(step.to.dtype), step.from.format.id(),
                                                       step.to.format.id(), analysis.graph[node].op.id(), read});
        if (isNew) entry->second = grouping.groupOf(findingOf(analysis, conversion));
        grouping.add(entry->second, node, conversion.bytes.value_or(0));
    }
}

}  // namespace

std::string_view nameOf(ProblemKind kind) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"unmatched", "unmapped", "differs", "warning", "fallback", "reduced", "raised", "conversions"});
    return kNames[static_cast<std::size_t>(kind)];
}

std::vector<Problem> findProblems(const Analysis& analysis) {
    Grouping grouping(analysis);
    addNodes(analysis, grouping);
    addConversions(analysis, grouping);
    return std::move(grouping).ranked();
}

}  // namespace kernelscope
