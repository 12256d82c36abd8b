#include "engine/analysis/findings.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "engine/analysis/recorded.h"
#include "engine/base/text.h"
#include "engine/framework.h"
#include "engine/selection/execution.h"
#include "engine/session/session.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostOpsNamed = 3, kMostCauses = 3;
constexpr double kHarmlessShare = 0.02;

const Rule* ruleOf(const Problem& problem) { return problem.reasons.empty() ? nullptr : problem.reasons.front().rule; }

/// Problems with one key have one cause. An empty key joins none.
std::string causeKeyOf(const Problem& problem) {
    using enum ProblemKind;
    const std::string_view kind = nameOf(problem.kind);
    if (problem.op.empty() || !ruleOf(problem) || problem.kind == Conversions || problem.kind == Warning) return {};
    if (problem.kind == Raised || problem.kind == LostPrecision) return fmt::format("{} {}", kind, problem.ownDType);
    if (problem.kind == Unmapped) return std::string(kind);
    const DType lacking = problem.kind == NoKernel ? problem.dtype : problem.ownDType;
    if (lacking != DType::Unknown && !isDeliberate(problem))
        return fmt::format("{} {} {} {}", kind, ruleOf(problem)->id, lacking, problem.backend);
    return fmt::format("{} {} {}", kind, identityOf(problem.reasons.front()), problem.backend);
}

/// `Pow, Sqrt and Erf`, or `Add, MatMul and 9 other op types`.
std::string opsText(const std::vector<Symbol>& ops) {
    std::vector<std::string> names;
    for (const Symbol op : ops) {
        if (std::ranges::count(names, op.view()) == 0) names.push_back(op.str());
    }
    if (names.size() > kMostOpsNamed + 1) {
        const std::size_t others = names.size() - kMostOpsNamed;
        names.resize(kMostOpsNamed);
        names.push_back(counted(others, "other op type"));
    }
    return listed(names);
}

std::string titleFor(const Problem& lead, const std::string& ops) {
    switch (lead.kind) {
        case ProblemKind::NoKernel:
            return lead.dtype == DType::Unknown ? ops + " have no kernel"
                                                : fmt::format("{} have no kernel for {}", ops, lead.dtype);
        case ProblemKind::Unmapped: return ops + " are not mapped";
        case ProblemKind::DiffersFromRecord: return ops + " differ from the record";
        case ProblemKind::FellBack: return fmt::format("{} fell back to {}", ops, lead.backend);
        case ProblemKind::Unknown: return fmt::format("The kernels of {} are unknown", ops);
        default: break;
    }
    return lead.dtype == DType::Unknown ? fmt::format("{} run with {} precision", ops, nameOf(lead.kind))
                                        : fmt::format("{} {} to {}", ops, nameOf(lead.kind), lead.dtype);
}

/// The first problem of each rule speaks for the others. `parts` are largest first.
std::string causeFor(const std::vector<const Problem*>& parts) {
    std::vector<std::string> sentences;
    std::set<const Rule*> told;
    for (const Problem* lead : parts) {
        if (!told.insert(ruleOf(*lead)).second || told.size() > kMostCauses) continue;
        std::vector<Symbol> others;
        for (const Problem* part : parts) {
            if (ruleOf(*part) == ruleOf(*lead) && part->op != lead->op && part->cause != lead->cause)
                others.push_back(part->op);
        }
        sentences.push_back(lead->cause);
        if (!others.empty()) sentences.push_back(fmt::format("Likewise for {}.", opsText(others)));
    }
    return fmt::format("{}", fmt::join(sentences, " "));
}

void addNodes(Finding& finding, const std::vector<Problem>& problems) {
    std::unordered_set<NodeId> seen;
    finding.nodes.clear();
    for (const std::size_t index : finding.problems) {
        const Problem& part = problems[index];
        // What only follows from the cause adds no node that has it.
        if (part.kind != finding.kind) continue;
        std::ranges::copy_if(part.nodes, std::back_inserter(finding.nodes),
                             [&](NodeId node) { return finding.problems.size() == 1 || seen.insert(node).second; });
    }
}

void addTime(Finding& finding, std::optional<double> microseconds) {
    if (microseconds) finding.microseconds = finding.microseconds.value_or(0) + *microseconds;
}

Finding joined(std::vector<std::size_t> indexes, const std::vector<Problem>& problems) {
    std::ranges::stable_sort(indexes, std::greater(), [&](std::size_t index) { return problems[index].nodes.size(); });
    Finding finding{problems[indexes.front()]};
    finding.problems = indexes;
    if (indexes.size() == 1) return finding;
    std::vector<const Problem*> parts;
    std::vector<Symbol> ops;
    for (const std::size_t index : indexes) {
        const Problem& part = *parts.emplace_back(&problems[index]);
        ops.push_back(part.op);
        if (index == indexes.front()) continue;
        std::ranges::copy_if(part.reasons, std::back_inserter(finding.reasons), [&finding](const Reason& why) {
            return why.rule && why.rule->role == Rule::Role::Cure && std::ranges::count(finding.reasons, why) == 0;
        });
        finding.bytes += part.bytes;
        addTime(finding, part.microseconds);
        if (finding.dtype == DType::Unknown) finding.dtype = part.dtype;
    }
    if (std::ranges::count(ops, ops.front()) < std::ssize(ops)) finding.title = titleFor(finding, opsText(ops));
    finding.cause = causeFor(parts);
    addNodes(finding, problems);
    return finding;
}

