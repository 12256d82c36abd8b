#include "engine/frameworks/pytorch/policy/convolution.h"

#include <algorithm>
#include <functional>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/policy/attention_call.h"
#include "engine/frameworks/pytorch/promotion.h"

namespace kernelscope::pytorch {
namespace {

constexpr std::string_view kSource = "Convolution.cpp: _select_conv_backend";
const Symbol kOneDnn{"ONEDNN"}, kNnpack{"NNPACK"}, kDepthwise{"DEPTHWISE"}, kNative{"NATIVE"};

constexpr Rule kStage{"pytorch.stage.convolution", "each backend's conditions", kSource};
constexpr Rule kChosen{"pytorch.convolution", "{backend} is the first backend of convolution whose conditions hold",
                       kSource};
constexpr Rule kOff{"pytorch.convolution-off", "it is turned off", "torch.backends"};
constexpr Rule kDType{"pytorch.convolution-dtype", "it is not used for {dtype} here", kSource};
constexpr Rule kSmall{"pytorch.convolution-small",
                      "one image of at most 20,480 elements, without groups and with a small filter, is left to "
                      "PyTorch's own kernel",
                      kSource};
constexpr Rule kOutputPadding{"pytorch.convolution-output-padding", "the output padding is not below the stride",
                              kSource};
constexpr Rule kNotForNnpack{"pytorch.convolution-not-nnpack",
                             "it takes only plain 2-D convolutions in float32, of 16 images or more", kSource};
constexpr Rule kNotDepthwise{"pytorch.convolution-not-depthwise", "the convolution has not one group for each channel",
                             kSource};
constexpr Rule kCudnnIsFaster{"pytorch.convolution-cudnn-depthwise",
                              "cuDNN is preferred for channels-last tensors, and for these sizes in float16", kSource};
constexpr Rule kWouldWin{"pytorch.convolution-would-win", "{backend} would take it {change}", kSource};
constexpr Rule kNativeMemory{"pytorch.convolution-memory",
                             "PyTorch's own kernel unfolds each image into columns of about {bytes}",
                             "ConvolutionMM2d.cpp"};
constexpr Rule kHostHasHalf{
    "pytorch.convolution-host",
    "oneDNN takes {dtype} only on some processors, and this one is taken to have AVX-512 but not its float16 part",
    kSource};

using Refusal = std::optional<Reason>;
using Ints = std::vector<std::int64_t>;

struct Convolution {
    DType dtype = DType::Unknown;
    Shape input, weight;  ///< with a batch, and with at least two spatial axes
    Ints stride, dilation, outputPadding;
    std::int64_t groups = 1;
    bool isTransposed = false, isChannelsLast = false;
};

bool isNotOne(std::int64_t size) { return size != 1; }

Convolution convolutionOf(const Query& query, DType dtype) {
    const Json& attributes = query.attributes;
    Convolution call{dtype, query.inputs[0].type.shape, query.inputs[1].type.shape};
    const std::size_t axes = call.weight.rank() - 2;
    const auto perAxis = [&](std::string_view key, std::int64_t usual) {
        Ints values = attributes[key].asInts().value_or(Ints());
        values.resize(axes, values.empty() ? usual : values.back());
        if (axes == 1) values.insert(values.begin(), usual);
        return values;
    };
    call.stride = perAxis("stride", 1);
    call.dilation = perAxis("dilation", 1);
    call.outputPadding = perAxis("output_padding", 0);
    call.groups = attributes["groups"].asInt().value_or(1);
    call.isTransposed = attributes["transposed"].isTrue() || query.op.view().starts_with("conv_transpose");
    call.isChannelsLast = attributes["channels_last"].isTrue() && axes > 1;
    if (call.input.rank() < call.weight.rank()) call.input.dims.insert(call.input.dims.begin(), 1);
    if (axes > 1) return call;
    for (Shape* shape : {&call.input, &call.weight}) shape->dims.insert(shape->dims.begin() + 2, 1);
    return call;
}

Refusal refusalOfPadding(const Convolution& call) {
    return std::ranges::equal(call.outputPadding, call.stride, std::less()) ? Refusal() : Reason{&kOutputPadding};
}

/// With one thread, some 1×1 convolutions are refused too.
Refusal refusalByOneDnn(const Convolution& call) {
    if (Refusal refusal = refusalOfPadding(call)) return refusal;
    if (call.dtype == DType::BFloat16) return {};
    if (call.dtype != DType::Float32) return Reason{&kDType, {}, {{"dtype", call.dtype}}};
    const Shape image{call.input[1], call.input[2], call.input[3]};
    const bool isLarge = call.groups > 1 || (sizeAt(call.weight, -1) > 3 && sizeAt(call.weight, -2) > 3) ||
                         call.input[0] > 1 || image.elements().value_or(INT64_MAX) > 20480;
    return isLarge ? Refusal() : Reason{&kSmall};
}

Refusal refusalByNnpack(const Convolution& call) {
    const bool fits = call.dtype == DType::Float32 && call.input.rank() == 4 && !call.isTransposed &&
                      std::ranges::none_of(call.dilation, isNotOne) && call.weight[2] < 17 && call.weight[3] < 17 &&
                      call.input[0] >= 16;
    return fits ? Refusal() : Reason{&kNotForNnpack};
}

Refusal refusalByCudnn(const Convolution& call, const Options& options) {
    if (call.dtype == DType::BFloat16 && options.capability < 80) return Reason{&kDType, {}, {{"dtype", call.dtype}}};
    return refusalOfPadding(call);
}

/// The sizes at which NVIDIA measured cuDNN's depthwise kernels to be the faster ones.
bool suitsCudnnDepthwise(const Convolution& call) {
    if (call.dtype != DType::Float16 || call.input.rank() != 4 || std::ranges::any_of(call.dilation, isNotOne))
        return false;
    const Dim batch = call.input[0], channels = call.input[1], width = call.input[3], filter = call.weight[3];
    const std::int64_t stride = call.stride[1];
    if (channels < 32 || (call.stride[0] != stride && call.input[2] != 1)) return false;
    if (call.input[2] == 1 && stride == 1) return true;
    if (call.weight[2] != filter || (filter != 1 && filter != 3 && filter != 5) || width < 7) return false;
    if (stride != 2) return stride == 1;
    if (batch == 1) return filter != 1 || width <= 28;
    return filter == 1 ? batch <= 16 && channels >= 128 && width <= 7
                       : channels >= 512 || (channels >= 256 && width >= 28);
}

Refusal refusalByDepthwise(const Convolution& call, const Options& options) {
    if (call.isTransposed || call.groups <= 1 || call.input[1] != call.groups || call.weight[0] % call.groups != 0)
        return Reason{&kNotDepthwise};
    const bool prefersCudnn = !options.isOff(kCudnn) && ((call.isChannelsLast && call.dtype != DType::Float64) ||
                                                         (options.capability >= 70 && suitsCudnnDepthwise(call)));
    return prefersCudnn ? Reason{&kCudnnIsFaster} : Refusal();
}

Refusal refusalBy(Symbol backend, const Convolution& call, const Options& options) {
    if (backend == kNative) return {};
    if (options.isOff(backend)) return Reason{&kOff};
    if (backend == kOneDnn) return refusalByOneDnn(call);
    if (backend == kNnpack) return refusalByNnpack(call);
    Refusal ofDepthwise = refusalByDepthwise(call, options);
    if (backend == kDepthwise) return ofDepthwise;
    // What the depthwise kernel hands over, cuDNN takes unchecked.
    return ofDepthwise && ofDepthwise->rule == &kCudnnIsFaster ? Refusal() : refusalByCudnn(call, options);
}

/// The first of some single changes after which the library takes the call.
void addChange(const Convolution& call, const Options& options, Trace& trace) {
    const Symbol library = options.device == kCpu ? kOneDnn : kCudnn;
    const std::pair<std::string_view, void (*)(Convolution&)> changes[] = {
        {"with a batch of two or more", [](Convolution& c) { c.input.dims[0] = std::max<Dim>(c.input[0], 2); }},
        {"in channels-last memory format", [](Convolution& c) { c.isChannelsLast = true; }},
        {"in float32", [](Convolution& c) { c.dtype = DType::Float32; }},
        {"in float16", [](Convolution& c) { c.dtype = DType::Float16; }},
    };
    for (const auto& [words, apply] : changes) {
        Convolution changed = call;
        apply(changed);
        const bool goesToDepthwise = library == kCudnn && !refusalBy(kDepthwise, changed, options);
        if (refusalBy(library, changed, options) || goesToDepthwise) continue;
        return trace.notes.push_back({&kWouldWin, {}, {{"backend", library}, {"change", std::string(words)}}});
    }
}

void addMemory(const Convolution& call, const Query& query, Trace& trace) {
    if (call.isTransposed || query.outputs.empty() || !query.outputs[0].shape.isStatic()) return;
    Shape columns(std::vector(call.weight.dims.begin() + 1, call.weight.dims.end()));
    for (int axis = 1; axis <= std::ssize(query.inputs[1].type.shape.dims) - 2; ++axis)
        columns.dims.push_back(sizeAt(query.outputs[0].shape, -axis));
    if (const auto bytes = bytesOf(call.dtype, columns))
        trace.notes.push_back({&kNativeMemory, {}, {{"bytes", bytesText(*bytes)}}});
}

}  // namespace

bool isConvolution(const Query& query, const Options& options) {
    constexpr std::array kOps{"conv1d",           "conv2d",           "conv3d",      "conv_transpose1d",
                              "conv_transpose2d", "conv_transpose3d", "convolution", "_convolution"};
    if (std::ranges::count(kOps, query.op.view()) == 0 || query.inputs.size() < 2) return false;
    const Shape &input = query.inputs[0].type.shape, &weight = query.inputs[1].type.shape;
    return (options.device == kCpu || options.device == kCuda) && input.isStatic() && weight.isStatic() &&
           weight.rank() >= 3 && weight.rank() <= 5 &&
           (input.rank() == weight.rank() || input.rank() + 1 == weight.rank());
}

void chooseConvolution(const Query& query, const Kernel& ports, const Options& options, Trace& trace) {
    const Convolution call = convolutionOf(query, ports.inputs[0].dtype);
    std::vector<Kernel> kernels;
    for (const Symbol backend :
         options.device == kCpu ? std::array{kOneDnn, kNnpack, kNative} : std::array{kDepthwise, kCudnn, kNative})
        kernels.push_back({backend, ports.inputs, ports.outputs});
    const CandidateList passed = trace.filter(kStage, trace.add(std::move(kernels)), [&](const Kernel& kernel) {
        return refusalBy(kernel.backend, call, options);
    });
    const Symbol chosen = trace.candidates[passed.front()].kernel.backend;
    trace.verdict = {.status = Status::Exact, .selected = passed.front(), .why = {&kChosen, {}, {{"backend", chosen}}}};
    if (options.device == kCpu && isHalf(call.dtype))
        trace.assumptions.push_back({&kHostHasHalf, {}, {{"dtype", call.dtype}}});
    if (chosen != kOneDnn && chosen != kCudnn) addChange(call, options, trace);
    if (chosen == kNative) addMemory(call, query, trace);
}

}  // namespace kernelscope::pytorch
