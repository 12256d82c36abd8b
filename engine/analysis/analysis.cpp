#include "engine/analysis/analysis.h"

#include <algorithm>
#include <numeric>

#include "engine/analysis/backends.h"
#include "engine/analysis/recorded.h"
#include "engine/analysis/recorded_run.h"
#include "engine/base/text.h"
#include "engine/framework.h"
#include "engine/ops/prepare.h"
#include "engine/selection/execution.h"
#include "engine/selection/walk.h"
#include "engine/session/consultation.h"
#include "engine/session/overruling.h"
#include "engine/session/session_times.h"

namespace kernelscope {
namespace {

std::string fileOf(const Document& document) { return document.path.empty() ? document.name : document.path.string(); }

Json checkedOption(const PolicyOption& option, const Json& given) {
    if (given.isNull()) return option.fallback;
    const std::vector<Json> choices = option.fallback.asBool() ? std::vector<Json>{true, false} : option.choices;
    // A list, such as the providers, is the policy's to read.
    if (choices.empty() || option.fallback.isArray()) return given;
    const auto spelling = [](const Json& value) { return value.isString() ? std::string(value.text()) : value.dump(); };
    std::vector<std::string> names;
    for (const Json& choice : choices) {
        names.push_back(spelling(choice));
        if (equalIgnoringCase(names.back(), spelling(given))) return choice;
    }
    const std::string hint = didYouMean(spelling(given), std::vector<std::string_view>(names.begin(), names.end()));
    throw Error({.place = fmt::format("target.{}", option.key),
                 .cause = fmt::format("expected {}, found {}", listed(names, "or"), given.dump()),
                 .hint = hint});
}

Json optionsOf(const Document& document, const PolicyInfo& info, std::vector<Diagnostic>& warnings) {
    Json options = document.target.options;
    std::vector<std::string_view> keys{"opsets", "dims", "disabled_backends"};
    for (const PolicyOption& option : info.options) {
        options.set(option.key, checkedOption(option, options[option.key]));
        keys.push_back(option.key);
    }
    for (const JsonMember& given : document.target.options.members()) {
        if (const auto nearest = nearestWord(given.key, keys);
            nearest && *nearest != given.key && given.key != "note") {
            warnings.push_back({.file = fileOf(document),
                                .place = "target." + given.key,
                                .cause = fmt::format("the key \"{}\" is not known, and is ignored", given.key),
                                .hint = didYouMean(given.key, keys)});
        }
    }
    return options;
}

struct Candidates {
    Registry registry;
    KernelTable table;
};

Candidates withoutBackends(const Registry& registry, KernelTable table, const Json& backends) {
    const auto isOff = [&](const auto& owner) {
        return std::ranges::any_of(
            backends.items(), [&](const Json& name) { return equalIgnoringCase(name.text(), owner.backend.view()); });
    };
    Candidates kept{{}, std::move(table)};
    for (auto& [op, kernels] : kept.table) std::erase_if(kernels, isOff);
    kept.registry.info = registry.info;
    kept.registry.details = registry.details;
    for (const Symbol op : registry.ops()) {
        for (OpEntry entry : registry.entriesOf(op)) {
            std::erase_if(entry.kernels, isOff);
            if (entry.backend.empty() || !isOff(entry)) kept.registry.add(std::move(entry));
        }
    }
    return kept;
}

void warnOfUnknownBackends(Analysis& analysis, const Json& names) {
    const std::vector<std::string_view> known =
        backendsOf(*analysis.policy, *analysis.registry, analysis.document->kernels);
    for (const Json& name : names.items()) {
        std::optional<Diagnostic> doubt = checkBackend(name.text(), known);
        if (!doubt) continue;
        doubt->file = fileOf(*analysis.document);
        doubt->cause += ", so nothing is turned off for it";
        analysis.warnings.push_back(std::move(*doubt));
    }
}

void countConversions(const Execution& execution, Summary& summary) {
    for (const auto& [conversion, graph, owner] : execution.insertions()) {
        switch (conversion->step.kind) {
            case ConversionKind::Cast: ++summary.casts; break;
            case ConversionKind::TransData: ++summary.transData; break;
            case ConversionKind::Copy: ++summary.copies; break;
            case ConversionKind::Helper: continue;
        }
        summary.convertedBytes += conversion->bytes.value_or(0);
        summary.unsizedConversions += !conversion->bytes;
        const NodeKind origin = (*graph)[conversion->value.node].kind;
        summary.conversionsOfWeights += origin != NodeKind::Op && origin != NodeKind::Input;
    }
}

void summarise(Analysis& analysis) {
    Summary& summary = analysis.summary;
    summary.failedInLog = analysis.document->failedInLog;
    if (analysis.session) summary.launches = analysis.session->kernelCount();
    for (const NodeId op : analysis.graph.ops()) summary.add(analysis, op);
    countConversions(Execution(analysis), summary);
}

void select(Analysis& analysis, Progress& progress, const Analysis* previous) {
    const Document& document = *analysis.document;
    const PolicyInfo& info = analysis.policy->info();
    analysis.options = optionsOf(document, info, analysis.warnings);
    if (const Framework* framework = frameworkOf(*analysis.policy); framework && framework->doubtsAboutOptions) {
        for (Diagnostic& doubt : framework->doubtsAboutOptions(document)) {
            doubt.file = fileOf(document);
            analysis.warnings.push_back(std::move(doubt));
        }
    }
    if (analysis.session) {
        for (const JsonMember& option : analysis.session->options.members())
            analysis.options.set(option.key, option.value);
    }

    const auto knows = [&](Symbol op) {
        return document.kernels.contains(op) || !analysis.registry->entriesOf(op).empty();
    };
    Graph graph = prepareGraph(document, {info.dialect, info.name, knows}, progress, analysis.warnings);

    std::optional<Candidates> kept;
    if (const Json& off = analysis.options["disabled_backends"]; !off.items().empty()) {
        kept = withoutBackends(*analysis.registry, document.kernels, off);
        warnOfUnknownBackends(analysis, off);
    }
    const bool sameSetting = previous && previous->policy == analysis.policy &&
                             previous->registry == analysis.registry && previous->options == analysis.options &&
                             previous->document->kernels == document.kernels;
    const auto cache = std::make_shared<TraceCache>();
    Walk walk(std::move(graph), {.policy = *analysis.policy,
                                 .setting = {kept ? kept->registry : *analysis.registry,
                                             kept ? kept->table : document.kernels, analysis.options},
                                 .progress = progress,
                                 .cache = *cache,
                                 .previous = sameSetting ? previous->traces.get() : nullptr});
    analysis.policy->run(walk);
    static_cast<Selection&>(analysis) = std::move(walk).finish();
    analysis.traces = cache;
    withholdGuesses(analysis);
}

}  // namespace

std::size_t Summary::ops() const { return std::accumulate(byStatus.begin(), byStatus.end(), unknown); }

void Summary::add(const Analysis& analysis, NodeId op) {
    const Status status = analysis.statusOf(op);
    ++(status == Status::Unknown ? unknown : byStatus[static_cast<std::size_t>(status)]);
    refused += status == Status::Unmatched && analysis.isRefused(op);
    fellBack += analysis.trace(op).verdict.fellBack;
    assumed += analysis.decision(op).assumed();
    if (!analysis.graph[op].recorded) return;
    ++recorded;
    differsFromRecord += analysis.agreesWithRecord(op) == false;
}

std::string Analysis::provenance() const {
    if (session) return fmt::format("{}, with reasons from the registry {}", session->origin, registry->info.name);
    const RegistryInfo& info = registry->info;
    const std::string release =
        info.version.empty() ? "version not stated" : fmt::format("{} {}", info.framework, info.version);
    return fmt::format("{} ({}), registry {} ({}){}", policy->info().name, policy->info().rules, info.name, release,
                       document->kernels.empty() ? ""
                                                 : fmt::format(", and the file's own kernels for {}",
                                                               counted(document->kernels.size(), "op")));
}

std::shared_ptr<const Analysis> analyseWith(std::shared_ptr<const Document> document, const Policy& policy,
                                            std::shared_ptr<const Registry> registry, Progress& progress,
                                            const Analysis* previous) {
    return analyseAtDepth(std::move(document), policy, std::move(registry), Depth::Full, progress, previous);
}

std::shared_ptr<const Analysis> analyseAtDepth(std::shared_ptr<const Document> document, const Policy& policy,
                                               std::shared_ptr<const Registry> registry, Depth depth,
                                               Progress& progress, const Analysis* previous) {
    const auto analysis = std::make_shared<Analysis>();
    analysis->document = std::move(document);
    analysis->policy = &policy;
    analysis->registry = std::move(registry);
    analysis->warnings = analysis->document->warnings;
    analysis->profile = analysis->document->profile;
    consultRuntime(*analysis, depth, previous, progress);
    try {
        select(*analysis, progress, previous);
    } catch (const Error& error) {
        Diagnostic diagnostic = error.diagnostic();  // a policy never learns the file's name
        if (diagnostic.file.empty()) diagnostic.file = fileOf(*analysis->document);
        throw Error(std::move(diagnostic));
    }
    analysis->readers = Readers(analysis->graph);
    if (analysis->session) {
        overruleBySession(*analysis, progress);
        joinProfileThroughSession(*analysis);
    }
    summarise(*analysis);
    if (analysis->summary.recorded > 0) analysis->recordedRun = recordedRunOf(*analysis);
    return analysis;
}

}  // namespace kernelscope
