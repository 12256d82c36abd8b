#include "engine/session/verdicts.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/editing/casts.h"
#include "engine/records/node_finder.h"
#include "engine/selection/execution.h"

namespace kernelscope::sessions {
namespace {

constexpr std::string_view kItself = "the session itself";

constexpr Rule kKept{"session.kept", "the session runs it as it is written, on {backend}", kItself};
constexpr Rule kReplaced{"session.replaced", "the session runs it as {launches}, on {backend}", kItself};
constexpr Rule kFused{"session.fused", "it is fused with {others}. Together they run as {launches}, on {backend}",
                      kItself};
constexpr Rule kFolded{"session.folded", "it never runs: its result is worked out once, on loading", kItself};
constexpr Rule kMerged{"session.merged", "it never runs: {twin} computes the same, and serves its readers too",
                       kItself};
constexpr Rule kRemoved{"session.removed", "it never runs: the optimised graph has no need of it", kItself};
constexpr Rule kInConversion{"session.in-conversion",
                             "it is joined with a Cast that the session inserts after it. One Cast does the work of "
                             "both, and counts as a conversion",
                             kItself};
constexpr Rule kByOptimisers{"session.optimisers", "the node was rewritten by {optimisers}", kItself};
constexpr Rule kRaised{"session.raised", "the session runs it in float32, although it is written in {dtype}", kItself};
constexpr Rule kDTypeUnknown{"session.dtype-unknown",
                             "the session runs it, but the optimised graph does not tell in which dtype", kItself};
constexpr Rule kLeft{"session.left-to-another", "it runs on {backend}, not on {first}. {why}", kItself};
constexpr Rule kPlaceAssumed{"session.place-assumed",
                             "a saved graph does not tell where its nodes ran, so this place follows from our rules. A "
                             "verbose log of that session would tell",
                             ""};
constexpr Rule kFailsHere{"session.fails-here", "the real session fails at this node: \"{message}\"", kItself};
constexpr Rule kFails{"session.fails", "the real framework cannot load the model: \"{message}\"", kItself,
                      Rule::Role::Plain, "The model does not load"};

bool hasDType(const Graph& graph, NodeId op, DType dtype) {
    const auto isOf = [&](Value input) { return input.present() && graph.typeOf(input).dtype == dtype; };
    return std::ranges::any_of(graph[op].inputs, isOf) ||
           std::ranges::count(graph[op].outputs, dtype, &TensorType::dtype) > 0;
}

/// The 16-bit float that the op is written in and its launch lacks.
std::optional<DType> lostHalfOf(const Graph& written, NodeId op, const Session& session, NodeId launch) {
    if (isCast(written[op])) return std::nullopt;  // it converts from whatever arrives
    for (const DType half : {DType::Float16, DType::BFloat16}) {
        const auto reads = [&](Value input) { return written.typeOf(input).dtype == half; };
        if (std::ranges::any_of(written[op].inputs, reads) && !hasDType(session.graph, launch, half)) return half;
    }
    return std::nullopt;
}

std::vector<NodeId> groupOf(const Session& session, NodeId op) {
    std::vector<NodeId> group;
    for (const NodeId launch : session.lineage.fateOf(op).launches)
        std::ranges::copy(session.lineage.of(launch).standsFor, std::back_inserter(group));
    std::ranges::sort(group);
    group.erase(std::unique(group.begin(), group.end()), group.end());
    return group;
}

std::string launchesText(const Session& session, std::span<const NodeId> launches) {
    const Node& first = session.graph[launches.front()];
    if (launches.size() > 1) return opsText(session.graph, launches);
    return first.domain.empty() ? fmt::format("one {}", first.op) : fmt::format("one {} of {}", first.op, first.domain);
}

/// The written op's own ports, in the dtype that it runs in.
Kernel kernelOf(const Trace& predicted, Symbol backend, std::optional<DType> raised) {
    const auto portOf = [raised](const TensorType& type) {
        return Port{type.dtype == raised ? DType::Float32 : type.dtype};
    };
    Kernel kernel{backend};
    for (const QueryInput& input : predicted.query.inputs) kernel.inputs.push_back(portOf(input.type));
    for (const TensorType& output : predicted.query.outputs) kernel.outputs.push_back(portOf(output));
    return kernel;
}

/// A quantised op is written in floats, between nodes that its integer kernel has taken in.
Kernel withIntegerPorts(Kernel kernel, const Graph& written, NodeId op, const Session& session, NodeId launch) {
    const Kernel running = kernelAt(session, launch);
    const auto isNarrowInteger = [](const Port& port) { return isInteger(port.dtype) && bitsOf(port.dtype) <= 16; };
    if (session.lineage.of(launch).chief != op || std::ranges::none_of(running.inputs, isNarrowInteger)) return kernel;
    const std::vector<NodeId>& group = session.lineage.of(launch).standsFor;
    for (std::size_t index = 0; index < std::min(kernel.inputs.size(), written[op].inputs.size()); ++index) {
        const NodeId giver = written[op].inputs[index].node;
        if (std::ranges::count(group, giver) == 0 || written[giver].inputs.empty()) continue;
        const DType stored = written.typeOf(written[giver].inputs[0]).dtype;
        if (!isFloat(kernel.inputs[index].dtype) || !isInteger(stored)) continue;
        // An optimiser may have made the activations unsigned.
        kernel.inputs[index].dtype =
            index == 0 && isNarrowInteger(running.inputs[0]) ? running.inputs[0].dtype : stored;
    }
    if (!kernel.outputs.empty() && !running.outputs.empty() && isNarrowInteger(running.outputs[0]))
        kernel.outputs[0].dtype = running.outputs[0].dtype;
    return kernel;
}

Trace traceOfRunning(const Analysis& analysis, NodeId op) {
    const Session& session = *analysis.session;
    const Trace& predicted = analysis.trace(op);
    const NodeId launch = chiefLaunchOf(session, op);
    const Session::Launch& place = session[launch];
    const bool isKept = fateWord(session, analysis.graph, op) == "kept";
    const std::optional<DType> half = lostHalfOf(analysis.graph, op, session, launch);
    const bool isRaised = half && hasDType(session.graph, launch, DType::Float32);
    const bool isUnknown = half && !isRaised && hasDType(session.graph, launch, DType::Unknown);
    const Status status = isRaised ? Status::Raised : isUnknown ? Status::Unknown : Status::Exact;
    const bool fellBack = place.backend != session.firstBackend;

    const Kernel* kernel = predicted.selectedKernel();
    const bool isBorneOut = kernel && kernel->backend == place.backend && predicted.verdict.status == status &&
                            predicted.verdict.fellBack == fellBack && Execution(analysis).rewriteOf(op) == nullptr;
    const bool needsReason = status != Status::Exact || fellBack;
    Trace trace{.query = predicted.query};
    if (isBorneOut && (isKept || needsReason)) {
        trace = predicted;
        trace.assumptions.clear();
    } else {
        const Kernel own =
            withIntegerPorts(kernelOf(predicted, place.backend, half), analysis.graph, op, session, launch);
        trace.verdict = {status, trace.add({own}).front(), fellBack, fateReason(session, analysis.graph, op)};
        const std::string why = place.whyThere.empty() ? "The session does not say why" : place.whyThere;
        if (fellBack)
            trace.verdict.why = {
                &kLeft, {}, {{"first", session.firstBackend}, {"backend", place.backend}, {"why", why}}};
        if (isRaised) trace.verdict.why = {&kRaised, {}, {{"dtype", *half}}};
        if (isUnknown) trace.verdict.why = {&kDTypeUnknown};
    }
    // What is wrong with an op by itself need not be wrong with a fusion.
    trace.warnings = session.lineage.of(launch).standsFor.size() == 1 ? predicted.warnings : std::vector<Reason>();
    if (needsReason && !isKept) trace.notes.insert(trace.notes.begin(), fateReason(session, analysis.graph, op));
    if (place.backendIsAssumed) trace.assumptions.push_back({&kPlaceAssumed});
    return trace;
}

}  // namespace

std::string opsText(const Graph& graph, std::span<const NodeId> ops) {
    std::vector<std::pair<Symbol, std::size_t>> counts;
    for (const NodeId id : ops) {
        const auto known = std::ranges::find(counts, graph[id].op, &std::pair<Symbol, std::size_t>::first);
        ++(known == counts.end() ? counts.emplace_back(graph[id].op, 0) : *known).second;
    }
    std::ranges::stable_sort(counts, std::greater(), &std::pair<Symbol, std::size_t>::second);
    std::vector<std::string> parts;
    for (const auto& [op, count] : counts) parts.push_back(count == 1 ? op.str() : fmt::format("{} {}", count, op));
    return listed(parts);
}

NodeId chiefLaunchOf(const Session& session, NodeId op) {
    const std::vector<NodeId>& launches = session.lineage.fateOf(op).launches;
    // The others of a group mostly reshape what it reads or gives.
    return *std::ranges::max_element(launches, {}, [&session](NodeId id) { return session.graph[id].inputs.size(); });
}

std::string_view fateWord(const Session& session, const Graph& written, NodeId op) {
    const Fate& fate = session.lineage.fateOf(op);
    switch (fate.kind) {
        case Fate::Kind::Folded: return "folded";
        case Fate::Kind::Merged: return "merged";
        case Fate::Kind::Removed: return "removed";
        case Fate::Kind::Runs: break;
    }
    const auto isShared = [&session](NodeId launch) { return session.lineage.of(launch).standsFor.size() > 1; };
    if (std::ranges::any_of(fate.launches, isShared)) return "fused";
    const Node& launch = session.graph[fate.launches.front()];
    const bool isSame = launch.op == written[op].op && launch.domain == written[op].domain;
    return fate.launches.size() == 1 && isSame ? "kept" : "replaced";
}

Reason fateReason(const Session& session, const Graph& written, NodeId op) {
    const Fate& fate = session.lineage.fateOf(op);
    if (fate.kind == Fate::Kind::Folded) return {&kFolded};
    if (fate.kind == Fate::Kind::Merged) return {&kMerged, {}, {{"twin", written[fate.twin].name}}};
    if (fate.kind == Fate::Kind::Removed) return {fate.inConversion ? &kInConversion : &kRemoved};
    const Arg backend{"backend", session[chiefLaunchOf(session, op)].backend};
    if (fateWord(session, written, op) == "kept") return {&kKept, {}, {backend}};
    const Arg launches{"launches", launchesText(session, fate.launches)};
    std::vector<NodeId> others = groupOf(session, op);
    std::erase(others, op);
    if (others.empty()) return {&kReplaced, {}, {launches, backend}};
    return {&kFused, {}, {{"others", opsText(written, others)}, launches, backend}};
}

std::optional<Reason> optimisersNote(const std::vector<std::string>& optimisers) {
    if (optimisers.empty()) return std::nullopt;
    return Reason{&kByOptimisers, {}, {{"optimisers", fmt::format("{}", fmt::join(optimisers, ", then "))}}};
}

Trace traceFor(const Analysis& predicted, NodeId op, std::span<const Session::Remark* const> remarks) {
    const Session& session = *predicted.session;
    Trace trace{.query = predicted.trace(op).query};
    if (session.lineage.fateOf(op).kind == Fate::Kind::Runs) {
        trace = traceOfRunning(predicted, op);
    } else {
        trace.verdict = {.status = Status::Exact, .why = fateReason(session, predicted.graph, op)};
    }
    const std::string_view fate = fateWord(session, predicted.graph, op);
    trace.facts.set("fate", fate);
    if (const std::vector<std::string>& optimisers = session.optimisersOfOp[indexOf(op)]; !optimisers.empty()) {
        trace.facts.set("optimisers", Json::arrayOf(optimisers));
        const bool toldInNote = !trace.notes.empty() && trace.notes.front().rule->upstream == kItself;
        if (fate != "kept") trace.notes.insert(trace.notes.begin() + toldInNote, *optimisersNote(optimisers));
    }
    for (const Session::Remark* remark : remarks) {
        if (remark->status) {
            trace.verdict.status = *remark->status;
            trace.verdict.why = remark->why;
        } else {
            trace.warnings.push_back(remark->why);
        }
        std::ranges::copy(remark->cures, std::back_inserter(trace.notes));
    }
    return trace;
}

Kernel kernelAt(const Session& session, NodeId launch) {
    const auto portOf = [&session](Value value) {
        Port port{session.graph.typeOf(value).dtype};
        if (value.present() && value.output < session.lineage.of(value.node).formats.size())
            port.format = session.lineage.of(value.node).formats[value.output];
        return port;
    };
    Kernel kernel{session[launch].backend};
    std::ranges::transform(session.graph[launch].inputs, std::back_inserter(kernel.inputs), portOf);
    for (Value value{launch, 0}; value.output < session.graph[launch].outputs.size(); ++value.output)
        kernel.outputs.push_back(portOf(value));
    return kernel;
}

Reason failureReason(const Session::Failure& failure) {
    return failure.ofOptimiser.value_or(Reason{&kFails, {}, {{"message", failure.message}}});
}

bool markFailure(Analysis& analysis, Progress& progress) {
    const Session::Failure& failure = *analysis.session->failure;
    if (failure.ofOptimiser) return false;
    const std::vector<logs::LogEntry> entries = logs::entriesIn(Input::fromBytes("", failure.message), progress);
    if (entries.empty() || !entries.front().fails() || !entries.front().namesNode()) return false;
    const logs::LogEntry& entry = entries.front();
    const Prediction prediction{analysis.graph, [&analysis](NodeId op) { return analysis.trace(op).verdict.status; }};
    const std::vector<NodeId> nodes = logs::NodeFinder(prediction, logs::namingOf(entry)).find(entry);
    const auto isPredicted = [&](NodeId op) { return prediction.statusOf(op) == Status::Unmatched; };
    if (nodes.size() != 1) return std::ranges::any_of(nodes, isPredicted);

    Trace trace = analysis.trace(nodes.front());
    Reason said{&kFailsHere, {}, {{"message", failure.message}}};
    if (isPredicted(nodes.front())) {
        trace.notes.push_back(std::move(said));
    } else {
        trace = {.query = trace.query, .verdict = {.status = Status::Unmatched, .why = std::move(said)}};
    }
    analysis.decisions[indexOf(nodes.front())].trace = std::make_shared<const Trace>(std::move(trace));
    return true;
}

}  // namespace kernelscope::sessions
