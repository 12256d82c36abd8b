#include "engine/analysis/problems.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "engine/analysis/explanation.h"
#include "engine/analysis/recorded.h"
#include "engine/base/text.h"
#include "engine/selection/execution.h"
#include "engine/session/verdicts.h"

namespace kernelscope {
namespace {

constexpr double kHarmlessShare = 0.02;
constexpr std::string_view kOpsInTitle = "{ops}";

constexpr Rule kReaderDiffers{"conversion.for-reader",
                              "the kernel of {op} takes another dtype or format than the value has", ""};
constexpr Rule kResultDiffers{"conversion.of-result",
                              "the result leaves its kernel in another dtype or format than the graph states", ""};
constexpr Rule kReadElsewhere{
    "conversion.copy", "the value is read in other memory than it lies in, so it crosses between host and device", ""};

/// What the nodes of one problem have in common. It is data: words come only once the groups stand.
struct Trouble {
    ProblemKind kind = ProblemKind::NoKernel;
    Symbol op;
    DType dtype = DType::Unknown;  ///< that has no kernel, or that the op runs in instead
    DType ownDType = DType::Unknown;
    Symbol backend;  ///< that it fell back to
    ConversionStep step;
    std::vector<Reason> reasons;
    /// Set where the cause is told by a record, whose own words then count too.
    const Recorded* record = nullptr;
    NodeId node = NodeId::None;  ///< any one that has it
    bool refused = false;
    bool followsOp = false;  ///< of a conversion

    std::string_view ownTitle() const { return reasons.empty() || !reasons[0].rule ? "" : reasons[0].rule->title; }

