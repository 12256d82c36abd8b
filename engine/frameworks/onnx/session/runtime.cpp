#include "engine/frameworks/onnx/session/runtime.h"

#include "engine/base/text.h"
#include "engine/frameworks/onnx/policy/providers.h"
#include "engine/frameworks/onnx/probe/libraries.h"
#include "engine/frameworks/onnx/reader/onnx_reader.h"
#include "engine/frameworks/onnx/session/asking.h"
#include "engine/frameworks/onnx/session/missed_fusions.h"
#include "engine/frameworks/onnx/session/open_dimensions.h"
#include "engine/frameworks/onnx/session/quantised.h"
#include "engine/frameworks/onnx/session/real_run.h"
#include "engine/frameworks/onnx/session/saved_pair.h"

namespace kernelscope {
namespace onnxruntime {
namespace {

fixes::Proposal spareTheOptimiser(const SessionRequest& now, const SessionRequest& cure) {
    fixes::Proposal proposal{
        .request = std::make_shared<const SessionRequest>(cure),
        .risk = "The model is unchanged, and may run a little more slowly.",
        .whereRun = "This line works on options = onnxruntime.SessionOptions(), and was run in 1.32."};
    if (cure.level != now.level) {
        proposal.title = "Optimise at the level " + cure.level;
        const std::string_view name = cure.level == "disabled" ? "DISABLE_ALL"
                                      : cure.level == "basic"  ? "ENABLE_BASIC"
                                                               : "ENABLE_EXTENDED";
        proposal.code = {
            fmt::format("options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_{}", name)};
        return proposal;
    }
    const Json& names = cure.options[kDisabledOptimisersKey];
    proposal.title = fmt::format("Disable the optimiser {}", split(names.text(), ';').back());
    proposal.code = {fmt::format("options.add_session_config_entry(\"{}\", {})", kDisabledOptimisersKey, names.dump())};
    return proposal;
}

class OnnxRuntime final : public Runtime {
public:
    std::vector<FoundLibrary> findLibraries() const override { return onnxruntime::findLibraries(); }

    std::string_view howToGet() const override {
        return "python3 -m pip install --no-deps --target ~/.local/share/kernelscope/runtime onnxruntime";
    }

    Session sessionOf(const Document& document, Depth depth, Progress& progress) const override {
        if (document.sessionRequest->saved) return readSavedSession(document, progress);
        if (document.format == kOnnxReader.name && !document.modelFile)
            throw Error({.file = document.path.string(),
                         .cause = "an .ort model is optimised already, so no runtime is asked"});
        Probe probe(document, progress);
        return askLibrary(document, probe, depth, progress);
    }

    void checkSaved(const Document& model, const Document& saved) const override { checkSavedPair(model, saved); }

    std::vector<fixes::Proposal> propose(const Analysis& analysis, const Problem& problem) const override {
        if (const auto& failure = analysis.session->failure) {
            if (!failure->cure || !problem.nodes.empty()) return {};
            return {spareTheOptimiser(*analysis.document->sessionRequest, *failure->cure)};
        }
        if (auto proposal = proposeUnsignedActivations(analysis, problem)) return {std::move(*proposal)};
        if (auto proposal = proposeFusing(analysis, problem)) return {std::move(*proposal)};
        const bool leftByOtherProvider =
            problem.kind == ProblemKind::FellBack && analysis.session->firstBackend != kCuda;
        if (auto proposal = leftByOtherProvider ? pinDimensions(analysis) : std::nullopt) return {std::move(*proposal)};
        return {};
    }

    RunResult run(const Analysis& analysis, const RunRequest& request, Progress& progress) const override {
        return runInRuntime(analysis, request, progress);
    }

    std::vector<Tensor> outputsOf(const Analysis& analysis, const RunRequest& request,
                                  Progress& progress) const override {
        return outputsInRuntime(analysis, request, progress);
    }
};

}  // namespace
}  // namespace onnxruntime

const Runtime& onnxRuntimeItself() {
    static const onnxruntime::OnnxRuntime kRuntime;
    return kRuntime;
}

}  // namespace kernelscope
