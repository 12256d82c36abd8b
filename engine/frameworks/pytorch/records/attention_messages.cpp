#include "engine/frameworks/pytorch/records/message_forms.h"

#include <algorithm>

#include "engine/base/text.h"

namespace kernelscope::pytorch {
namespace {

using logs::LogEntry;

/// By words of PyTorch's warning; the first that fits.
constexpr std::pair<std::string_view, std::string_view> kCauses[] = {
    {"non-null attn_mask", "it takes no mask. Pass is_causal=True instead, or allow the efficient backend"},
    {"gpu architectures in the range [",
     "the GPU is outside the compute capabilities that it supports. Allow the efficient or the math backend"},
    {"to all be of dtype",
     "it does not take their dtype. Cast query, key and value to one that the warning lists, or use autocast"},
    {"to be 4 dimensional",
     "query, key and value must be [batch, heads, length, head size]. Add the missing dimension with unsqueeze"},
    {"stride 1", "the last dimension must have stride 1. Call .contiguous() on query, key, value and the mask"},
    {"same last dimension",
     "query, key and value must have one head size, of at most 256. Allow the efficient backend"},
    {"to be divisible by",
     "the head size is no multiple of what it loads at once. Pad it with zeros to a multiple of 8, and pass the old "
     "scale"},
    {"multiple of 8", "the head size is no multiple of 8. Pad it with zeros, and pass the old scale"},
    {"should be no more than", "the head size is too large for it. Allow the flash or the efficient backend"},
    {"support training with head_dim", "this GPU has no backward pass for that head size. Allow the efficient backend"},
    {"is_causal flag", "with is_causal, query and key must have one length. Allow the efficient backend"},
    {"num_heads", "it cannot take these numbers of heads. Repeat the heads of key and value with repeat_interleave"},
    {"same batch_size", "query, key and value must have one batch size. Expand them to it"},
    {"storage offsets", "the tensors do not start at aligned addresses. Clone them"},
    {"dropout", "it does not take this dropout. Set dropout_p to 0 outside training"},
    {"sequence length 1", "it takes no sequence of length 1. Allow another backend"},
    {"zero seq_len", "a sequence is empty. Skip the call"},
};

}  // namespace

Reading backendNotUsed(std::string_view before, Cursor& after) {
    const std::string subject = lowered(before.substr(before.size() - std::min<std::size_t>(before.size(), 24)));
    const std::string_view backend = subject.find("flash") != subject.npos   ? "flash"
                                     : subject.find("cudnn") != subject.npos ? "cuDNN"
                                                                             : "efficient";
    // Its reason is the next warning.
    Cursor next(after.rest());
    std::string_view reason = next.skipPast("Warning:", 1000) ? next.rest().substr(0, 500) : "";
    reason = reason.substr(0, std::min(reason.find("(Triggered"), reason.find("Warning:")));
    const auto* cause =
        std::ranges::find_if(kCauses, [reason](const auto& each) { return reason.find(each.first) != reason.npos; });
    if (cause == std::end(kCauses)) return std::nullopt;
    return LogEntry{.policy = "pytorch",
                    .message = fmt::format("{} attention ", backend),
                    .diagnosis = fmt::format("Then: \"{}\" So the {} backend refused the call: {}.", trimmed(reason),
                                             backend, cause->second)};
}

Reading noAttentionKernel(std::string_view before, Cursor& /*after*/) {
    LogEntry entry = failureOf("scaled_dot_product_attention", before);
    entry.diagnosis =
        "The code turned the math backend off, with sdpa_kernel or sdp_kernel, and each backend that is left refused "
        "the call. "
        "Remove that restriction, or add SDPBackend.EFFICIENT_ATTENTION and SDPBackend.MATH to it. The warnings before "
        "the error "
        "give each backend's reason. The usual ones are float32, a mask, a GPU below capability 8.0, and a build "
        "without flash.";
    entry.options.set("device", "cuda");
    return entry;
}

}  // namespace kernelscope::pytorch