    std::string identity() const {
        const bool ofAnyOp = !ownTitle().empty() && ownTitle().find("{op}") == std::string_view::npos;
        std::string key = fmt::format("{} {} {} {} {} {} {} {}", nameOf(kind), followsOp, ofAnyOp ? 0 : op.id(), dtype,
                                      backend.id(), step.op.id(), toText(step.from), toText(step.to));
        for (const Reason& reason : reasons) key += " " + identityOf(reason);
        if (record)
            key += fmt::format(" {}:{} {}", record->diagnosis.size(), record->diagnosis,
                               reasons.empty() ? "" : record->message);
        return key;
    }
};

/// `20 Conv and 16 Add`.
std::string tallyText(const std::map<std::string_view, std::size_t>& tally) {
    std::vector<std::pair<std::string_view, std::size_t>> counts(tally.begin(), tally.end());
    std::ranges::stable_sort(counts, std::greater(), &std::pair<std::string_view, std::size_t>::second);
    std::vector<std::string> parts;
    for (const auto& [op, count] : counts) parts.push_back(fmt::format("{} {}", count, op));
    return listed(parts);
}

std::string titleOf(const Trouble& trouble) {
    const Symbol op = trouble.op;
    if (!trouble.ownTitle().empty()) {
        const Rule title{.sentence = trouble.ownTitle()};
        Reason worded{&title, {}, {{"op", op}}};
        std::ranges::copy(trouble.reasons.front().args, std::back_inserter(worded.args));
        return describe(worded);
    }
    if (trouble.refused) return fmt::format("{} is refused before a kernel is chosen", op);
    const bool hasDType = trouble.dtype != DType::Unknown;
    switch (trouble.kind) {
        case ProblemKind::NoKernel:
            return hasDType ? fmt::format("{} has no kernel for {}", op, trouble.dtype)
                            : fmt::format("{} has no kernel", op);
        case ProblemKind::Unmapped: return fmt::format("{} is not mapped", op);
        case ProblemKind::DiffersFromRecord: return fmt::format("{} differs from the record", op);
        case ProblemKind::Warning: return fmt::format("{} needs a look", op);
        case ProblemKind::FellBack: return fmt::format("{} fell back to {}", op, trouble.backend);
        case ProblemKind::LostPrecision:
        case ProblemKind::Raised:
            return hasDType ? fmt::format("{} {} to {}", op, nameOf(trouble.kind), trouble.dtype)
                            : fmt::format("{} runs with {} precision", op, nameOf(trouble.kind));
        case ProblemKind::Unknown: return fmt::format("The kernel of {} is unknown", op);
        case ProblemKind::Conversions: break;
    }
    return fmt::format("{} {} {}", labelOf(trouble.step), trouble.followsOp ? "after" : "before", op);
}

std::vector<Reason> withCures(Reason why, const Trace& trace) {
    std::vector<Reason> reasons{std::move(why)};
    std::ranges::copy_if(trace.notes, std::back_inserter(reasons),
                         [](const Reason& note) { return note.rule->role == Rule::Role::Cure; });
    return reasons;
}

std::string causeOf(const Analysis& analysis, const Trouble& trouble) {
    if (trouble.record)
        return trouble.reasons.empty() ? trouble.record->diagnosis : explainRecord(analysis, trouble.node);
    std::vector<std::string> sentences;
    std::ranges::transform(trouble.reasons, std::back_inserter(sentences), asSentence);
    return fmt::format("{}", fmt::join(sentences, " "));
}

DType dtypeAt(const Query& query, PortRef port) {
    const bool exists = port.index < (port.side == Side::Input ? query.inputs.size() : query.outputs.size());
    return exists ? query.typeAt(port).dtype : DType::Unknown;
}

/// The first dtype of the node that the kernel does not take, and what it takes in its place. A node that is replaced
/// by its body has no kernel to tell the latter.
std::pair<DType, DType> changeOfDType(const Trace& trace) {
    const Kernel* kernel = trace.selectedKernel();
    for (const PortRef port : kernel ? kernel->ports() : std::vector<PortRef>()) {
        const DType own = dtypeAt(trace.query, port);
        if (own != DType::Unknown && own != kernel->at(port).dtype) return {own, kernel->at(port).dtype};
    }
    return {dtypeAt(trace.query, inputPort(0)), DType::Unknown};
}

/// At the port that the reason, or one behind it, finds fault with.
DType dtypeAtFault(const Trace& trace, const Reason& why) {
    if (why.at) return dtypeAt(trace.query, *why.at);
    return why.cause ? dtypeAtFault(trace, *why.cause) : DType::Unknown;
}

bool isFine(const Analysis& analysis, NodeId op) {
    const Trace& trace = analysis.trace(op);
    return analysis.statusOf(op) == Status::Exact && !trace.verdict.fellBack && trace.warnings.empty() &&
           analysis.agreesWithRecord(op) != false;
}

Trouble troubleWithStatus(const Analysis& analysis, NodeId id) {
    const Trace& trace = analysis.trace(id);
    const Status status = analysis.statusOf(id);
    const bool predicted = status == trace.verdict.status;
    Trouble trouble{.op = analysis.graph[id].op, .node = id, .refused = analysis.isRefused(id)};
    if (status == Status::Unmatched) {
        if (trace.verdict.why.at) trouble.dtype = dtypeAt(trace.query, *trace.verdict.why.at);
    } else if (status == Status::Unmapped) {
        trouble.kind = ProblemKind::Unmapped;
    } else if (status == Status::Unknown) {
        trouble.kind = ProblemKind::Unknown;
    } else {
        trouble.kind = status == Status::Raised ? ProblemKind::Raised : ProblemKind::LostPrecision;
        if (predicted) std::tie(trouble.ownDType, trouble.dtype) = changeOfDType(trace);
    }

    const Recorded* record = recordInForce(analysis, id);
    if (!predicted) {
        trouble.reasons = reasonsOnRecord(analysis, id);
        trouble.record = record;
    } else if (record && record->comparable && !record->diagnosis.empty()) {
        trouble.record = record;
    } else {
        trouble.reasons = withCures(trace.verdict.why, trace);
    }
    return trouble;
}

std::vector<Trouble> troublesOf(const Analysis& analysis, NodeId id) {
    const Trace& trace = analysis.trace(id);
    const Node& node = analysis.graph[id];
    std::vector<Trouble> troubles;
    const Status status = analysis.statusOf(id);
    // Of a fallback that only a log tells of, the fallback is all that there is to say.
    if (status != Status::Exact && (status != Status::Unknown || !trace.verdict.fellBack))
        troubles.push_back(troubleWithStatus(analysis, id));
    if (const Kernel* kernel = trace.selectedKernel(); trace.verdict.fellBack && (kernel || node.recorded)) {
        troubles.push_back({.kind = ProblemKind::FellBack,
                            .op = node.op,
                            .ownDType = dtypeAtFault(trace, trace.verdict.why),
                            .backend = kernel ? kernel->backend : node.recorded->backend,
                            .reasons = withCures(answerFor(analysis, id), trace)});
    }
    if (analysis.agreesWithRecord(id) == false) {
        troubles.push_back({.kind = ProblemKind::DiffersFromRecord,
                            .op = node.op,
                            .reasons = reasonsOnRecord(analysis, id),
                            .record = node.recorded.get(),
                            .node = id});
    }
    for (const Reason& warning : trace.warnings) {
        troubles.push_back({.kind = ProblemKind::Warning, .op = node.op, .reasons = {warning}});
    }
    return troubles;
}

Trouble troubleWith(const Conversion& conversion, Symbol op) {
    // A step that changes the dtype is the same trouble in every format, and one that changes the format in every
    // dtype.
    ConversionStep step = conversion.step;
    if (step.from.dtype != step.to.dtype || step.from.format == step.to.format) step.from.format = step.to.format = {};
    if (step.from.dtype == step.to.dtype) step.from.dtype = step.to.dtype = DType::Unknown;
    const bool isRead = conversion.firstReader != NodeId::None;
    Reason why = isRead ? Reason{&kReaderDiffers, {}, {{"op", op}}} : Reason{&kResultDiffers};
    if (step.kind == ConversionKind::Copy) why = {&kReadElsewhere};
    return {.kind = ProblemKind::Conversions, .op = op, .step = step, .reasons = {why}, .followsOp = !isRead};
}

class Grouping {
public:
    explicit Grouping(const Analysis& analysis) : m_analysis(analysis), m_profile(analysis.profile.get()) {}