std::string_view followsFrom(const Problem& problem) {
    if (problem.reasons.empty()) return {};
    const std::vector<Arg>& args = problem.reasons.front().args;
    const auto arg = std::ranges::find(args, kFollowsFrom, &Arg::name);
    return arg == args.end() ? std::string_view() : std::get<Symbol>(arg->value).view();
}

/// False unless there is just one finding that it can follow from.
bool addConsequence(std::vector<Finding>& findings, const std::vector<Problem>& problems, std::size_t index) {
    const Problem& problem = problems[index];
    const auto isCause = [&](const Finding& each) {
        return nameOf(each.kind) == followsFrom(problem) && !each.op.empty();
    };
    if (std::ranges::count_if(findings, isCause) != 1) return false;
    Finding& cause = *std::ranges::find_if(findings, isCause);
    const bool isFirst = problems[cause.problems.back()].kind == cause.kind;
    cause.problems.push_back(index);
    if (!isFirst) cause.cause.pop_back();
    cause.cause += fmt::format("{}{}.", isFirst ? " What follows from it: " : "; ", problem.title);
    if (problem.kind == ProblemKind::Conversions) addTime(cause, problem.microseconds);
    return true;
}

/// Gives each predicted conversion to the finding whose nodes call for it, else to one of its own kind.
class ConversionOwners {
public:
    ConversionOwners(const Analysis& analysis, std::vector<Finding>& findings)
        : m_analysis(analysis), m_findings(findings) {
        for (std::size_t index = 0; index < findings.size(); ++index) {
            const ProblemKind kind = findings[index].kind;
            if (kind != ProblemKind::Raised && kind != ProblemKind::LostPrecision && kind != ProblemKind::FellBack)
                continue;
            for (const NodeId node : findings[index].nodes)
                (kind == ProblemKind::FellBack ? m_fallbacks : m_dtypeChanges).try_emplace(node, index);
        }
    }

    void run() {
        const Framework* framework = frameworkOf(*m_analysis.policy);
        for (const auto& [conversion, graph, node] : Execution(m_analysis).insertions()) {
            if (conversion->step.kind == ConversionKind::Helper || m_analysis.graph[node].isSource()) continue;
            const NodeKind origin = (*graph)[conversion->value.node].kind;
            if (framework && framework->convertsWeightsOnce && origin != NodeKind::Op && origin != NodeKind::Input)
                continue;
            const NodeId producer = graph == &m_analysis.graph ? conversion->value.node : node;
            Finding& finding = m_findings[ownerOf(conversion->step, producer, node)];
            if (finding.conversions++ == 0) std::tie(finding.bytes, finding.someUnsized) = std::pair(0, false);
            finding.bytes += conversion->bytes.value_or(0);
            finding.someUnsized |= !conversion->bytes;
        }
        for (const auto& [key, loose] : m_loose) describe(loose, m_findings[loose.finding]);
    }

private:
    /// Conversions that no other finding accounts for.
    struct Loose {
        std::size_t finding = 0;
        ConversionStep step;
        std::unordered_set<NodeId> seen;
        std::vector<Symbol> wanting;  ///< the ops whose kernels take or give the device's format
    };

    std::size_t ownerOf(const ConversionStep& step, NodeId producer, NodeId reader) {
        const bool isCast = step.kind == ConversionKind::Cast;
        const auto& owners = isCast ? m_dtypeChanges : m_fallbacks;
        for (const NodeId node : {reader, producer}) {
            if (const auto owner = owners.find(node); owner != owners.end()) return owner->second;
        }
        // There and back are one cause.
        const auto [low, high] =
            isCast
                ? std::minmax({static_cast<std::uint32_t>(step.from.dtype), static_cast<std::uint32_t>(step.to.dtype)})
            : step.kind == ConversionKind::Copy ? std::pair(0U, 0U)
                                                : std::minmax({step.from.format.id(), step.to.format.id()});
        const auto [entry, isNew] = m_loose.try_emplace({step.kind, low, high}, Loose{m_findings.size(), step});
        if (isNew) m_findings.emplace_back().kind = ProblemKind::Conversions;
        Loose& loose = entry->second;
        if (loose.seen.insert(reader).second) m_findings[loose.finding].nodes.push_back(reader);
        const Symbol op = m_analysis.graph[reader].op;
        if (std::ranges::count(loose.wanting, op) == 0) loose.wanting.push_back(op);
        return loose.finding;
    }

