#include "engine/reports/verdict.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/framework.h"
#include "engine/records/log_reader.h"
#include "engine/records/profile_reader.h"
#include "engine/session/runtime.h"
#include "engine/session/session.h"

namespace kernelscope {
namespace {

bool hasOption(const Policy& policy, std::string_view key) {
    return std::ranges::count(policy.info().options, key, &PolicyOption::key) > 0;
}

/// Of a policy that serves several.
std::string devicesOf(const Analysis& analysis) {
    std::vector<std::string> devices;
    for (const std::string_view key : {"providers", "place"}) {
        const Json& value = analysis.options[key];
        for (const Json& device : value.isArray() ? value.items() : Json::Array{value}) {
            std::string name(device.text().substr(0, device.text().find("ExecutionProvider")));
            std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
            if (!name.empty()) devices.push_back(std::move(name));
        }
    }
    if (const Json* chip = analysis.options.find("soc"); chip && hasOption(*analysis.policy, "soc"))
        devices.emplace_back(chip->text());
    return listed(devices);
}

std::string phraseOf(const Finding& finding) {
    return finding.nodes.size() > 1 && finding.kind != ProblemKind::Conversions
               ? fmt::format("{} ({})", finding.title, counted(finding.nodes.size(), "node"))
               : finding.title;
}

std::size_t countNeedingAction(const std::vector<Finding>& findings) {
    return std::ranges::count(findings, false, &Finding::harmless);
}

/// The worst finding, and how many others need action.
std::string troubleOf(const std::vector<Finding>& findings) {
    const std::size_t others = countNeedingAction(findings) - 1;
    const std::string worst = phraseOf(findings.front());
    return others == 0 ? worst : fmt::format("{}, and {}", worst, counted(others, "other finding"));
}

/// A log or a profile alone names only some nodes of a graph.
bool isExcerpt(const Document& document) {
    return document.format == kFailureLogReader.name || document.format == kProfileReader.name;
}

std::string sentenceOf(const Analysis& analysis, const std::vector<Finding>& findings) {
    const Summary& summary = analysis.summary;
    const std::string target = targetTextOf(analysis);
    const Harm harm = findings.empty() ? Harm::None : findings.front().harm;
    const bool isRecorded = !findings.empty() && findings.front().evidence == Basis::Recorded;
    // A message does not say on which chip it arose.
    const bool isAboutOurDefault = isExcerpt(*analysis.document) && hasOption(*analysis.policy, "soc");
    const std::string reasons =
        fmt::format(" It is explained by the rules of {}.", isAboutOurDefault ? analysis.policy->info().title : target);
    if (harm == Harm::DoesNotRun) {
        if (analysis.session && analysis.session->failure)
            return fmt::format("It does not load in {}: {}.", target, troubleOf(findings));
        if (isRecorded && !analysis.session)
            return fmt::format("It failed, as the record shows: {}.{}", troubleOf(findings), reasons);
        return fmt::format("It will {}not run in {}: {}.",
                           findings.front().evidence == Basis::Assumed ? "probably " : "", target, troubleOf(findings));
    }
    if (summary.failedInLog) return "It failed, as the log shows, and not at any one node.";
    if (analysis.graph.ops().empty() && isExcerpt(*analysis.document))
        return "The log shows no failure. The note says what it means.";
    if (analysis.graph.ops().empty()) return "There is no op here, so nothing can be said of whether it runs.";
    if (isExcerpt(*analysis.document)) {
        return harm == Harm::None
                   ? "The record shows no trouble, but it is not the whole graph."
                   : fmt::format("The record shows no failure, but this: {}.{}", troubleOf(findings), reasons);
    }
    const bool isAllRecorded = summary.recorded == summary.ops();
    const bool isUnknown = summary.unknown + summary.count(Status::Unmapped) > 0;
    if (isUnknown && !analysis.session && !isAllRecorded && harm != Harm::None)
        return fmt::format("Whether it runs in {} is unknown: {}.", target, troubleOf(findings));
    const std::string start = analysis.session ? "It loads in " + target
                              : isAllRecorded  ? "Every op got a kernel, as the record shows"
                                               : "It should run in " + target;
    const std::size_t count = countNeedingAction(findings);
    const std::string rest =
        harm == Harm::None ? fmt::format(", and {}nothing needs a change.", lacksRuntime(analysis) ? "as written " : "")
        : count == 1       ? fmt::format(", with one finding: {}.", phraseOf(findings.front()))
                           : fmt::format(", with {} findings. The worst: {}.", count, phraseOf(findings.front()));
    return start + rest + (isAllRecorded && !analysis.session ? reasons : "");
}

}  // namespace

bool lacksRuntime(const Analysis& analysis) {
    return !analysis.session && !isExcerpt(*analysis.document) && runtimeFor(*analysis.document);
}

std::string targetTextOf(const Analysis& analysis) {
    if (analysis.session) return analysis.session->origin;
    const PolicyInfo& policy = analysis.policy->info();
    const RegistryInfo& registry = analysis.registry->info;
    std::string text(policy.title);
    // Such a policy serves many releases, and the registry tells which.
    const bool namesRelease = text.find_first_of("0123456789") != std::string::npos;
    if (!namesRelease && !registry.version.empty()) text += ' ' + registry.version;
    if (const Framework* framework = frameworkOf(*analysis.policy); framework && framework->settingText) {
        // Of a message's setting, only what it tells is known.
        text += framework->settingText(isExcerpt(*analysis.document) ? analysis.document->target.options
                                                                     : analysis.options);
    } else if (const std::string devices = devicesOf(analysis); !devices.empty()) {
        text += " on " + devices;
    }
    for (const std::string_view key : {"precision_mode_v2", "precision_mode"}) {
        if (!hasOption(*analysis.policy, key) || analysis.options[key].isNull()) continue;
        text += fmt::format(" under {}", analysis.options[key].text());
        break;
    }
    if (namesRelease ? registry.name != policy.defaultRegistry : registry.version.empty())
        text += fmt::format(" with the kernels of {}", registry.name);
    return text;
}

std::string verdictOf(const Analysis& analysis, const std::vector<Finding>& findings) {
    std::string text = sentenceOf(analysis, findings);
    const Summary& summary = analysis.summary;
    if (analysis.session || summary.ops() == 0 || isExcerpt(*analysis.document)) return text;
    const Framework* framework = frameworkOf(*analysis.policy);
    if (framework && !framework->leftOut.empty() && summary.recorded < summary.ops())
        text += fmt::format(" {}", framework->leftOut);
    if (framework && framework->uncheckedIn && !framework->uncheckedIn(analysis.options).empty())
        return fmt::format("{} {}", text, framework->uncheckedIn(analysis.options));
    if (const Json* caveat = analysis.registry->details.find("assumed"); caveat && summary.assumed > 0)
        return fmt::format("{} {}", text, caveat->text());
    if (summary.fails()) return text;
    if (summary.assumed > 0 && summary.recorded < summary.ops())
        return text + fmt::format(" For {}, only the device can confirm the kernel.", counted(summary.assumed, "op"));
    return lacksRuntime(analysis) ? text + " What the optimiser changes is unknown without a runtime." : text;
}

std::string costTextOf(const Finding& finding) {
    std::string text = finding.nodes.empty() ? "the whole model" : counted(finding.nodes.size(), "node");
    const bool movesBytes = finding.conversions > 0 || finding.kind == ProblemKind::Conversions;
    if (finding.conversions > 0 && finding.kind != ProblemKind::Conversions)
        text += ", " + counted(finding.conversions, "conversion");
    if (finding.microseconds) {
        text += fmt::format(", {:.0f} µs measured", *finding.microseconds);
    } else if (movesBytes && finding.bytes > 0) {
        text += fmt::format(", {} {} moved", finding.someUnsized ? "at least" : "about", bytesText(finding.bytes));
    }
    return fmt::format("{}; {}", text, nameOf(finding.evidence));
}

}  // namespace kernelscope