    std::size_t groupOf(const Trouble& trouble) {
        const auto [entry, isNew] = m_indexes.try_emplace(trouble.identity(), m_groups.size());
        if (isNew) {
            m_groups.push_back(
                {{.kind = trouble.kind,
                  .title = titleOf(trouble),
                  .cause = causeOf(m_analysis, trouble),
                  .reasons = trouble.reasons,
                  .op = trouble.ownTitle().empty() && !trouble.record && !trouble.refused ? trouble.op : Symbol(),
                  .dtype = trouble.dtype,
                  .ownDType = trouble.ownDType,
                  .backend = trouble.backend}});
            m_groups.back().listsOps = trouble.ownTitle().starts_with(kOpsInTitle);
        }
        return entry->second;
    }

    /// For a title that lists its ops, and a conversion that a session's profile timed.
    void count(std::size_t index, Symbol op, std::optional<double> microseconds = {}) {
        Group& group = m_groups[index];
        if (group.listsOps) ++group.tally[op.view()];
        if (microseconds) group.problem.microseconds = group.problem.microseconds.value_or(0) + *microseconds;
    }

    void add(std::size_t index, NodeId node, std::optional<std::int64_t> size) {
        Group& group = m_groups[index];
        const std::int64_t bytes = size.value_or(0);
        group.problem.someUnsized |= !size;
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
            std::unordered_set<NodeId> seen;
            for (const auto& [cost, node] : group.costs) {
                if (!m_analysis.session || seen.insert(node).second) problem.nodes.push_back(node);
            }
            if (group.listsOps) problem.title.replace(0, kOpsInTitle.size(), tallyText(group.tally));
            // Time cannot excuse lost precision or a missing kernel.
            const bool costsOnlyTime = problem.kind == ProblemKind::FellBack || problem.kind == ProblemKind::Raised ||
                                       problem.kind == ProblemKind::Conversions || isAdvice(problem);
            problem.harmless =
                costsOnlyTime && problem.microseconds && *problem.microseconds < kHarmlessShare * m_profile->total;
        }
        std::ranges::stable_sort(problems, {}, [](const Problem& p) {
            return std::tuple(p.harmless, isAdvice(p), p.kind == ProblemKind::Conversions, p.kind,
                              -p.microseconds.value_or(0), -p.bytes, -std::ssize(p.nodes));
        });
        return problems;
    }

private:
    struct Group {
        Problem problem;
        std::vector<std::pair<double, NodeId>> costs;
        bool listsOps = false;
        std::map<std::string_view, std::size_t> tally;
    };

