#include "engine/analysis/checking.h"

#include <algorithm>

#include "engine/analysis/recorded.h"
#include "engine/base/text.h"
#include "engine/run/input_samples.h"
#include "engine/run/plain_run.h"
#include "engine/run/run_report.h"
#include "engine/session/runtime.h"
#include "engine/writers/model_writer.h"

namespace kernelscope {
namespace {

CheckMark checkLoads(const Analysis& original, const Analysis& changed) {
    const Session* session = changed.session.get();
    if (changed.whyNoSession) {
        const std::string& cause = changed.whyNoSession->cause;
        const std::string brief = cause.substr(0, cause.rfind(". "));
        // It answered for the original, so the change is what made it crash or hang.
        return original.session ? CheckMark::passedIf(false, brief) : CheckMark{.text = brief};
    }
    if (!session || !session->canBeAskedAgain)
        return {.text = runtimeFor(*changed.document) ? "no runtime is chosen" : "this framework cannot be asked"};
    return CheckMark::passedIf(!session->failure, session->failure ? session->failure->message : session->origin);
}

bool runsInRuntime(const Analysis& analysis) {
    return analysis.session && analysis.session->canBeAskedAgain && !analysis.session->failure;
}

std::vector<Tensor> outputsOf(const Analysis& analysis, const RunRequest& request, Progress& progress) {
    if (runsInRuntime(analysis)) return runtimeFor(*analysis.document)->outputsOf(analysis, request, progress);
    return runPlainly(analysis, request, progress);
}

CheckMark checkNumbers(const Analysis& original, const Analysis& changed, double tolerance, Progress& progress) {
    const std::vector<InputSample>& samples = original.document->samples;
    if (samples.empty()) return {.text = "there are no sample inputs"};
    if (original.graph.outputs.size() != changed.graph.outputs.size()) return {.text = "the outputs are other ones"};
    // Like is set beside like, except that a narrow model's own rounding is no part of what it means.
    const bool truthIsRuntimes = runsInRuntime(original) && !(hasHalves(original.graph) && runsPlainly(original));
    double worst = 0;
    for (const InputSample& sample : samples) {
        const RunRequest request = requestFor(sample);
        std::vector<Tensor> truth, outputs;
        try {
            truth = truthIsRuntimes ? outputsOf(original, request, progress)
                                    : runPlainly(original, request, progress, Halves::Widened);
        } catch (const Error& error) {
            return {.text = "the original cannot be run: " + error.diagnostic().cause};
        }
        if (!holdsNumbers(truth)) return {.text = "the original gives no numbers on " + titleOf(sample)};
        try {
            outputs = outputsOf(changed, request, progress);
        } catch (const Error& error) {
            return CheckMark::passedIf(false, "it cannot be run: " + error.diagnostic().cause);
        }
        worst = std::max(worst, errorOf(truth, outputs));
    }
    return CheckMark::passedIf(
        worst <= tolerance,
        fmt::format("a relative error of {} (the tolerance is {}) on {}, {}", errorText(worst), tolerance,
                    counted(samples.size(), "sample"),
                    !runsInRuntime(changed) ? "with our reference kernels"
                    : truthIsRuntimes       ? "in the runtime"
                                            : "in the runtime, against the original on our reference kernels"));
}

}  // namespace

CheckMark checkSelects(const Analysis& original, const Analysis& changed) {
    const RegistryInfo& registry = changed.registry->info;
    const std::string rules =
        fmt::format("the rules of {} with the registry {}", changed.policy->info().name, registry.name);
    if (const std::size_t left = changed.summary.count(Status::Unmatched) + changed.summary.count(Status::Unmapped))
        return CheckMark::passedIf(
            false, fmt::format("by {}, a kernel is still missing for {}", rules, counted(left, "node")));
    const auto isOfOtherRelease = [&original](NodeId op) {
        const Recorded* record = recordInForce(original, op);
        return record && !record->comparable && isFailure(original.statusOf(op));
    };
    if (!changed.session && std::ranges::any_of(original.graph.ops(), isOfOtherRelease))
        return {.text =
                    fmt::format("{} find kernels, but they may not be those of the release that wrote the log", rules)};
    if (changed.summary.unknown > 0)
        return {.text = fmt::format("by {}, the kernel is unknown for {}", rules,
                                    counted(changed.summary.unknown, "node"))};
    return CheckMark::passedIf(true, rules);
}

CheckMarks checkChange(const Analysis& original, const Analysis& changed, double tolerance, Progress& progress) {
    progress.step("Checking the result");
    const ModelWriter* writer = writerFor(*changed.document);
    return {checkSelects(original, changed),
            writer ? writer->validate(*changed.document, progress)
                   : CheckMark{.text = "we have no checker for this framework's graphs"},
            checkLoads(original, changed), checkNumbers(original, changed, tolerance, progress)};
}

std::string_view nameOf(CheckMark::State state) {
    return state == CheckMark::State::Passed ? "yes" : state == CheckMark::State::Failed ? "no" : "not checked";
}

std::string marksLine(const CheckMarks& marks) {
    std::vector<std::string> parts;
    for (const auto& [name, mark] : marks.named()) parts.push_back(fmt::format("{}: {}", name, nameOf(mark->state)));
    return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace kernelscope
