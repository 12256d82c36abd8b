#include "engine/session/as_it_runs.h"

#include <algorithm>
#include <deque>
#include <unordered_set>
#include <utility>

#include "engine/analysis/explanation.h"
#include "engine/base/text.h"
#include "engine/readers/unique_names.h"
#include "engine/selection/rewriter.h"
#include "engine/session/verdicts.h"

namespace kernelscope {
namespace {

constexpr Rule kStandsFor{"session.stands-for", "it does the work of {nodes}", "the session itself"};
constexpr Rule kNoOrigin{"session.no-origin",
                         "the session made this node, and we cannot tell from which of the model's", ""};

/// A name that the session made up would put the node outside the scope that it works in.
std::string shownName(const Analysis& written, NodeId id) {
    const Session& session = *written.session;
    std::string name = session.graph[id].name;
    if (const NodeId chief = session.lineage.of(id).chief; chief != NodeId::None) {
        const std::string& own = written.graph[chief].name;
        while (name.size() > 1 && name.ends_with('/')) name.pop_back();
        const std::string scope = own.substr(0, own.rfind('/') + 1);
        // What was added to the written name, such as `/duplicated`, is no scope.
        name = name.starts_with(own) ? name.substr(scope.size()) : std::string(shortName(name));
        std::ranges::replace(name, '/', '.');
        name.insert(0, scope);
    }
    if (session[id].partition == 0) return name;
    return fmt::format("{} partition {}{}{}", session[id].backend, session[id].partition,
                       name.starts_with('/') ? "" : "/", name);
}

Document documentOf(const Analysis& written) {
    const Session& session = *written.session;
    Document document{.name = written.document->name,
                      .graph = session.graph,
                      .target = written.document->target,
                      .dialect = written.document->dialect,
                      .notices = written.document->notices,
                      .path = written.document->path};
    document.target.options = written.options;
    document.target.options.set("opsets", session.opsets).erase("ir_version");
    UniqueNames names;
    for (const auto* list : {&session.graph.ops(), &session.graph.sources()}) {
        for (const NodeId id : *list) {
            Node node = session.graph[id];
            if (node.valueNames.empty() && node.isSource()) node.valueNames = {node.name};
            node.name = names.take(node.isSource() ? node.name : shownName(written, id));
            document.graph.replace(id, std::move(node));
        }
    }
    return document;
}

std::string nodesText(const Graph& graph, const std::vector<NodeId>& nodes) {
    constexpr std::size_t kMostNamed = 12;
    if (nodes.size() > kMostNamed) return fmt::format("{} nodes: {}", nodes.size(), sessions::opsText(graph, nodes));
    std::vector<std::string> names;
    for (const NodeId id : nodes) names.emplace_back(nodes.size() == 1 ? graph[id].name : shortName(graph[id].name));
    return listed(names);
}

/// Our rules know the candidates. The verdict is that of the written node.
Trace traceOf(const Analysis& written, NodeId id, const Trace& predicted) {
    const Session& session = *written.session;
    const Descent& descent = session.lineage.of(id);
    const Kernel* kernel = predicted.selectedKernel();
    Trace trace{.query = predicted.query};
    if (kernel && kernel->backend == session[id].backend && predicted.verdict.status == Status::Exact) {
        trace.candidates = predicted.candidates;
        trace.stages = predicted.stages;
        trace.verdict.selected = predicted.verdict.selected;
    } else {
        trace.verdict.selected = trace.add({sessions::kernelAt(session, id)}).front();
    }
    const Kernel ports = sessions::kernelAt(session, id);
    Kernel& selected = trace.candidates[*trace.verdict.selected].kernel;
    selected.inputs = ports.inputs;
    selected.outputs = ports.outputs;
    for (std::size_t index = 0; index < trace.query.inputs.size(); ++index)
        trace.query.inputs[index].device = ports.inputs[index];
    trace.followsInputFormat = !descent.inserted;
    trace.verdict.status = Status::Exact;
    trace.facts.set("name_in_session", session.graph[id].name);
    std::vector<std::string> optimisers = session[id].optimisers;
    if (descent.standsFor.empty()) {
        trace.verdict.why = descent.inserted ? session[id].whyInserted : Reason{&kNoOrigin};
    } else {
        const Trace& chief = written.trace(descent.chief);
        trace.verdict.status = written.statusOf(descent.chief);
        trace.verdict.fellBack = chief.verdict.fellBack;
        trace.verdict.why = {&kStandsFor, {}, {{"nodes", nodesText(written.graph, descent.standsFor)}}};
        trace.assumptions = chief.assumptions;
        trace.warnings = chief.warnings;
        if (trace.verdict.status != Status::Exact || chief.verdict.fellBack)
            trace.notes.push_back(std::exchange(trace.verdict.why, answerFor(written, descent.chief)));
        optimisers = session.optimisersOfOp[indexOf(descent.chief)];
    }
    if (const auto note = sessions::optimisersNote(optimisers)) trace.notes.push_back(*note);
    if (descent.standsFor.empty()) return trace;
    std::ranges::copy_if(written.trace(descent.chief).notes, std::back_inserter(trace.notes),
                         [](const Reason& note) { return note.rule->role == Rule::Role::Cure; });
    return trace;
}

std::vector<Problem> problemsOf(const Analysis& written) {
    const Session& session = *written.session;
    std::vector<Problem> problems = findProblems(written);
    for (Problem& problem : problems) {
        std::vector<NodeId> nodes;
        if (problem.kind == ProblemKind::Conversions) {
            const auto isOfIt = [&](NodeId id) { return session[id].whyInserted == problem.reasons.front(); };
            std::ranges::copy_if(session.graph.ops(), std::back_inserter(nodes), isOfIt);
        } else {
            std::unordered_set<NodeId> seen;
            for (const NodeId op : problem.nodes) {
                const NodeId running = runningNodeFor(written, op);
                if (running != NodeId::None && seen.insert(running).second) nodes.push_back(running);
            }
        }
        problem.nodes = std::move(nodes);
    }
    return problems;
}

std::shared_ptr<const Profile> profileOf(const Analysis& written, const Graph& shown) {
    if (written.launchTimes.empty()) return nullptr;
    Profile profile{
        .origin = written.profile->origin, .total = written.profile->total, .unjoined = written.profile->unjoined};
    for (const NodeId id : shown.ops()) {
        if (const auto time = written.launchTimes[indexOf(id)]) profile.microseconds[shown[id].name] = *time;
    }
    return std::make_shared<const Profile>(std::move(profile));
}

}  // namespace

bool canShowAsItRuns(const Analysis& analysis) { return analysis.session && !analysis.session->failure; }

std::shared_ptr<const Analysis> asItRuns(const Analysis& written, Progress& progress) {
    const Session& session = *written.session;
    const std::shared_ptr<const Analysis> predicted =
        analyseWith(std::make_shared<const Document>(documentOf(written)), *written.policy, written.registry, progress);
    const auto shown = std::make_shared<Analysis>(*predicted);
    static_cast<Selection&>(*shown) = unselected(predicted->graph);
    shown->order = predicted->order;
    shown->session = written.session;
    shown->warnings = written.warnings;
    shown->summary = written.summary;
    shown->summary.byStatus = {};
    shown->summary.unknown = shown->summary.fellBack = shown->summary.assumed = shown->summary.launches = 0;
    for (const NodeId source : shown->graph.sources())
        shown->states[shown->slotOf(Value{source})] = {shown->graph.typeOf({source}).dtype};
    for (const NodeId id : shown->graph.ops()) {
        shown->decisions[indexOf(id)].trace = std::make_shared<const Trace>(traceOf(written, id, predicted->trace(id)));
        std::ranges::copy(sessions::kernelAt(session, id).outputs, shown->states.begin() + shown->slotOf(Value{id}));
        shown->summary.add(*shown, id);
    }
    shown->profile = profileOf(written, shown->graph);
    shown->givenProblems = std::make_shared<const std::vector<Problem>>(problemsOf(written));
    return shown;
}

NodeId runningNodeFor(const Analysis& written, NodeId node) {
    const Session& session = *written.session;
    if (!written.graph.contains(node)) return NodeId::None;
    for (const NodeId source :
         written.graph[node].isSource() ? std::span(session.graph.sources()) : std::span<const NodeId>()) {
        if (session.lineage.of(source).holds.front().node == node) return source;
    }
    std::unordered_set<NodeId> seen{node};
    for (std::deque<NodeId> waiting{node}; !waiting.empty(); waiting.pop_front()) {
        const Fate& fate = session.lineage.fateOf(waiting.front());
        if (fate.kind == Fate::Kind::Runs) return sessions::chiefLaunchOf(session, waiting.front());
        if (fate.kind == Fate::Kind::Merged) return sessions::chiefLaunchOf(session, fate.twin);
        for (const Use use : written.readers.of(waiting.front())) {
            if (use.node != NodeId::None && seen.insert(use.node).second) waiting.push_back(use.node);
        }
    }
    return NodeId::None;
}

NodeId writtenNodeFor(const Analysis& written, NodeId running) {
    const Session& session = *written.session;
    if (!session.graph.contains(running)) return NodeId::None;
    const Descent& descent = session.lineage.of(running);
    return session.graph[running].isSource() ? descent.holds.front().node : descent.chief;
}

NodeId runningNodeForConversion(const Analysis& written, std::uint32_t conversion) {
    const std::vector<Rewrites::Added>& added = written.rewrites.added;
    const auto found = std::ranges::find(added, conversion, &Rewrites::Added::conversion);
    return found == added.end() ? NodeId::None : written.session->graph.ops()[found - added.begin()];
}

}  // namespace kernelscope
