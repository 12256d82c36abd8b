#include "engine/frameworks/onnx/session/insertions.h"
#include "engine/analysis/findings.h"

namespace kernelscope::onnxruntime {
namespace {

constexpr Rule kCast{"onnxruntime.session.cast",
                     "a node without a float16 kernel runs in float32, so its values are converted on the way in and "
                     "out. These Casts are left after optimising, and run every time",
                     "insert_cast_transformer.cc: InsertCastTransformer", Rule::Role::Plain,
                     "{ops} left around raised nodes"};
constexpr Rule kCopy{"onnxruntime.session.copy",
                     "a value is made on one side and read on the other, so it is copied between host and device",
                     "transformer_memcpy.cc: MemcpyTransformer", Rule::Role::Plain, "{ops} between host and device"};
constexpr Rule kBlockedLayout{
    "onnxruntime.session.blocked-layout",
    "convolutions and pools run faster with their channels in blocks (NCHWc), so values are reordered where such nodes "
    "meet others. That is on purpose, and one at each end of the network is usual",
    "nchwc_transformer.cc: NchwcTransformer", Rule::Role::Plain, "{ops} for the blocked layout"};
constexpr Rule kChannelsLastLayout{
    "onnxruntime.session.channels-last",
    "some kernels, such as those of quantised convolutions, want their channels last (NHWC), so values are transposed "
    "where such nodes meet others. One at each end of the network is usual; more mean that other nodes lie between",
    "nhwc_transformer.cc: NhwcTransformer", Rule::Role::Plain, "{ops} to and from channels last"};
constexpr Rule kMovedTranspose{
    "onnxruntime.session.moved-transpose",
    "a Transpose of the model was pushed through its neighbours, in the hope that it cancels "
    "another, and this one takes its place",
    "onnx_transpose_optimization.cc"};

const Rule& ruleFor(ConversionKind kind, Symbol op) {
    switch (kind) {
        case ConversionKind::Cast: return kCast;
        case ConversionKind::Copy: return kCopy;
        case ConversionKind::Helper: return kMovedTranspose;
        case ConversionKind::TransData: break;
    }
    return op == "Transpose" ? kChannelsLastLayout : kBlockedLayout;
}

}  // namespace

void explainInsertions(Session& session) {
    for (const NodeId id : session.graph.ops()) {
        const auto kind = session.lineage.of(id).inserted;
        if (!kind) continue;
        Reason& why = session.launches[indexOf(id)].whyInserted = {&ruleFor(*kind, session.graph[id].op)};
        if (kind == ConversionKind::Cast) why.args.push_back({kFollowsFrom, Symbol(nameOf(ProblemKind::Raised))});
    }
}

}  // namespace kernelscope::onnxruntime
