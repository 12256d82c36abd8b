#include "engine/frameworks/pytorch/policy/cures.h"

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/fix_code.h"
#include "engine/frameworks/pytorch/policy/options.h"

namespace kernelscope::pytorch {
namespace {

constexpr Rule kAutocast{"pytorch.cure.autocast", "autocast to {dtype} would cast both", "", Rule::Role::Cure};
constexpr Rule kAttention{"pytorch.cure.attention", "to get {backend}, {steps}", "", Rule::Role::Cure};
constexpr Rule kFallback{"pytorch.cure.fallback", "with PYTORCH_ENABLE_{device}_FALLBACK=1 it runs on the CPU", "",
                         Rule::Role::Cure};

OtherTarget withChangedAttention(const Reason& cure, const Document& document) {
    const auto& steps = std::get<std::string>(cure.args[1].value);
    Json changes = document.target.options[kAttentionChanges];
    changes.push(steps);
    OtherTarget other{.title = fmt::format("Before the call of attention, {}", steps),
                      .risk = "This is a change to the model's code. A graph file only notes that it counts as made.",
                      .options = Json().set(kAttentionChanges, std::move(changes)),
                      .code = {"# for F.scaled_dot_product_attention(q, k, v, mask, **options)"},
                      .whereRun = "Such lines were run in PyTorch 2.11 and 2.16, for CUDA on stand-in libraries.",
                      .isInModel = true};
    for (const std::string_view line : split(std::get<std::string>(cure.args[2].value), '\n'))
        other.code.emplace_back(line);
    return other;
}

}  // namespace

Reason cureByAutocast(DType low) { return {&kAutocast, std::nullopt, {{"dtype", low}}}; }
Reason cureByFallback(Symbol device) { return {&kFallback, std::nullopt, {{"device", device}}}; }

Reason cureByChangingAttention(Symbol wins, std::string steps, std::string code) {
    return {&kAttention, std::nullopt, {{"backend", wins}, {"steps", std::move(steps)}, {"code", std::move(code)}}};
}

std::optional<OtherTarget> targetFor(const Reason& cure, const Document& document) {
    if (cure.rule == &kAttention) return withChangedAttention(cure, document);
    if (cure.rule == &kAutocast) {
        const DType low = std::get<DType>(cure.args.front().value);
        const std::string_view device = document.target.options["device"].text();
        return OtherTarget{
            .title = fmt::format("Run the model under autocast to {}", low),
            .risk = fmt::format("Matrix products, convolutions and attention then run in {}.", low),
            .options = Json().set("autocast", nameOf(low)),
            .code = {fmt::format("with torch.autocast({}, dtype={}):",
                                 Json(device.empty() ? "cpu" : lowered(device)).dump(), pythonNameOf(low)),
                     "    result = model(*inputs)"},
            .whereRun = std::string(fixCode().whereRun())};
    }
    if (cure.rule != &kFallback) return std::nullopt;
    return OtherTarget{.title = "Let ops without a kernel fall back to the CPU",
                       .risk = "Each such call copies its tensors to the CPU and back.",
                       .options = Json().set("cpu_fallback", true),
                       .code = {fmt::format("os.environ[\"PYTORCH_ENABLE_{}_FALLBACK\"] = \"1\"  # before import torch",
                                            std::get<Symbol>(cure.args.front().value))},
                       .whereRun = "This line follows PyTorch's own message, and was run on no such device."};
}

}  // namespace kernelscope::pytorch
