#include "engine/frameworks/paddle_3/policy/onednn_checks.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/frameworks/paddle_3/op_table.h"

namespace kernelscope::paddle3 {
namespace {

constexpr std::string_view kReduce = "onednn/reduce_kernel_impl.h: ReduceCheckIfOneDNNSupport";
constexpr std::size_t kMostRank = 5;

constexpr Rule kRank{"paddle-3.rank-above-five", "x has rank {rank}, which is above 5", kReduce};
constexpr Rule kNotInnermost{"paddle-3.not-innermost", "the axes {axes} are not exactly the innermost of rank {rank}",
                             kReduce};
constexpr Rule kUneven{"paddle-3.uneven-windows",
                       "the adaptive output size {size} does not divide the last axes of {shape}",
                       "onednn/pool_kernel.cc: Pool2dCheckIfOneDNNSupport"};
constexpr Rule kCast{"paddle-3.cast-of-other-dtype", "oneDNN casts only between float32 and bfloat16, not to {dtype}",
                     "onednn/cast_kernel.cc: CastCheckIfOneDNNSupport"};
constexpr Rule kPadMode{"paddle-3.pad-mode", "oneDNN pads only with a constant, not by the mode {mode}",
                        "onednn/pad3d_kernel.cc: Pad3dCheckIfOneDNNSupport"};
constexpr Rule kAtRunTime{"paddle-3.known-at-run-time",
                          "{op} decides by {what}, which only the run shows, and is taken to keep oneDNN", ""};

constexpr Rule kDoubleList{
    "paddle-3.double-list",
    "the attribute {attribute} of {op} is a list of doubles, which Paddle 3.3 cannot hand to a oneDNN "
    "kernel: it stops with \"ConvertPirAttribute2RuntimeAttribute not support\". That is a fault of "
    "Paddle, not of the model",
    "onednn_instruction.cc: ConvertPirAttribute2RuntimeAttribute", Rule::Role::Plain, "{op} fails on oneDNN"};
constexpr Rule kNormAxes{
    "paddle-3.norm-not-last-axis",
    "{op} normalises from axis {axis} of {rank}, and its oneDNN kernel throws unless that is the last",
    "onednn/layer_norm_kernel.cc", Rule::Role::Plain, "{op} fails on oneDNN"};
constexpr Rule kTurnOff{"paddle-3.cure.onednn-off", "it runs with oneDNN turned off", "", Rule::Role::Cure};
constexpr Rule kTurnOn{"paddle-3.cure.onednn-on", "oneDNN has a {dtype} kernel", "", Rule::Role::Cure};

using Ints = std::vector<std::int64_t>;

LateCheck assuming(const Query& query, std::string what) {
    return {.assumption = Reason{&kAtRunTime, std::nullopt, {{"op", query.op}, {"what", std::move(what)}}}};
}

LateCheck checkReduction(const Query& query, DType dtype) {
    const Shape& shape = query.inputs[0].type.shape;
    const auto rank = std::ssize(shape.dims);
    if (!shape.ranked) return assuming(query, "the rank of x");
    if (shape.rank() > kMostRank) return {Reason{&kRank, inputPort(0), {{"rank", rank}}}};
    if (query.op.view().ends_with("_grad") || dtype == DType::BFloat16) return {};
    const Json& stated = query.attributes["axis"];
    if (stated.isNull() && query.inputs.size() > 1 && query.inputs[1].present) return assuming(query, "its axes");
    const Ints axes = stated.asInts().value_or(Ints());
    const auto isInner = [&](std::int64_t axis) { return (axis < 0 ? axis + rank : axis) >= rank - std::ssize(axes); };
    if (rank == 0 || std::ranges::all_of(axes, isInner)) return {};
    return {
        Reason{&kNotInnermost, std::nullopt, {{"axes", fmt::format("[{}]", fmt::join(axes, ", "))}, {"rank", rank}}}};
}

LateCheck checkPooling(const Query& query) {
    if (!query.attributes["adaptive"].isTrue()) return {};
    const Shape& shape = query.inputs[0].type.shape;
    const Ints size = query.attributes["kernel_size"].asInts().value_or(Ints());
    if (size.size() != 2 || shape.rank() < 2) return assuming(query, "the size of its input");
    LateCheck check;
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const Dim own = shape[shape.rank() - 2 + axis];
        if (size[axis] <= 1) continue;
        if (!isKnown(own)) check = assuming(query, "the size of its input");
        if (isKnown(own) && own % size[axis] != 0)
            return {Reason{&kUneven, std::nullopt, {{"size", Shape(size)}, {"shape", shape}}}};
    }
    return check;
}

}  // namespace

LateCheck lateCheckOf(const Query& query, DType dtype) {
    const std::string_view op = query.op.view();
    if (query.inputs.empty()) return {};
    if (op.starts_with("pool2d")) return checkPooling(query);
    if (op.starts_with("cast")) {
        const DType to = dtypeNamed(query.attributes["dtype"].text());
        return to == DType::Float32 || to == DType::BFloat16 ? LateCheck()
                                                             : LateCheck{Reason{&kCast, std::nullopt, {{"dtype", to}}}};
    }
    if (op != "pad3d") return checkReduction(query, dtype);
    if (const std::string_view mode = query.attributes["mode"].text(); !mode.empty() && mode != "constant")
        return {Reason{&kPadMode, std::nullopt, {{"mode", std::string(mode)}}}};
    return query.inputs[0].device.format == kOneDnn ? assuming(query, "whether its input lies in blocks") : LateCheck();
}

std::optional<Reason> failureOnOneDnn(const Query& query, const Json& row) {
    if (const Json::Array& lists = row["double_lists"].items(); !lists.empty())
        return Reason{&kDoubleList, std::nullopt, {{"op", query.op}, {"attribute", std::string(lists.front().text())}}};
    if (query.op != "layer_norm" || query.inputs.empty() || !query.inputs[0].type.shape.ranked) return std::nullopt;
    const auto rank = std::ssize(query.inputs[0].type.shape.dims);
    const std::int64_t axis = query.attributes["begin_norm_axis"].asInt().value_or(rank - 1);
    if (axis == rank - 1) return std::nullopt;
    return Reason{&kNormAxes, std::nullopt, {{"op", query.op}, {"axis", axis}, {"rank", rank}}};
}

Reason cureByTurningOneDnnOff() { return {&kTurnOff}; }
Reason cureByTurningOneDnnOn(DType dtype) { return {&kTurnOn, std::nullopt, {{"dtype", dtype}}}; }

std::optional<OtherTarget> targetFor(const Reason& cure) {
    if (cure.rule != &kTurnOff && cure.rule != &kTurnOn) return std::nullopt;
    const bool on = cure.rule == &kTurnOn;
    return OtherTarget{
        .title = on ? "Turn oneDNN on" : "Turn oneDNN off",
        .risk = on ? "Every op that oneDNN has then runs on it." : "Convolutions and matrix products get slower.",
        .options = Json().set("use_onednn", on),
        .code = {on ? "config.enable_mkldnn()" : "config.disable_mkldnn()  # in PaddleOCR: enable_mkldnn=False"},
        .whereRun = "The call was run on a paddle.inference.Config of Paddle 3.3.1.",
        // It is the cure to offer first, and a graph file holds it.
        .isInModel = !on};
}

}  // namespace kernelscope::paddle3
