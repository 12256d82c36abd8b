#include "engine/frameworks/pytorch/framework.h"

#include "engine/frameworks/pytorch/dialect.h"
#include "engine/frameworks/pytorch/policy/options.h"
#include "engine/frameworks/pytorch/policy/pytorch_policy.h"
#include "engine/frameworks/pytorch/reader/archive.h"
#include "engine/frameworks/pytorch/records/labels.h"
#include "engine/frameworks/pytorch/records/messages.h"
#include "engine/frameworks/pytorch/records/profiler_trace.h"

namespace kernelscope {
namespace {

constexpr std::string_view kExport =
    "Load it into its model in PyTorch, save that with torch.export.save(torch.export.export(model, inputs), "
    "\"model.pt2\"), and open the result. For another runtime, export it with torch.onnx.export.";

constexpr auto kUnreadKinds = std::to_array<UnreadKind>({
    {[](const FileEnds& f) { return f.isZip() && (f.has("constants.pkl") || f.has("/code/__torch__")); },
     "a TorchScript archive, made of pickles, which are never loaded since that can run any code", kExport},
    {[](const FileEnds& f) { return f.isZip() && f.has("data.pkl"); },
     "a PyTorch checkpoint, which holds weights but no graph. It is a pickle, and is never loaded", kExport},
    {[](const FileEnds& f) { return f.isPickle() && (f.has("torch._utils") || f.has("\x8A\x0A\x6C\xFC\x9C\x46")); },
     "a PyTorch checkpoint (a pickle), which holds weights but no graph", kExport},
});

}  // namespace

Framework pyTorchFramework() {
    return {
        .title = "PyTorch",
        .dialect = &pytorch::dialect(),
        .policies = {&pytorch::policy()},
        .backends = {{"CPU"},
                     {"CUDA"},
                     {"MPS"},
                     {"XPU"},
                     {"FLASH"},
                     {"EFFICIENT"},
                     {"CUDNN"},
                     {.name = "MATH", .isFallback = true},
                     {"ONEDNN"},
                     {"NNPACK"},
                     {"DEPTHWISE"},
                     {"NATIVE"}},
        .modelReaders = {pytorch::kExportedProgramReader},
        .profileFormats = {pytorch::profilerTraceFormat()},
        .unreadKinds = kUnreadKinds,
        .messages = pytorch::messages(),
        .logNaming = {.meansOp = pytorch::mayReach, .namesInnerOps = true},
        .settingText = pytorch::settingText,
        .uncheckedIn = pytorch::uncheckedIn,
    };
}

}  // namespace kernelscope
