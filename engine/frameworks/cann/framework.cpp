#include "engine/frameworks/cann/framework.h"

#include "engine/frameworks/cann/dialect.h"
#include "engine/frameworks/cann/dumps/readers.h"
#include "engine/frameworks/cann/formats.h"
#include "engine/frameworks/cann/op_information.h"
#include "engine/frameworks/cann/policy/cann_policy.h"
#include "engine/frameworks/cann/policy/cures.h"
#include "engine/frameworks/cann/policy/options.h"
#include "engine/frameworks/cann/records/messages.h"
#include "engine/frameworks/cann/records/profile.h"

namespace kernelscope {
namespace {

constexpr auto kUnreadKinds = std::to_array<UnreadKind>({
    {[](const FileEnds& f) { return f.at(0, "IMOD"); }, "an Ascend offline model (.om)",
     "Turn it into JSON with atc --mode=1 --om=MODEL.om --json=MODEL.json and open that, or open the .onnx model that "
     "it was made from."},
});

}  // namespace

Framework cannFramework() {
    std::vector<std::string_view> formats;
    for (const std::span<const Symbol> kind : {cann::plainFormats(), cann::heavyFormats()}) {
        for (const Symbol format : kind) formats.push_back(format.view());
    }
    return {
        .title = "CANN",
        .dialect = &cann::dialect(),
        .policies = {&cann::policy()},
        .backends = {{"AICORE"}, {.name = "AICPU", .isFallback = true, .comparesWithTolerance = true}},
        .formats = formats,
        .dumpReaders = {cann::kGraphDumpReader, cann::kFusionResultReader},
        .registryFormats = {{cann::isOpInformation, cann::readOpInformation}},
        .profileFormats = {cann::profileFormat()},
        .unreadKinds = kUnreadKinds,
        .messages = cann::messages(),
        .logNaming = {.errorMark = "ATC run failed"},
        .readInstallation = cann::readInstallation,
        .linesForKeeping = cann::linesForKeeping,
        .doubtsAboutOptions = cann::doubtsAboutOptions,
        .leftOut = "Fusions are left out.",
        .convertsWeightsOnce = true,
    };
}

}  // namespace kernelscope
