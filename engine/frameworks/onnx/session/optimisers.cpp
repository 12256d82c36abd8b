#include "engine/frameworks/onnx/session/optimisers.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/session/optimised_graph.h"

namespace kernelscope::onnxruntime {
namespace {

constexpr Rule kOptimiserFails{
    "onnxruntime.optimiser-fails",
    "the model is valid, and loads {cure}. But as asked, ONNX Runtime fails while it optimises: \"{message}\"",
    "graph_transformer_mgr.cc: ApplyTransformers", Rule::Role::Plain, "An optimiser fails on the model"};

constexpr std::string_view kBundleSuffix = "RuleBasedTransformer";

/// The word after `start` in each line that begins so and holds `part`.
std::vector<std::string> namesInLog(const Answer& answer, std::string_view start, std::string_view part) {
    std::vector<std::string> names;
    for (const auto& [place, message] : answer.log) {
        if (!message.starts_with(start) || message.find(part) == std::string::npos) continue;
        std::string name = message.substr(start.size(), message.find(' ', start.size()) - start.size());
        if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
    }
    return names;
}

/// All that an optimiser can change about a written op, or about a conversion, as text to compare.
struct Stage {
    std::vector<std::string> ofOps;  ///< by written id
    std::map<std::string, NodeId> ofConversions;
};

std::string conversionKey(const Session& session, NodeId id) {
    const Value held = session.lineage.of(id).holds.front();
    return fmt::format("{} {} {} {} {}", session.graph[id].op, indexOf(held.node), held.output,
                       session.graph.typeOf({id}).dtype, session.lineage.of(id).formats.front());
}

Stage stageOf(const Session& session, const Graph& written) {
    Stage stage{std::vector<std::string>(written.idLimit())};
    for (const NodeId op : written.ops()) {
        // Which of two twins is left is of no account, nor what else a fusion takes in later.
        for (const NodeId id : session.lineage.fateOf(op).launches) {
            const Node& node = session.graph[id];
            const Descent& descent = session.lineage.of(id);
            stage.ofOps[indexOf(op)] += fmt::format("{} {} {} {};", node.op, node.domain, descent.standsFor.size(),
                                                    fmt::join(descent.formats, ""));
        }
    }
    for (const NodeId id : session.graph.ops()) {
        if (session.lineage.of(id).inserted) stage.ofConversions.emplace(conversionKey(session, id), id);
    }
    return stage;
}

Stage stageAsWritten(const Graph& written) {
    Stage stage{std::vector<std::string>(written.idLimit())};
    for (const NodeId op : written.ops()) {
        const std::vector formats(written[op].outputs.size(), kDefaultFormat);
        stage.ofOps[indexOf(op)] =
            fmt::format("{} {} 1 {};", written[op].op, written[op].domain, fmt::join(formats, ""));
    }
    return stage;
}

void blame(Session& session, const Stage& before, const Stage& after, const std::string& optimiser) {
    for (std::size_t index = 0; index < after.ofOps.size(); ++index) {
        if (before.ofOps[index] != after.ofOps[index]) session.optimisersOfOp[index].push_back(optimiser);
    }
    for (const NodeId id : session.graph.ops()) {
        if (!session.lineage.of(id).inserted) continue;
        const std::string key = conversionKey(session, id);
        if (after.ofConversions.contains(key) && !before.ofConversions.contains(key) &&
            optimisersInName(session.graph[id]).empty())
            session.launches[indexOf(id)].optimisers = {optimiser};
    }
}

/// The log names only the bundle that a rule is in. These are the rules that may do away with each op.
std::vector<std::string> rulesThatMayHaveActed(const Graph& written, const Stage& before, const Stage& after) {
    constexpr auto kRules = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"Add", "ConvAddFusion"},
        {"Add", "NoopElimination"},
        {"BatchNormalization", "ConvBNFusion"},
        {"Cast", "CastElimination"},
        {"Clip", "ClipQuantRewrite"},
        {"Div", "DivMulFusion"},
        {"Div", "NoopElimination"},
        {"Dropout", "EliminateDropout"},
        {"Expand", "ExpandElimination"},
        {"Identity", "EliminateIdentity"},
        {"Mul", "ConvMulFusion"},
        {"Mul", "NoopElimination"},
        {"Not", "NotWhereFusion"},
        {"Pad", "Pad_Fusion"},
        {"Relu", "FuseReluClip"},
        {"Relu", "ReluQuantRewrite"},
        {"Slice", "EliminateSlice"},
        {"Sub", "NoopElimination"},
        {"Sum", "GemmSumFusion"},
        {"Transpose", "GemmTransposeFusion"},
        {"Unsqueeze", "UnsqueezeElimination"},
    });
    std::set<std::string> rules;
    for (const NodeId id : written.ops()) {
        if (before.ofOps[indexOf(id)] == after.ofOps[indexOf(id)]) continue;
        for (const auto& [op, rule] : kRules) {
            if (written[id].op == op) rules.emplace(rule);
        }
    }
    return {rules.begin(), rules.end()};
}

/// Puts the rule's name in place of its bundle's, for the ops that come out otherwise without it.
void blameRule(Session& session, const Stage& with, const Stage& without, const std::string& rule) {
    for (std::size_t index = 0; index < with.ofOps.size(); ++index) {
        std::vector<std::string>& names = session.optimisersOfOp[index];
        if (with.ofOps[index] == without.ofOps[index] || names.empty()) continue;
        if (names.back().ends_with(kBundleSuffix)) names.pop_back();
        names.push_back(rule);
    }
}

