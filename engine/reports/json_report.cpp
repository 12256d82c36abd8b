#include "engine/reports/json_report.h"

#include <algorithm>
#include <ostream>
#include <unordered_map>

#include "engine/analysis/explanation.h"
#include "engine/analysis/recorded.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/graph/type_json.h"
#include "engine/reports/answer.h"
#include "engine/reports/session_report.h"
#include "engine/reports/verdict.h"
#include "engine/reports/wording.h"
#include "engine/session/session.h"

namespace kernelscope {
namespace {

constexpr Rule kInherited{"inherited-assumption", "it depends on the kernel assumed for {node}", ""};

Json reasonsJson(const std::vector<Reason>& reasons) {
    Json::Array list;
    for (const Reason& reason : reasons) list.push_back(toJson(reason));
    return list;
}

Json candidateJson(const Trace& trace, std::size_t index) {
    Json json = toJson(trace.candidates[index].kernel);
    const auto counts = trace.counts(index);
    json.set("counts", counts ? Json::arrayOf(*counts) : Json());
    if (counts) {
        Json::Array credits;
        for (const Credit& credit : *trace.candidates[index].credits) {
            credits.push_back(
                Json().set("position", credit.position).set("port", toText(credit.from)).set("points", credit.points));
        }
        json.set("credits", std::move(credits));
        if (const auto position = trace.decidingPosition(index)) json.set("lost_at", *position);
        if (trace.verdict.selected != index && !trace.decidingPosition(index)) json.set("lost_tie", true);
    }
    if (const Stage* stage = trace.droppedAt(index))
        json.set("refusal", toJson(*trace.refusalOf(index)).set("stage", stage->rule->id));
    return json;
}

// What every node that shares the trace has in common, without the braces.
std::string traceMembers(const Trace& trace) {
    const Verdict& verdict = trace.verdict;
    Json json;
    json.set("selected", verdict.selected ? Json(*verdict.selected) : Json())
        .set("priority_format", {})
        .set("fell_back", verdict.fellBack);
    for (const JsonMember& fact : trace.facts.members()) json.set(fact.key, fact.value);
    json.set("why", toJson(verdict.why));
    if (verdict.decidedBy) json.set("decided_by", toJson(*verdict.decidedBy));
    if (!trace.notes.empty()) json.set("notes", reasonsJson(trace.notes));
    if (!trace.warnings.empty()) json.set("warnings", reasonsJson(trace.warnings));
    Json::Array stages, candidates;
    for (const Stage& stage : trace.stages)
        stages.push_back(
            Json().set("stage", stage.rule->id).set("left", stage.reached ? Json(stage.survivors()) : Json()));
    for (std::size_t index = 0; index < trace.candidates.size(); ++index)
        candidates.push_back(candidateJson(trace, index));
    const std::string text = json.set("stages", std::move(stages)).set("candidates", std::move(candidates)).dump();
    return text.substr(1, text.size() - 2);
}

void appendConversion(const Graph& graph, const Conversion& conversion, std::string& line) {
    appendJsonString(line += "{\"op\": ", conversion.step.op.view());
    appendJsonString(line += ", \"value\": ", graph.referenceTo(conversion.value));
    appendJsonString(line += ", \"from\": ", toText(conversion.step.from));
    appendJsonString(line += ", \"to\": ", toText(conversion.step.to));
    if (conversion.firstReader != NodeId::None)
        appendJsonString(line += ", \"first_reader\": ", graph[conversion.firstReader].name);
    (conversion.bytes ? Json(*conversion.bytes) : Json()).dumpTo(line += ", \"estimated_bytes\": ");
    line += conversion.step.kind == ConversionKind::Helper ? ", \"counted\": false}" : "}";
}

/// By input, the ops that are inserted on the way to it.
Json convertedInputsJson(const Selection& selection, NodeId id) {
    Json inputs;
    for (std::uint32_t index = 0; index < selection.graph[id].inputs.size(); ++index) {
        Json ops;
        for (const std::uint32_t step : selection.conversionsTo({id, index}))
            ops.push(selection.conversions[step].step.op.view());
        if (!ops.isNull()) inputs.set(std::to_string(index), std::move(ops));
    }
    return inputs;
}

class NodeWriter {
public:
    explicit NodeWriter(const Analysis& analysis) : m_analysis(analysis) {}

