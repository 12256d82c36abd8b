#include "engine/frameworks/onnx/probe/probe.h"

#include <algorithm>

#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "engine/frameworks/onnx/policy/providers.h"
#include "engine/frameworks/onnx/probe/libraries.h"

namespace kernelscope::onnxruntime {
namespace {

using std::chrono::seconds;

constexpr std::string_view kProgram = "kernelscope-probe";
constexpr std::string_view kProviderSuffix = "ExecutionProvider";

constexpr seconds kLimitOnLoading{15}, kLeastLimit{30};
constexpr std::int64_t kBytesForAnotherSecond = 10'000'000;

/// `GraphOptimizationLevel`.
int codeOfLevel(std::string_view level) {
    return level == "disabled" ? 0 : level == "basic" ? 1 : level == "extended" ? 2 : 99;
}

/// Some plug-ins call their provider by the name that they were registered under.
std::string registeredNameOf(const std::filesystem::path& plugin) {
    const std::string file = plugin.filename().string(), stem = file.substr(0, file.find('.'));
    const Symbol known = providerNamed(stem.substr(stem.rfind('_') + 1));
    return known.empty() ? stem : known.str().append(kProviderSuffix);
}

}  // namespace

Symbol backendOf(std::string_view provider) {
    const Symbol known = providerNamed(provider);
    return known.empty() ? Symbol(provider.substr(0, provider.rfind(kProviderSuffix))) : known;
}

Probe::Probe(const Document& document, Progress& progress)
    : m_document(document),
      m_request(*document.sessionRequest),
      m_progress(progress),
      m_library(libraryAt(m_request.library)),
      m_child({ownProgram(kProgram).string()}) {
    if (!m_child.started())
        throw Error({.cause = fmt::format("{}, which asks the runtime, could not be started", kProgram)});
    Json::Array plugins;
    for (const std::filesystem::path& plugin : m_request.plugins)
        plugins.push_back(Json().set("path", absolute(plugin).string()).set("name", registeredNameOf(plugin)));
    progress.step("Loading the runtime");
    const Json opened = exchange(Json().set("library", m_library.string()).set("plugins", std::move(plugins)),
                                 m_request.timeLimit.value_or(kLimitOnLoading), "it was loaded");
    m_version = opened["version"].text();
    if (opened["too_old"].isTrue()) throw tooOldToProbe(m_library, m_version);
    if (const Json* error = opened.find("error"))
        throw Error(
            {.file = m_library.string(), .cause = "this is no usable ONNX Runtime: " + printable(error->text())});
    chooseProviders(opened);
    m_skeleton = writeSkeleton(document, m_scratch, progress);
}

void Probe::chooseProviders(const Json& opened) {
    Json::Array offered = opened["providers"].items();
    const Json::Array& pluggedIn = opened["plugged_in"].items();
    offered.insert(offered.end(), pluggedIn.begin(), pluggedIn.end());
    m_providers = askedProviders(m_document.target.options);
    // To give a plug-in is to ask for its provider.
    for (const Json& name : pluggedIn) {
        if (std::ranges::count(m_providers, backendOf(name.text())) == 0)
            m_providers.insert(m_providers.begin(), backendOf(name.text()));
    }
    for (const Symbol provider : m_providers) {
        if (provider == kCpu) break;
        const auto own = std::ranges::find(offered, provider, [](const Json& name) { return backendOf(name.text()); });
        if (own == offered.end()) {
            std::vector<std::string> names;
            for (const Json& name : offered) names.push_back(backendOf(name.text()).str());
            throw Error({.file = m_library.string(),
                         .cause = fmt::format("this runtime has no {} provider, only {}", provider, listed(names)),
                         .hint = "Choose a runtime or a plug-in that has it, or give a model saved after optimising."});
        }
        const bool isFirst = m_appended.empty();
        m_appended.push_back(
            Json().set("name", *own).set("options", isFirst ? m_request.providerOptions.members() : Json::Object()));
    }
}

Json Probe::exchange(const Json& request, seconds limit, std::string_view doing) {
    const auto [line, failure] = m_child.ask(request.dump() + '\n', limit, m_progress);
    if (failure == ChildProcess::Failure::TooSlow) {
        throw Error({.file = m_library.string(),
                     .cause = fmt::format("the runtime gave no answer within {} s while {}, and was stopped",
                                          limit.count(), doing),
                     .hint = "If it is only slow, give it longer with --time-limit."});
    }
    if (failure == ChildProcess::Failure::Stopped) {
        throw Error({.file = m_library.string(),
                     .cause = fmt::format("the runtime crashed while {} ({})", doing, m_child.howItEnded())});
    }
    return parseJson(line, m_library.string());
}

Json Probe::optionsFor(const Question& question) const {
    Json options = m_request.options.members();
    options.set("session.model_external_initializers_file_folder_path", m_skeleton.weightsFolder.string());
    // Packing reads every weight, and changes no node.
    if (question.run.isNull()) options.set("session.disable_prepacking", "1");
    std::vector<std::string> disabled = question.disabledOptimisers;
    if (const Json* own = options.find(kDisabledOptimisersKey)) disabled.emplace_back(own->text());
    if (!disabled.empty()) options.set(kDisabledOptimisersKey, fmt::format("{}", fmt::join(disabled, ";")));
    return options;
}

Answer Probe::ask(const Question& question) {
    // A name that the model lacks is a warning of the analysis, and does no harm here.
    Json request = Json()
                       .set("model", (question.model.empty() ? m_skeleton.file : question.model).string())
                       .set("level", codeOfLevel(question.level.value_or(m_request.level)))
                       .set("options", optionsFor(question))
                       .set("dims", m_document.target.options["dims"].members())
                       .set("providers", question.onCpuAlone ? Json::Array() : m_appended)
                       .set("partitions", !question.saves && question.run.isNull())
                       .set("verbose", question.verbose)
                       .set("threads", question.threads);
    if (question.saves) request.set("save", savedFile().string());
    if (question.profiles) request.set("profile", (m_scratch / "profile").string());
    if (!question.run.isNull()) request.set("run", question.run);

    const seconds limit = kLeastLimit + seconds(m_skeleton.weightBytes / kBytesForAnotherSecond);
    const Json reply = exchange(request, m_request.timeLimit.value_or(limit),
                                question.run.isNull() ? "it made a session" : "it ran the model");
    Answer answer{.error = std::string(trimmed(reply["error"].text())),
                  .failedToRun = reply["stage"].text() == "run",
                  .partitions = reply["partitions"],
                  .outputs = reply["outputs"],
                  .profile = reply["profile"].text()};
    if (reply.find("error") && reply["stage"].text() != "session" && !answer.failedToRun) {
        throw Error({.file = m_library.string(),
                     .cause = "the runtime refuses these providers or options: " + printable(answer.error)});
    }
    for (const Json& line : reply["log"].items())
        answer.log.push_back({std::string(line.items().at(1).text()), std::string(line.items().at(2).text())});
    return answer;
}

}  // namespace kernelscope::onnxruntime