    static void describe(const Loose& loose, Finding& finding) {
        const ConversionStep& step = loose.step;
        const std::string ops = opsText(loose.wanting);
        if (step.kind == ConversionKind::Copy) {
            finding.title = fmt::format("{} {} between host and device", finding.conversions,
                                        finding.conversions == 1 ? "copy" : "copies");
            finding.cause = fmt::format("At {}, a value is needed in other memory than it lies in.", ops);
        } else if (step.kind == ConversionKind::Cast) {
            finding.title = fmt::format("{} between {} and {}", counted(finding.conversions, "Cast"), step.from.dtype,
                                        step.to.dtype);
            finding.cause = fmt::format("At {}, a value is needed in another dtype than it has.", ops);
        } else {
            finding.title = fmt::format("{} between {} and {}", counted(finding.conversions, "layout change"),
                                        step.from.format, step.to.format);
            finding.cause = fmt::format(
                "At {}, a value is needed in another memory layout than it has, so the framework inserts {}.", ops,
                step.op);
        }
    }

    const Analysis& m_analysis;
    std::vector<Finding>& m_findings;
    std::unordered_map<NodeId, std::size_t> m_dtypeChanges, m_fallbacks;
    std::map<std::tuple<ConversionKind, std::uint32_t, std::uint32_t>, Loose> m_loose;
};

Harm harmOf(const Finding& finding, const Profile* profile) {
    using enum ProblemKind;
    if (finding.kind == NoKernel) return Harm::DoesNotRun;
    if (finding.kind == Unmapped || finding.kind == Unknown || finding.kind == DiffersFromRecord) return Harm::Unknown;
    if (isDeliberate(finding)) return Harm::None;
    if (finding.kind == LostPrecision || (finding.kind == Warning && !isAdvice(finding))) return Harm::Numbers;
    const bool isCheap = profile && finding.microseconds && *finding.microseconds < kHarmlessShare * profile->total;
    return isCheap ? Harm::None : Harm::Time;
}

Basis evidenceOf(const Analysis& analysis, const Finding& finding) {
    if (analysis.session && (!analysis.session->failure || finding.nodes.empty())) return Basis::Recorded;
    if (finding.nodes.empty()) return Basis::Predicted;
    const auto isRecorded = [&](NodeId op) { return recordInForce(analysis, op) != nullptr; };
    if (finding.kind != ProblemKind::Conversions && std::ranges::any_of(finding.nodes, isRecorded))
        return Basis::Recorded;
    const auto isAssumed = [&](NodeId op) { return analysis.decision(op).assumed(); };
    const auto assumed = static_cast<std::size_t>(std::ranges::count_if(finding.nodes, isAssumed));
    // One sure failure is enough to stop a model.
    const std::size_t needed =
        finding.kind == ProblemKind::NoKernel ? finding.nodes.size() : finding.nodes.size() / 2 + 1;
    return assumed >= needed ? Basis::Assumed : Basis::Predicted;
}

}  // namespace

std::string_view nameOf(Harm harm) {
    constexpr std::array kNames{"does not run", "unknown", "numbers", "time", "none"};
    return kNames[static_cast<std::size_t>(harm)];
}

std::string_view nameOf(Basis evidence) {
    constexpr std::array kNames{"recorded", "predicted", "assumed"};
    return kNames[static_cast<std::size_t>(evidence)];
}

std::vector<Finding> findingsOf(const Analysis& analysis, const std::vector<Problem>& problems) {
    // A session says itself why it inserted each node.
    const bool predictsConversions = !analysis.rewrites.isWhole && !analysis.givenProblems;
    std::vector<std::vector<std::size_t>> groups;
    std::map<std::string, std::size_t> places;
    std::vector<std::size_t> consequences;
    for (std::size_t index = 0; index < problems.size(); ++index) {
        if (predictsConversions && problems[index].kind == ProblemKind::Conversions) continue;
        if (!followsFrom(problems[index]).empty()) {
            consequences.push_back(index);
            continue;
        }
        const std::string key = causeKeyOf(problems[index]);
        const std::size_t place = key.empty() ? groups.size() : places.try_emplace(key, groups.size()).first->second;
        (place == groups.size() ? groups.emplace_back() : groups[place]).push_back(index);
    }
    std::vector<Finding> findings;
    findings.reserve(groups.size());
    for (std::vector<std::size_t>& group : groups) findings.push_back(joined(std::move(group), problems));
    for (const std::size_t index : consequences) {
        if (!addConsequence(findings, problems, index)) findings.push_back(joined({index}, problems));
    }
    if (predictsConversions) ConversionOwners(analysis, findings).run();

    for (Finding& finding : findings) {
        finding.harm = harmOf(finding, analysis.profile.get());
        finding.harmless = finding.harm == Harm::None;
        finding.evidence = evidenceOf(analysis, finding);
    }
    std::ranges::stable_sort(findings, {}, [](const Finding& each) {
        const bool isCost = each.harm >= Harm::Time;
        return std::tuple(each.harm, isCost ? -each.microseconds.value_or(0) : 0, isAdvice(each),
                          each.kind == ProblemKind::Conversions, isCost ? -each.bytes : 0);
    });
    return findings;
}

std::vector<Finding> withNodesOf(std::vector<Finding> findings, const std::vector<Problem>& problems) {
    for (Finding& finding : findings) addNodes(finding, problems);
    return findings;
}

}  // namespace kernelscope
