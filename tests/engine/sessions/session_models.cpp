#include "tests/engine/sessions/session_models.h"

#include "engine/base/text.h"
#include "engine/selection/execution.h"
#include "tests/engine/small_graphs.h"

namespace kernelscope::testing {

Document sessionModel(const std::string& name) {
    Progress progress;
    return readDocument(Input::open(sessionFile(name)), progress);
}

Document withSavedGraph(const std::string& name) {
    Progress progress;
    return attachOptimised(sessionModel(name), Input::open(sessionFile(name, ".saved.onnx")), progress);
}

Document askingRuntime(Document document, SessionRequest request) {
    if (request.library.empty()) request.library = testRuntime();
    return withSessionRequest(std::move(document), std::move(request));
}

Document askingRuntime(const std::string& name, SessionRequest request) {
    return askingRuntime(sessionModel(name), std::move(request));
}

std::string launchesOf(const Analysis& analysis) {
    const Execution execution(analysis);
    std::vector<std::string> launches;
    for (const LaunchId id : execution.launches()) {
        const Launch launch = execution[id];
        std::vector<std::string> names;
        for (const NodeId op : launch.standsFor)
            names.push_back(analysis.graph[op].name.substr(0, analysis.graph[op].name.rfind("_op")));
        launches.push_back(execution.insertionAt(id).conversion
                               ? fmt::format("+{}", launch.op)
                               : fmt::format("{}({})", launch.op, fmt::join(names, " ")));
    }
    std::ranges::sort(launches);
    return fmt::format("{}", fmt::join(launches, ", "));
}

std::string problemRulesOf(const Analysis& analysis) {
    std::vector<std::string_view> rules;
    for (const Problem& problem : findProblems(analysis)) rules.push_back(problem.reasons.front().rule->id);
    return fmt::format("{}", fmt::join(rules, " "));
}

std::string fateOf(const Analysis& analysis, std::string_view name) {
    return std::string(traceOf(analysis, name).facts["fate"].text());
}

}  // namespace kernelscope::testing
