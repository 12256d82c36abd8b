#include "engine/session/consultation.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/catalog.h"

namespace kernelscope {
namespace {

bool hasSameNodes(const Graph& left, const Graph& right) {
    const auto isShared = [&](NodeId id) { return &left[id] == &right[id]; };
    return left.ops() == right.ops() && left.sources() == right.sources() && left.outputs == right.outputs &&
           std::ranges::all_of(left.ops(), isShared) && std::ranges::all_of(left.sources(), isShared);
}

bool asksTheSame(const Document& now, const Document& before) {
    return now.sessionRequest == before.sessionRequest && now.target == before.target &&
           now.kernels == before.kernels && hasSameNodes(now.graph, before.graph);
}

/// A what-if that only our own rules can answer.
std::optional<std::string> whatCannotBeAsked(const Document& document) {
    const auto isPinned = [&document](NodeId op) { return document.graph[op].pin.has_value(); };
    if (!document.kernels.empty()) return "the graph lists kernels of its own";
    if (std::ranges::any_of(document.graph.ops(), isPinned)) return "a kernel is pinned";
    if (!document.target.options["disabled_backends"].items().empty()) return "a backend is turned off";
    return std::nullopt;
}

std::string_view releaseOf(std::string_view registry) { return registry.substr(registry.rfind('-') + 1); }

Session ask(const Analysis& analysis, Depth depth, Progress& progress) {
    const Document& document = *analysis.document;
    const Runtime* runtime = runtimeFor(document);
    if (!runtime)
        throw Error(
            {.cause = fmt::format("no runtime can be asked under the policy {}", analysis.policy->info().name)});
    if (const auto obstacle = whatCannotBeAsked(document))
        throw Error({.cause = fmt::format("{}, which the real framework cannot be asked about", *obstacle)});
    Session session = runtime->sessionOf(document, depth, progress);
    const std::string& named = document.target.registry;
    if (!named.empty() && registryFileOf(document).empty() && !session.registry.empty() &&
        releaseOf(named) != releaseOf(session.registry)) {
        throw Error({.cause = fmt::format("the target is release {}, but the runtime is {}", releaseOf(named),
                                          releaseOf(session.registry))});
    }
    return session;
}

}  // namespace

void consultRuntime(Analysis& analysis, Depth depth, const Analysis* previous, Progress& progress) {
    const Document& document = *analysis.document;
    if (!document.sessionRequest) return;
    if (previous && previous->policy == analysis.policy && asksTheSame(document, *previous->document)) {
        analysis.session = previous->session;
        analysis.whyNoSession = previous->whyNoSession;
    } else {
        try {
            analysis.session = std::make_shared<const Session>(ask(analysis, depth, progress));
        } catch (const Error& error) {
            analysis.whyNoSession = error.diagnostic();
            analysis.whyNoSession->cause += ". What follows describes the graph as written";
        }
    }
    if (analysis.whyNoSession) analysis.warnings.push_back(*analysis.whyNoSession);
    if (analysis.session && !analysis.session->registry.empty() && document.target.registry.empty())
        analysis.registry = loadRegistry(analysis.session->registry);
}

std::shared_ptr<const Analysis> withoutSession(const Analysis& analysis, Progress& progress) {
    return analyseWith(std::make_shared<const Document>(withSessionRequest(*analysis.document, {})), *analysis.policy,
                       analysis.registry, progress, &analysis);
}

}  // namespace kernelscope