    void append(const Selection& selection, NodeId id, std::string& line) {
        const Node& node = selection.graph[id];
        const Decision& decision = selection.decision(id);
        const bool topLevel = &selection == &m_analysis;
        const Status predicted = decision.trace->verdict.status,
                     status = topLevel ? m_analysis.statusOf(id) : predicted;
        appendJsonString(line += "{\"name\": ", node.name);
        appendJsonString(line += ", \"op\": ", node.op.view());
        if (!node.originalOp.empty()) appendJsonString(line += ", \"original_op\": ", node.originalOp.view());
        appendJsonString(line += ", \"status\": ", nameOf(status));
        if (status != predicted) appendJsonString(line += ", \"predicted_status\": ", nameOf(predicted));
        if (!node.sourceLine.empty()) appendJsonString(line += ", \"source_line\": ", node.sourceLine);
        if (decision.assumed()) appendAssumptions(selection, decision, line);
        if (node.recorded && topLevel) recordJson(id).dumpTo(line += ", \"recorded\": ");
        if (const Json inputs = convertedInputsJson(selection, id); !inputs.isNull())
            inputs.dumpTo(line += ", \"converted_inputs\": ");
        (line += ", ") += membersOf(decision.trace);
        if (decision.body) {
            line += ", \"body\": [";
            for (const NodeId inner : decision.body->graph.ops())
                append(*decision.body, inner, line += line.ends_with('[') ? "" : ", ");
            line += "], \"body_conversions\": [";
            for (const Conversion& conversion : decision.body->conversions)
                appendConversion(decision.body->graph, conversion, line += line.ends_with('[') ? "" : ", ");
            line += ']';
        }
        line += '}';
    }

private:
    // A shared trace is formatted once. The bound keeps a graph in which nothing repeats from doubling in memory.
    const std::string& membersOf(const std::shared_ptr<const Trace>& trace) {
        constexpr std::size_t kMostKept = 4096;
        if (m_formatted.size() > kMostKept) m_formatted.clear();
        const auto [entry, isNew] = m_formatted.try_emplace(trace.get());
        if (isNew) entry->second = traceMembers(*trace);
        return entry->second;
    }

    static void appendAssumptions(const Selection& selection, const Decision& decision, std::string& line) {
        std::vector<Reason> assumptions = decision.trace->assumptions;
        if (decision.assumedFrom != NodeId::None)
            assumptions.push_back({&kInherited, std::nullopt, {{"node", selection.graph[decision.assumedFrom].name}}});
        reasonsJson(assumptions).dumpTo(line += ", \"assumptions\": ");
    }

    Json recordJson(NodeId id) const {
        const auto agrees = m_analysis.agreesWithRecord(id);
        return toJson(*m_analysis.graph[id].recorded)
            .set("agrees", agrees ? Json(*agrees) : Json())
            .set("text", explainRecord(m_analysis, id));
    }