    const Analysis& m_analysis;
    const Profile* m_profile;
    std::unordered_map<std::string, std::size_t> m_indexes;
    std::vector<Group> m_groups;
};

void addNodes(const Analysis& analysis, Grouping& grouping) {
    // Nodes that share a trace have the same troubles, unless a record speaks of one.
    std::unordered_map<const Trace*, std::vector<std::size_t>> known;
    for (const NodeId op : analysis.graph.ops()) {
        if (isFine(analysis, op)) continue;
        const Node& node = analysis.graph[op];
        const auto [entry, isNew] = known.try_emplace(node.recorded ? nullptr : &analysis.trace(op));
        if (isNew || node.recorded) {
            entry->second.clear();
            for (const Trouble& trouble : troublesOf(analysis, op)) entry->second.push_back(grouping.groupOf(trouble));
        }
        for (const std::size_t group : entry->second) {
            std::int64_t bytes = 0;
            for (const TensorType& type : node.outputs) bytes += bytesOf(type.dtype, type.shape).value_or(0);
            grouping.add(group, op, bytes);
            grouping.count(group, node.op);
        }
    }
}

void addConversions(const Analysis& analysis, Grouping& grouping) {
    std::map<std::array<std::uint32_t, 7>, std::size_t> known;
    for (const auto& [inserted, graph, node] : Execution(analysis).insertions()) {
        const Conversion& conversion = *inserted;
        const ConversionStep& step = conversion.step;
        // Those inside a body belong to the problem of the node that was expanded.
        if (step.kind == ConversionKind::Helper || graph != &analysis.graph) continue;
        const bool read = conversion.firstReader != NodeId::None;
        if (analysis.graph[node].isSource()) continue;
        const auto [entry, isNew] = known.try_emplace({step.op.id(), static_cast<std::uint32_t>(step.from.dtype),
                                                       static_cast<std::uint32_t>(step.to.dtype), step.from.format.id(),
                                                       step.to.format.id(), analysis.graph[node].op.id(), read});
        if (isNew) entry->second = grouping.groupOf(troubleWith(conversion, analysis.graph[node].op));
        grouping.add(entry->second, node, conversion.bytes);
    }
}

/// A session tells why it inserted each node, so there is one problem for each such reason.
void addConversionsOfSession(const Analysis& analysis, Grouping& grouping) {
    const Session& session = *analysis.session;
    for (std::size_t place = 0; place < session.graph.ops().size(); ++place) {
        const NodeId id = session.graph.ops()[place];
        const std::optional<std::uint32_t> index = analysis.rewrites.added[place].conversion;
        if (!index || analysis.conversions[*index].step.kind == ConversionKind::Helper) continue;
        const std::size_t group =
            grouping.groupOf({.kind = ProblemKind::Conversions, .reasons = {session[id].whyInserted}});
        grouping.add(group, session.lineage.of(id).chief, analysis.conversions[*index].bytes);
        grouping.count(group, session.graph[id].op,
                       analysis.launchTimes.empty() ? std::nullopt : analysis.launchTimes[indexOf(id)]);
    }
}

}  // namespace

std::string_view nameOf(ProblemKind kind) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"unmatched", "unmapped", "differs", "warning", "fallback", "reduced", "raised", "conversions", "unknown"});
    return kNames[static_cast<std::size_t>(kind)];
}

bool isDeliberate(const Problem& problem) {
    return std::ranges::any_of(problem.reasons,
                               [](const Reason& why) { return why.rule && why.rule->role == Rule::Role::Deliberate; });
}

bool isAdvice(const Problem& problem) {
    return !problem.reasons.empty() && problem.reasons.front().rule &&
           problem.reasons.front().rule->role == Rule::Role::Advice;
}

std::vector<Problem> findProblems(const Analysis& analysis) {
    if (analysis.givenProblems) return *analysis.givenProblems;
    Grouping grouping(analysis);
    addNodes(analysis, grouping);
    analysis.rewrites.isWhole ? addConversionsOfSession(analysis, grouping) : addConversions(analysis, grouping);
    std::vector<Problem> problems = std::move(grouping).ranked();
    if (analysis.summary.failedInSession) {
        const Trouble failure{.reasons = {sessions::failureReason(*analysis.session->failure)}};
        problems.insert(problems.begin(),
                        {.title = titleOf(failure), .cause = causeOf(analysis, failure), .reasons = failure.reasons});
    }
    return problems;
}

}  // namespace kernelscope
