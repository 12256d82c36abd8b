#include "engine/frameworks/pytorch/records/messages.h"

#include <algorithm>
#include <array>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/records/labels.h"
#include "engine/frameworks/pytorch/records/message_forms.h"
#include "engine/frameworks/pytorch/records/type_names.h"

namespace kernelscope::pytorch {
namespace {

using logs::LogEntry;

/// A message whose words are always the same.
struct Fixed {
    std::string_view op;  ///< empty for a warning that is about no node
    std::string_view device, diagnosis;
};

template <const Fixed& kMessage>
Reading fixed(std::string_view before, Cursor& /*after*/) {
    LogEntry entry = kMessage.op.empty() ? LogEntry{.policy = "pytorch"} : failureOf(kMessage.op, before);
    entry.refused = entry.fails();
    entry.diagnosis = kMessage.diagnosis;
    if (!kMessage.device.empty()) entry.options.set("device", kMessage.device);
    return entry;
}

constexpr std::string_view kAttention = "scaled_dot_product_attention";
constexpr Fixed kPrioritize{kSomeOp, "",
                            "An op such as cat or stack got float16 under bfloat16 autocast, or the reverse. Use one "
                            "16-bit float throughout: give "
                            "torch.autocast the dtype of the weights."};
constexpr Fixed kUnsafe{"binary_cross_entropy", "",
                        "Autocast forbids this loss, whose gradient overflows in float16. Drop the sigmoid and use "
                        "binary_cross_entropy_with_logits."};
constexpr Fixed kAllOff{kAttention, "",
                        "No backend that exists on this device is allowed or fits. On the CPU there are only flash and "
                        "math: add SDPBackend.MATH to "
                        "sdpa_kernel, or remove that restriction."};
constexpr Fixed kBias{
    kAttention, "cuda",
    "The efficient backend was chosen, and the mask is a float of another dtype than the query's. Cast the mask with "
    "mask.to(query.dtype), or pass a bool mask."};
constexpr Fixed kMaskDType{kAttention, "",
                           "The mask is neither bool nor of the query's dtype. A mask of ones and zeros needs .bool(): "
                           "as a float it would be added to "
                           "the scores. An additive mask needs .to(query.dtype)."};
constexpr Fixed kNoFlash{"", "cuda",
                         "This build has no flash backend, as those for Windows have not. By itself that is no "
                         "failure: attention takes the efficient "
                         "backend, or else math. It fails only where code allows flash alone."};
constexpr Fixed kMpsDouble{kSomeOp, "mps",
                           "MPS has no float64 at all, and the CPU fallback does not help. Cast the tensor to float32 "
                           "before it moves to the device. "
                           "NumPy arrays and Python floats in a collated batch are the usual source."};
constexpr Fixed kXpuFallback{
    "", "xpu",
    "This is no failure: some op has no XPU kernel, so each call of it copies its tensors to the CPU and back. Set "
    "PYTORCH_DEBUG_XPU_FALLBACK=1 to learn which."};
constexpr Fixed kFloat8{kSomeOp, "",
                        "float8 never promotes, so it cannot meet another dtype in one op. Cast the float8 tensor to "
                        "the other's dtype first."};
constexpr Fixed kIndices{"index", "",
                         "A tensor that is used as an index is a float, or too narrow an integer. Cast positions with "
                         ".long(), and a mask with .bool()."};
constexpr Fixed kTwoDevices{kSomeOp, "",
                            "Its tensors lie on different devices, and PyTorch copies none by itself. No dtype is at "
                            "fault: move the model and each input "
                            "with .to(device), and register other tensors of the model as buffers."};
constexpr Fixed kNoImage{
    kSomeOp, "cuda",
    "This build holds no code for your GPU's compute capability, so no op can run on it. Compare "
    "torch.cuda.get_arch_list() with "
    "torch.cuda.get_device_capability(), and install a build, of PyTorch or of the extension, that has it."};

constexpr Fixed kNumberOverflows{
    kSomeOp, "",
    "A Python number does not fit the tensor's dtype. Mostly a mask is filled with -1e9, or with the least float32, in "
    "a 16-bit model: write torch.finfo(scores.dtype).min instead."};
constexpr Fixed kWritesOtherDType{kSomeOp, "",
                                  "Values are written into a tensor of another dtype, as in x[index] = values or "
                                  "scatter, which do not promote. Cast the values with .to(x.dtype)."};
constexpr Fixed kMaskIsNoBool{
    kSomeOp, "", "The mask must be bool: cast it with .bool(), or compare it with 0. A cast to a float is no cure."};
constexpr Fixed kMeanOfIntegers{"mean", "", "It takes no integers and no bool. Cast the tensor with .float() first."};
constexpr Fixed kRecurrent{kSomeOp, "",
                           "A recurrent layer's input and its weights differ in dtype. Cast the input, and any first "
                           "hidden state, to the dtype of the weights."};
constexpr Fixed kNeedsFullFloat{
    kSomeOp, "", "This op has no kernel for that dtype. Cast its input with .float(), and the result back."};
constexpr Fixed kClassNumbers{"one_hot", "",
                              "Its input holds class numbers, which must be int64: cast it with .long()."};
constexpr Fixed kBoolArithmetic{
    kSomeOp, "", "It does not compute on bool. To invert a mask write ~mask, and otherwise cast it with .long()."};
constexpr Fixed kSlopeDiffers{
    "prelu", "", "Its input and its weight differ in dtype, and it does not promote. Give both one dtype."};
constexpr Fixed kMpsBFloat16{
    kSomeOp, "mps", "MPS has bfloat16 only from PyTorch 2.3 and macOS 14. Upgrade, or use float16 or float32."};
constexpr Fixed kMpsLacksDType{kSomeOp, "mps",
                               "MPS has no such dtype at all, and the CPU fallback does not help. Cast the tensor to "
                               "one that it has, such as float16, before it moves to the device."};
constexpr Fixed kMpsWantsFloats{
    kSomeOp, "mps", "On MPS this op takes only floats. Cast its inputs with .float(), or run it on the CPU."};

/// The innermost frame outside PyTorch, of a traceback that is one line by now.
std::string sourceLineIn(std::string_view before) {
    constexpr std::string_view kFile = "File \"";
    for (std::size_t at = before.rfind(kFile); at != std::string_view::npos; at = before.rfind(kFile)) {
        Cursor frame(before.substr(at + kFile.size()));
        const std::string_view path = frame.until("\", line"), line = frame.until(",", 12);
        if (!line.empty() && path.find("/torch/") == path.npos && path.find("\\torch\\") == path.npos)
            return fmt::format("{}:{}", path, line);
        before = before.substr(0, at);
    }
    return {};
}

}  // namespace

LogEntry failureOf(std::string_view op, std::string_view before, const std::vector<DType>& dtypes) {
    LogEntry entry{
        .policy = "pytorch", .op = std::string(op), .status = Status::Unmatched, .sourceLine = sourceLineIn(before)};
    for (const DType dtype : dtypes) entry.inputs.push_back({dtype});
    // Without any input, the registry's dtypes would be offered for a trouble that is not about dtypes.
    entry.inputs.resize(std::max<std::size_t>(dtypes.size(), 1));
    return entry;
}

DType takeDType(Cursor& cursor, std::string_view end) {
    if (!end.empty()) return dtypeInMessage(cursor.until(end, 60));
    std::string name(cursor.word());
    for (const std::string_view first : {"struct", "unsigned", "signed"}) {
        if (name == first) name += fmt::format(" {}", cursor.word());
    }
    name.resize(std::min(name.find_first_of(",;\"')\\"), name.find_last_not_of('.') + 1));
    return dtypeInMessage(name);
}

std::span<const logs::MessageForm> messages() {
    static constexpr auto kForms = std::to_array<logs::MessageForm>({
        {"Could not run '", couldNotRun},
        {"\" not implemented for '", notImplementedForDType},
        {"have the same dtype,", matricesDiffer},
        {"expected scalar type", expectedScalarType},
        {"Expected object of scalar type", expectedScalarType},
        {"Input type (", inputAndWeightDiffer},
        {"mixed dtype (CPU)", mixedNormParameters},
        {"'indices' to have one of the following scalar types", indicesAreNoIntegers},
        {"expected target dtype to be Long", targetIsNoLong},
        {"Found dtype ", foundOtherDType},
        {"can't be cast to the desired output type", resultCannotBeCast},
        {"tensors used as indices must be", fixed<kIndices>},
        {"Promotion for Float8 Types is not supported", fixed<kFloat8>},
        {"Unexpected floating ScalarType in at::autocast::prioritize", fixed<kPrioritize>},
        {"torch.nn.BCELoss are unsafe to autocast", fixed<kUnsafe>},
        {"value cannot be converted to type", fixed<kNumberOverflows>},
        {"Index put requires the source and destination dtypes match", fixed<kWritesOtherDType>},
        {"Expected self.dtype to be equal to src.dtype", fixed<kWritesOtherDType>},
        {"only supports boolean masks", fixed<kMaskIsNoBool>},
        {"where expected condition to be a boolean tensor", fixed<kMaskIsNoBool>},
        {"mean(): could not infer output dtype", fixed<kMeanOfIntegers>},
        {"RNN input dtype (", fixed<kRecurrent>},
        {"Low precision dtypes not supported", fixed<kNeedsFullFloat>},
        {"Error: Unsupported dtype BFloat16", fixed<kNeedsFullFloat>},
        {"Error: Unsupported dtype Half", fixed<kNeedsFullFloat>},
        {"tensor must be either float or double dtype", fixed<kNeedsFullFloat>},
        {"is only supported for half, float and double tensors", fixed<kNeedsFullFloat>},
        {"is not implemented for type torch.HalfTensor", fixed<kNeedsFullFloat>},
        {"one_hot is only applicable to index tensor", fixed<kClassNumbers>},
        {"with a bool tensor is not supported", fixed<kBoolArithmetic>},
        {"(): does not support bool input", fixed<kBoolArithmetic>},
        {"prelu: Type promoting not supported", fixed<kSlopeDiffers>},
        {"BFloat16 is not supported on MPS", fixed<kMpsBFloat16>},
        {"to the MPS backend but it does not have support for that dtype", fixed<kMpsLacksDType>},
        {"for non-float inputs", fixed<kMpsWantsFloats>},
        {"implemented for the ", notImplementedForDevice},
        {"is not currently supported on the ", fallsBackToCpu},
        {"on the XPU backend is falling back to run on the CPU", xpuFallsBack},
        {"Aten Op fallback from XPU to CPU", fixed<kXpuFallback>},
        {"Cannot convert a MPS Tensor to float64", fixed<kMpsDouble>},
        {"Expected all tensors to be on the same device", fixed<kTwoDevices>},
        {"CUDA error: no kernel image is available", fixed<kNoImage>},
        {"kernel not used because", backendNotUsed},
        {"Torch was not compiled with flash attention", fixed<kNoFlash>},
        {"No available kernel.", noAttentionKernel},
        {"No viable backend for scaled_dot_product_attention", fixed<kAllOff>},
        {"invalid dtype for bias - should match query's dtype", fixed<kBias>},
        {"Expected attn_mask dtype to be bool", fixed<kMaskDType>},
    });
    return kForms;
}

}  // namespace kernelscope::pytorch