bool loads(Probe& probe, const Question& question) { return probe.ask(question).error.empty(); }

}  // namespace

std::vector<std::string> optimisersThatChanged(const Answer& answer) {
    return namesInLog(answer, "GraphTransformer ", " modified: 1");
}

void nameOptimisersByTrial(Session& session, const NamedGraph& written, Probe& probe, const Answer& whole,
                           Progress& progress) {
    // Even those that changed nothing are disabled, or they would take on the work of the others.
    Question trial;
    trial.disabledOptimisers = namesInLog(whole, "GraphTransformer ", " modified: ");
    std::vector<std::string> waiting = optimisersThatChanged(whole);
    const auto stageNow = [&]() -> std::optional<Stage> {
        const Answer answer = probe.ask(trial);
        // Some cannot be disabled.
        for (const std::string& name : optimisersThatChanged(answer)) {
            if (std::ranges::count(trial.disabledOptimisers, name) > 0) std::erase(waiting, name);
        }
        if (!answer.error.empty()) return std::nullopt;
        return stageOf(joinOptimised(written, readSavedGraph(probe.savedFile(), progress), progress), written.graph);
    };
    if (waiting.empty()) return;
    const std::size_t count = waiting.size();
    progress.step("Finding what each optimiser did", 0, count);
    Stage before = stageNow().value_or(stageAsWritten(written.graph));
    std::vector<std::string> suspects;
    while (!waiting.empty()) {
        progress.step("Finding what each optimiser did", count - waiting.size(), count);
        suspects.push_back(waiting.front());
        waiting.erase(waiting.begin());
        std::erase(trial.disabledOptimisers, suspects.back());
        std::optional<Stage> after = waiting.empty() ? stageOf(session, written.graph) : stageNow();
        // A graph that does not load yet cannot be saved.
        if (!after) continue;
        const std::string suspect = listed(std::exchange(suspects, {}), "or");
        blame(session, before, *after, suspect);
        const bool isBundle = suspect.ends_with(kBundleSuffix);
        for (const std::string& rule :
             isBundle ? rulesThatMayHaveActed(written.graph, before, *after) : std::vector<std::string>()) {
            trial.disabledOptimisers.push_back(rule);
            blameRule(session, *after, stageNow().value_or(before), rule);
            trial.disabledOptimisers.pop_back();
        }
        before = std::move(*after);
    }
}

void nameOptimisersByName(Session& session, const NamedGraph& written) {
    for (const NodeId id : session.graph.ops()) {
        const Descent& descent = session.lineage.of(id);
        std::vector<std::string> names = optimisersInName(session.graph[id]);
        if (descent.inserted && !names.empty()) session.launches[indexOf(id)].optimisers = names;
        for (const NodeId op : descent.standsFor) {
            // The model may have been optimised before, or have a scope that is called so.
            std::erase_if(names, [&](const std::string& name) {
                const Node& own = written.graph[op];
                return own.name.find(name) != std::string::npos || std::ranges::count(optimisersInName(own), name) > 0;
            });
        }
        for (const NodeId op : descent.standsFor) {
            if (session.optimisersOfOp[indexOf(op)].empty()) session.optimisersOfOp[indexOf(op)] = names;
        }
    }
}

void blameOptimiser(Session::Failure& failure, Probe& probe, const SessionRequest& request, const Answer& failed) {
    if (request.level == "disabled" || !loads(probe, {.level = "disabled", .saves = false})) return;
    const auto accept = [&](SessionRequest cure, std::string words) {
        failure.ofOptimiser = {&kOptimiserFails, {}, {{"cure", std::move(words)}, {"message", failure.message}}};
        failure.cure = std::move(cure);
    };

    // An exception names the class of the rule that threw it. The log names only the bundle of rules.
    std::vector<std::string> suspects;
    if (const std::size_t end = failed.error.find("::Apply"); end != std::string::npos && end > 0) {
        const std::size_t start = failed.error.find_last_of(": ", end - 1) + 1;
        suspects.push_back(failed.error.substr(start, end - start));
    }
    const std::vector<std::string> started = namesInLog(failed, "Applying graph transformer ", "");
    if (!started.empty()) suspects.push_back(started.back());
    const std::vector<std::string> changed = optimisersThatChanged(failed);
    suspects.insert(suspects.end(), changed.rbegin(), changed.rend());
    for (const std::string& suspect : suspects) {
        if (!loads(probe, {.disabledOptimisers = {suspect}, .saves = false})) continue;
        SessionRequest cure = request;
        const std::string_view others = request.options[kDisabledOptimisersKey].text();
        cure.options.set(kDisabledOptimisersKey, fmt::format("{}{}{}", others, others.empty() ? "" : ";", suspect));
        return accept(std::move(cure), fmt::format("if the optimiser {} is disabled", suspect));
    }
    for (auto level = std::ranges::find(kOptimisationLevels, request.level); level-- != kOptimisationLevels.begin();) {
        SessionRequest cure = request;
        cure.level = *level;
        if (loads(probe, {.level = cure.level, .saves = false}))
            return accept(cure, fmt::format("at the level {}", cure.level));
    }
}

}  // namespace kernelscope::onnxruntime
