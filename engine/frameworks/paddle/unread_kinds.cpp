#include "engine/frameworks/paddle/unread_kinds.h"

#include <array>

namespace kernelscope {
namespace {

constexpr std::string_view kFromPaddle =
    "Open the .json or .pdmodel file that paddle.jit.save writes, or convert the model with paddle2onnx.";

constexpr auto kKinds = std::to_array<UnreadKind>({
    {[](const FileEnds& f) {
         return f.isPickle() && (f.extension.starts_with(".pd") || f.has("StructuredToParameterName"));
     },
     "a Paddle checkpoint (a pickle), which holds weights but no graph", kFromPaddle},
    {[](const FileEnds& f) { return f.extension == ".pdmodel" || f.extension == ".pdiparams"; },
     "a part of a Paddle inference model", kFromPaddle, Evidence::Name},
});

}  // namespace

std::span<const UnreadKind> paddleUnreadKinds() { return kKinds; }

}  // namespace kernelscope