    const Analysis& m_analysis;
    std::unordered_map<const Trace*, std::string> m_formatted;
};

Json headJson(const Analysis& analysis, const std::string& verdict) {
    const PolicyInfo& policy = analysis.policy->info();
    const RegistryInfo& registry = analysis.registry->info;
    Json::Array positions, ownKernels, warnings;
    for (const ScorePosition& position : policy.scorePositions) positions.emplace_back(position.name);
    for (const auto& [op, kernels] : analysis.document->kernels) ownKernels.emplace_back(op.view());
    for (const Diagnostic& warning : analysis.warnings) warnings.emplace_back(toText(warning));
    Json head = Json()
                    .set("kernelscope_report", 1)
                    .set("verdict", verdict)
                    .set("target", targetTextOf(analysis))
                    .set("kernelscope", programVersion())
                    .set("name", analysis.document->name)
                    .set("policy", policy.name)
                    .set("rules", analysis.session ? analysis.session->origin : policy.rules)
                    .set("options", analysis.options.members())
                    .set("registry", Json()
                                         .set("name", registry.name)
                                         .set("framework", registry.framework)
                                         .set("version", registry.version)
                                         .set("origin", registry.origin)
                                         .set("replaced_ops", std::move(ownKernels)))
                    .set("count_positions", std::move(positions))
                    .set("caveats", Json::arrayOf(caveatsOf(analysis)))
                    .set("warnings", std::move(warnings))
                    .set("summary", toJson(analysis.summary));
    if (analysis.session) head.set("session", sessionJson(analysis));
    if (const Profile* profile = analysis.profile.get()) {
        head.set("profile", Json()
                                .set("origin", profile->origin)
                                .set("microseconds", profile->total)
                                .set("unjoined_microseconds", profile->unjoined));
    }
    return head;
}

Json problemJson(const Graph& graph, const Problem& problem) {
    Json::Array names;
    for (const NodeId node : problem.nodes) names.emplace_back(graph[node].name);
    Json json;
    json.set("kind", nameOf(problem.kind))
        .set("title", problem.title)
        .set("cause", problem.cause)
        .set("estimated_bytes", problem.bytes);
    if (problem.microseconds) json.set("microseconds", *problem.microseconds).set("harmless", problem.harmless);
    return json.set("nodes", std::move(names));
}

Json findingJson(const Graph& graph, const Finding& finding, const FixText& fix) {
    Json json = problemJson(graph, finding);
    json.set("harmless", finding.harmless)
        .set("harm", nameOf(finding.harm))
        .set("evidence", nameOf(finding.evidence))
        .set("conversions", finding.conversions);
    if (!fix.title.empty())
        json.set("fix", Json().set("title", fix.title).set("effect", fix.effect).set("risk", fix.risk));
    if (!fix.whyNone.empty()) json.set("why_no_fix", fix.whyNone);
    return json;
}

// `append` may leave the line empty, to skip the item.
template <typename Items, typename Append>
void writeList(std::ostream& out, std::string_view key, const Items& items, Append append) {
    out << "  \"" << key << "\": [";
    std::string line;
    bool any = false;
    for (const auto& item : items) {
        line.clear();
        append(item, line);
        if (line.empty()) continue;
        out << (any ? ",\n    " : "\n    ") << line;
        any = true;
    }
    out << (any ? "\n  ]" : "]");
}

}  // namespace

Json toJson(const Summary& summary) {
    Json json;
    for (std::size_t status = 0; status < summary.byStatus.size(); ++status)
        json.set(nameOf(static_cast<Status>(status)), summary.byStatus[status]);
    if (summary.unknown > 0) json.set("unknown", summary.unknown);
    if (summary.refused > 0) json.set("refused", summary.refused);
    if (summary.failedInLog) json.set("failed_in_log", true);
    if (summary.failedInSession) json.set("failed_in_session", true);
    if (summary.launches > 0) json.set("executed", summary.launches);
    return json.set("fell_back", summary.fellBack)
        .set("assumed", summary.assumed)
        .set("recorded", summary.recorded)
        .set("differs", summary.differsFromRecord)
        .set("casts", summary.casts)
        .set("transdata", summary.transData)
        .set("copies", summary.copies)
        .set("estimated_bytes", summary.convertedBytes);
}

void writeOutline(const Json& object, std::ostream& out) {
    for (const JsonMember& member : object.members()) {
        out << (&member == object.members().data() ? "{\n" : ",\n");
        if (member.value.isArray()) {
            writeList(out, member.key, member.value.items(),
                      [](const Json& item, std::string& line) { item.dumpTo(line); });
        } else {
            out << "  \"" << member.key << "\": " << member.value.dump();
        }
    }
    out << "\n}\n";
}

void writeJsonReport(const ReportRequest& request, std::ostream& out) {
    const Analysis& analysis = request.analysis;
    const Graph& graph = analysis.graph;
    std::vector<bool> wanted(graph.idLimit(), request.only.empty());
    for (const NodeId op : request.only) {
        wanted[indexOf(op)] = true;
        for (const Value input : graph[op].inputs) {
            if (input.present() && graph[input.node].isSource()) wanted[indexOf(input.node)] = true;
        }
    }

    out << "{\n";
    const Answer answer = answerOf(request, FixDepth::Named);
    Json head = headJson(analysis, answer.verdict);
    if (request.run) head.set("run", Json::arrayOf(runLinesOf(*request.run)));
    for (const JsonMember& member : head.members())
        out << "  \"" << member.key << "\": " << member.value.dump() << ",\n";
    writeList(out, "findings", answer.findings, [&](const Finding& finding, std::string& line) {
        findingJson(graph, finding, answer.fixes[&finding - answer.findings.data()]).dumpTo(line);
    });
    writeList(out << ",\n", "problems", problemsOf(request),
              [&](const Problem& problem, std::string& line) { problemJson(graph, problem).dumpTo(line); });
    NodeWriter nodes(analysis);
    std::size_t done = 0;
    writeList(out << ",\n", "nodes", request.ops(), [&](NodeId op, std::string& line) {
        request.progress.step("Writing the report", done++, request.ops().size());
        nodes.append(analysis, op, line);
    });
    writeList(out << ",\n", "sources", graph.sources(), [&](NodeId source, std::string& line) {
        if (!wanted[indexOf(source)]) return;
        const Port state = analysis.state({source});
        appendJsonString(line += "{\"name\": ", graph[source].name);
        (state.dtype == DType::Unknown && graph[source].kind != NodeKind::Input ? Json() : Json(toText(state)))
            .dumpTo(line += ", \"device\": ");
        line += '}';
    });
    writeList(out << ",\n", "conversions", analysis.conversions, [&](const Conversion& conversion, std::string& line) {
        const NodeId owner = conversion.firstReader == NodeId::None ? conversion.value.node : conversion.firstReader;
        if (wanted[indexOf(owner)]) appendConversion(graph, conversion, line);
    });
    const Execution execution(executedSelectionOf(analysis));
    const bool loads = !analysis.session || !analysis.session->failure;
    writeList(out << ",\n", "executed", loads ? execution.launches() : std::vector<LaunchId>(),
              [&](LaunchId id, std::string& line) {
                  const Launch launch = execution[id];
                  const NodeId served = execution.insertionAt(id).owner;
                  const auto isWanted = [&wanted](NodeId op) { return op != NodeId::None && wanted[indexOf(op)]; };
                  if (request.only.empty() || isWanted(served) || std::ranges::any_of(launch.standsFor, isWanted))
                      appendLaunch(analysis, id, launch, line);
              });
    out << "\n}\n";
}

}  // namespace kernelscope
