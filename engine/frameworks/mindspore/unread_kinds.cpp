#include "engine/frameworks/mindspore/unread_kinds.h"

#include <array>

namespace kernelscope {
namespace {

constexpr auto kKinds = std::to_array<UnreadKind>({

    {[](const FileEnds& f) { return f.at(4, "MSL"); }, "a MindSpore Lite model (.ms)",
     "Open the ONNX or MindIR model that it was converted from."},
    {[](const FileEnds& f) {
         return f.at(0, "\x0A") && f.isBinary() &&
                (f.has("\x12\x07"
                       "Float32\x1A") ||
                 f.has("\x12\x07"
                       "Float16\x1A"));
     },
     "a MindSpore checkpoint, which holds weights but no graph",
     "Run the network with save_graphs=True and open a dump, or export it with mindspore.export(..., "
     "file_format=\"ONNX\")."},
    {[](const FileEnds& f) { return f.extension == ".ckpt" || f.tail.ends_with("\x57\xFB\x80\x8B\x24\x75\x47\xDB"); },
     "a checkpoint, which holds weights but no graph",
     "Load it in its framework and export the model as ONNX, or open a MindSpore dump made with save_graphs=True.",
     Evidence::Name},
});

}  // namespace

std::span<const UnreadKind> mindSporeUnreadKinds() { return kKinds; }

}  // namespace kernelscope
