#include "app/gui/inspector/node_facts.h"

#include "app/gui/inspector/trace_tables.h"
#include "app/gui/widgets/labels.h"
#include "engine/analysis/explanation.h"
#include "engine/analysis/port_names.h"
#include "engine/base/text.h"
#include "engine/session/as_it_runs.h"
#include "engine/session/session.h"

namespace kernelscope {
namespace {

/// Past this many, inputs and outputs are left to the table of ports.
constexpr std::size_t kMostListed = 16;

QString typeText(const TensorType& type) { return lineOf(fmt::format("{} {}", type.dtype, toText(type.shape))); }

void addCosts(std::vector<NodeFact>& facts, const Analysis& analysis, NodeId op) {
    const Node& node = analysis.graph[op];
    if (const auto& profile = analysis.profile) {
        if (const auto found = profile->microseconds.find(node.name);
            found != profile->microseconds.end() && profile->total > 0) {
            facts.push_back({"measured time", QString("%1, %2% of the profile")
                                                  .arg(measuredTimeText(found->second))
                                                  .arg(100 * found->second / profile->total, 0, 'f', 1)});
        }
    }
    for (std::uint32_t input = 0; input < std::min(node.inputs.size(), kMostListed); ++input) {
        for (const std::uint32_t index : analysis.conversionsTo({op, input})) {
            const Conversion& conversion = analysis.conversions[index];
            const std::string cost = conversion.bytes ? ", about " + bytesText(*conversion.bytes) : "";
            facts.push_back({QString("before input %1").arg(input), lineOf(labelOf(conversion.step) + cost)});
        }
    }
}

void addRecord(std::vector<NodeFact>& facts, const Analysis& analysis, NodeId op) {
    const Recorded& record = *analysis.graph[op].recorded;
    const auto signature = [](const auto& kernel) {
        return (portsText(kernel.inputs) + " → " + portsText(kernel.outputs) + "  " + lineOf(kernel.backend.view()))
            .trimmed();
    };
    if (!record.inputs.empty() || !record.outputs.empty()) {
        facts.push_back({"recorded", signature(record)});
        const Kernel* predicted = analysis.trace(op).selectedKernel();
        if (record.comparable) facts.push_back({"predicted", predicted ? signature(*predicted) : "no kernel"});
    }
    facts.push_back({"recorded in", lineOf(record.origin)});
    facts.push_back({"its words", lineOf(record.message)});
}

void addRules(std::vector<NodeFact>& facts, const Trace& trace) {
    for (const JsonMember& fact : trace.facts.members()) {
        if (!fact.value.isNull()) facts.push_back({lineOf(fact.key).replace('_', ' '), valueText(fact.value)});
    }
    for (const Reason* reason : {&trace.verdict.why, trace.verdict.decidedBy ? &*trace.verdict.decidedBy : nullptr}) {
        if (!reason || !reason->rule) continue;
        facts.push_back({"rule", toQString(reason->rule->id)});
        facts.push_back({"upstream", toQString(reason->rule->upstream)});
    }
}

}  // namespace

std::vector<Statement> statementsOnNode(const Analysis& analysis, NodeId node) {
    const Explanation explanation = explain(analysis, node);
    const bool isOp = !analysis.graph[node].isSource();
    std::vector<Statement> statements{
        {isOp ? std::optional(markOf(analysis.statusOf(node))) : std::nullopt, lineOf(explanation.answer)}};
    statements.push_back({std::nullopt, lineOf(explanation.decidedBy)});
    const bool differs = isOp && analysis.agreesWithRecord(node) == false;
    statements.push_back({differs ? std::optional(Mark::Differs) : std::nullopt, lineOf(explanation.recorded)});
    for (const std::string& warning : explanation.warnings) statements.push_back({Mark::Warning, lineOf(warning)});
    for (const std::string& assumption : explanation.assumptions)
        statements.push_back({std::nullopt, "Assumed: " + lineOf(assumption), true});
    for (const std::string& note : explanation.notes) statements.push_back({std::nullopt, lineOf(note), true});
    QStringList notices;
    for (const std::string& notice : analysis.document->notices) notices << lineOf(notice);
    statements.push_back({std::nullopt, notices.join(' '), true});
    const std::string& line = analysis.graph[node].sourceLine;
    if (!line.empty()) statements.push_back({std::nullopt, "From " + lineOf(line), true});
    return statements;
}

std::vector<Statement> statementsOnConversion(const Analysis& analysis, std::uint32_t index) {
    const Conversion& conversion = analysis.conversions[index];
    const std::string reader = conversion.firstReader == NodeId::None
                                   ? "leaves the graph"
                                   : "reaches " + std::string(shortName(analysis.graph[conversion.firstReader].name));
    const std::string answer = fmt::format("The framework {} a {}: {} lies in {}, and must be {} when it {}.",
                                           analysis.rewrites.isWhole ? "inserts" : "would insert", conversion.step.op,
                                           shortName(analysis.graph.referenceTo(conversion.value)),
                                           toText(conversion.step.from), toText(conversion.step.to), reader);
    const std::string cost = conversion.bytes
                                 ? fmt::format("It reads and writes about {} each run (an estimate, with padding).",
                                               bytesText(*conversion.bytes))
                                 : "Its size is not known, because a dimension is not.";
    std::vector<Statement> statements{{std::nullopt, lineOf(answer)}, {std::nullopt, toQString(cost)}};
    if (analysis.rewrites.isWhole) {
        const Reason& why = (*analysis.session)[runningNodeForConversion(analysis, index)].whyInserted;
        statements.push_back({std::nullopt, lineOf(asSentence(why))});
    }
    if (isRoundTrip(analysis, index))
        statements.push_back({Mark::Warning, "It is half of a round trip: another Cast undoes it."});
    return statements;
}

QString allIsWellText(const Analysis& analysis) {
    const std::size_t ops = analysis.graph.ops().size();
    if (ops == 0 && !analysis.document->notices.empty()) return "No op is named.";
    if (ops == 0) return "The graph has no ops yet. Ins adds one.";
    return ops == 1 ? "The one op matches exactly." : QString("All %1 ops match exactly.").arg(groupedNumber(ops));
}

std::vector<Statement> statementsOnGraph(const Analysis& analysis, const std::vector<Finding>& problems) {
    const std::size_t ops = analysis.graph.ops().size(), exact = analysis.summary.count(Status::Exact);
    const QString headline =
        exact == ops ? allIsWellText(analysis)
                     : QString("Ops that match exactly: %1 of %2.").arg(groupedNumber(exact), groupedNumber(ops));
    std::vector<Statement> statements{
        {problems.empty() ? Mark::Exact : markOfProblem(problems.front().kind), headline}};
    if (analysis.summary.failedInLog)
        statements.insert(statements.begin(), {Mark::NoKernel, "The log tells of a failure."});
    if (analysis.summary.failedInSession)
        statements = {{Mark::NoKernel, lineOf(problems.front().title)}, {std::nullopt, lineOf(problems.front().cause)}};
    if (ops > 0)
        statements.push_back({std::nullopt, "Click an op to see why it got its kernel. F8 goes to the next finding."});
    for (const std::string& notice : analysis.document->notices) statements.push_back({std::nullopt, lineOf(notice)});
    if (analysis.session) {
        for (const std::string& caveat : analysis.session->caveats)
            statements.push_back({std::nullopt, lineOf(caveat), true});
        return statements;
    }
    for (const std::string_view caveat : analysis.policy->info().caveats)
        statements.push_back({std::nullopt, toQString(caveat), true});
    return statements;
}

std::vector<NodeFact> factsOnNode(const Analysis& analysis, NodeId id) {
    const Node& node = analysis.graph[id];
    std::vector<NodeFact> facts;
    if (!node.isSource()) addCosts(facts, analysis, id);
    if (!node.isSource() && node.recorded) addRecord(facts, analysis, id);
    facts.push_back({"name", lineOf(node.name)});
    facts.push_back(node.isSource() ? NodeFact{"kind", toQString(nameOf(node.kind))}
                                    : NodeFact{"op", lineOf(node.op.view())});
    if (node.originalOp != node.op) facts.push_back({"mapped from", lineOf(node.originalOp.view())});
    facts.push_back({"domain", lineOf(node.domain.view())});
    for (std::size_t index = 0; index < std::min(node.outputs.size(), kMostListed); ++index) {
        facts.push_back({node.isSource() ? "type" : QString("output %1").arg(index), typeText(node.outputs[index])});
    }
    if (node.isSource()) facts.push_back({"values", lineOf(valuesTextOf(node, kMostListed))});
    for (const JsonMember& attribute : node.attributes.members())
        facts.push_back({lineOf(attribute.key), valueText(attribute.value)});
    if (!node.isSource()) addRules(facts, analysis.trace(id));
    std::erase_if(facts, [](const NodeFact& fact) { return fact.value.isEmpty(); });
    return facts;
}

std::vector<NodeFact> factsOnGraph(const Analysis& analysis) {
    const RegistryInfo& registry = analysis.registry->info;
    std::vector<NodeFact> facts{
        {"graph", lineOf(analysis.document->name)},
        {"file", lineOf(analysis.document->path.string())},
        {"policy", toQString(analysis.policy->info().title)},
        {"rules", analysis.session ? lineOf(analysis.session->origin) : toQString(analysis.policy->info().rules)},
        {"optimisers that acted", analysis.session ? lineOf(listed(analysis.session->optimisers)) : QString()},
        {"registry", lineOf(registry.name)},
        {"its origin", lineOf(registry.origin)},
        {"its licence", lineOf(registry.licence)},
        {"profile", analysis.document->profile ? lineOf(analysis.document->profile->origin) : QString()}};
    for (const JsonMember& option : analysis.options.members())
        facts.push_back({lineOf(option.key).replace('_', ' '), valueText(option.value)});
    std::erase_if(facts, [](const NodeFact& fact) { return fact.value.isEmpty(); });
    return facts;
}

std::optional<Mark> markOfProblem(ProblemKind kind) {
    switch (kind) {
        case ProblemKind::NoKernel: return Mark::NoKernel;
        case ProblemKind::Unmapped: return Mark::Unmapped;
        case ProblemKind::DiffersFromRecord: return Mark::Differs;
        case ProblemKind::Warning: return Mark::Warning;
        case ProblemKind::FellBack: return Mark::FellBack;
        case ProblemKind::LostPrecision: return Mark::Reduced;
        case ProblemKind::Raised: return Mark::Raised;
        case ProblemKind::Unknown: return Mark::Unknown;
        case ProblemKind::Conversions: break;
    }
    return Mark::Exact;
}

}  // namespace kernelscope
