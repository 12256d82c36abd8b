#include "engine/frameworks/pytorch/policy/attention.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/policy/attention_changes.h"
#include "engine/frameworks/pytorch/policy/cures.h"
#include "engine/frameworks/pytorch/promotion.h"

namespace kernelscope::pytorch {
namespace {

constexpr std::string_view kSource = "sdp_utils.cpp: select_sdp_backend";
constexpr std::size_t kMaskInput = 3;

constexpr Rule kStage{"pytorch.stage.attention", "each backend's checks", kSource};
constexpr Rule kChosen{"pytorch.attention", "{backend} is the first backend of attention whose checks pass", kSource};
constexpr Rule kFirst{"pytorch.attention-order", "on this device PyTorch asks {order}, in that order", kSource};
constexpr Rule kOnMath{"pytorch.attention-math",
                       "{refusals}. So attention runs on the math kernel, without a warning. That builds the whole "
                       "matrix of scores in {dtype}: {bytes} for each copy of it, and it holds two or more at once",
                       kSource, Rule::Role::Plain, "Attention falls to the math kernel"};
constexpr Rule kNone{"pytorch.attention-none", "{refusals}. PyTorch stops with \"No available kernel\"", kSource,
                     Rule::Role::Plain, "Attention has no available kernel"};
constexpr Rule kMaskDType{
    "pytorch.attention-mask-dtype", "the mask is {own}, and {who} takes only {dtypes}: cast it to {dtype}",
    "attention.cpp: validate_sdpa_input", Rule::Role::Plain, "Attention's mask has the wrong dtype"};
constexpr Rule kNoShapes{"pytorch.attention-no-shapes",
                         "the backend of attention hangs on sizes that are not known: give them with --dim", ""};
constexpr Rule kFaster{"pytorch.attention-faster", "{backend} is mostly faster: to get it, {steps}", ""};
constexpr Rule kAsChanged{"pytorch.attention-as-changed", "the model's code is taken to {steps}", ""};

AttentionCall callOf(const Query& query, const Kernel& ports) {
    const Json& attributes = query.attributes;
    AttentionCall call{.dtype = ports.inputs[0].dtype,
                       .query = query.inputs[0].type.shape,
                       .key = query.inputs[1].type.shape,
                       .value = query.inputs[2].type.shape,
                       .dropout = attributes["dropout_p"].asNumber().value_or(0),
                       .isCausal = attributes["is_causal"].isTrue(),
                       .groupsHeads = attributes["enable_gqa"].isTrue(),
                       .maskNeedsGradient = query.hints["mask_needs_gradient"].isTrue()};
    if (query.inputs.size() > kMaskInput && query.inputs[kMaskInput].present)
        call.mask = query.inputs[kMaskInput].type.shape;
    const auto fill = [&attributes](std::string_view key, std::span<std::int64_t> into) {
        const auto given = attributes[key].asInts().value_or(std::vector<std::int64_t>());
        std::copy_n(given.begin(), std::min(given.size(), into.size()), into.begin());
    };
    fill("last_strides", call.lastStrides);
    fill("storage_offsets", call.storageOffsets);
    return call;
}

bool hasSizes(const AttentionCall& call) {
    const auto isWhole = [](const Shape& shape) { return shape.isStatic() && shape.rank() >= 2; };
    return isWhole(call.query) && isWhole(call.key) && isWhole(call.value) && (!call.mask || call.mask->isStatic());
}

std::optional<Reason> refusalOfMask(const AttentionCall& call, const Kernel& ports, Symbol chosen) {
    if (!call.mask) return std::nullopt;
    const DType own = ports.inputs[kMaskInput].dtype;
    if (own == DType::Bool || own == call.dtype || (own == DType::Float32 && chosen != kEfficient)) return std::nullopt;
    const bool isBackends = own == DType::Float32;
    return Reason{
        &kMaskDType,
        inputPort(kMaskInput),
        {{"own", own},
         {"who", std::string(isBackends ? "the efficient backend, which is chosen," : "attention")},
         {"dtypes", std::string(isBackends ? "bool or the query's dtype" : "bool, float32 or the query's dtype")},
         {"dtype", isFloat(own) ? call.dtype : DType::Bool}}};
}

/// Of the backends that are asked before `chosen`.
std::string refusalsBefore(Symbol chosen, const Trace& trace) {
    std::vector<std::string> parts;
    for (const Check& check : trace.stages.back().checks) {
        const Symbol backend = trace.candidates[check.candidate].kernel.backend;
        if (backend == chosen || !check.refusal) break;
        parts.push_back(fmt::format("{} refuses: {}", backend, describe(*check.refusal)));
    }
    return fmt::format("{}", fmt::join(parts, ". "));
}

Reason onMath(const AttentionCall& call, Trace& trace) {
    const DType dtype = isHalf(call.dtype) ? DType::Float32 : call.dtype;
    Shape scores = call.query;
    scores.dims.back() = sizeAt(call.key, -2);
    if (scores.rank() > 3) scores.dims[0] = std::max(scores[0], sizeAt(call.key, -static_cast<int>(scores.rank())));
    const std::optional<std::int64_t> bytes = bytesOf(dtype, scores);
    trace.facts.set("math_bytes", bytes ? Json(*bytes) : Json());
    return {&kOnMath,
            std::nullopt,
            {{"refusals", refusalsBefore(kMath, trace)},
             {"dtype", dtype},
             {"bytes", bytes ? bytesText(*bytes) : "very much"}}};
}

void addAdvice(const AttentionChange& change, Symbol chosen, Trace& trace) {
    trace.notes.push_back(chosen == kEfficient
                              ? Reason{&kFaster, std::nullopt, {{"backend", change.wins}, {"steps", change.words}}}
                              : cureByChangingAttention(change.wins, change.words, change.code));
    trace.facts.set("smallest_change", Json().set("wins", change.wins.view()).set("code", change.code));
}

}  // namespace

bool isAttention(Symbol op, const Options& options) {
    return op == "scaled_dot_product_attention" && (options.device == kCpu || options.device == kCuda);
}

void chooseAttention(const Query& query, const Kernel& ports, const Options& options, Trace& trace) {
    AttentionCall call = query.inputs.size() < 3 ? AttentionCall() : callOf(query, ports);
    if (!hasSizes(call)) {
        trace.verdict = {.status = Status::Unknown, .why = {&kNoShapes}};
        return;
    }
    const Symbol asWritten = chosenBackend(call, options);
    const std::optional<AttentionChange> change = smallestChange(call, asWritten, options);
    const bool isChanged = change && asWritten != kEfficient && options.takesAsMade(change->words);
    if (isChanged) {
        call = change->call;
        trace.assumptions.push_back({&kAsChanged, std::nullopt, {{"steps", change->words}}});
    }
    std::vector<Kernel> kernels;
    std::vector<std::string> order;
    for (const Symbol backend : attentionBackends(options)) {
        kernels.push_back({backend, ports.inputs, ports.outputs});
        order.push_back(backend.str());
    }
    const CandidateList passed = trace.filter(kStage, trace.add(std::move(kernels)), [&](const Kernel& kernel) {
        return refusalBy(kernel.backend, call, options);
    });
    const Symbol chosen = passed.empty() ? Symbol() : trace.candidates[passed.front()].kernel.backend;
    trace.facts.set("attention_backend", chosen.empty() ? Json() : Json(chosen.view()));
    if (std::optional<Reason> refusal = isChanged ? std::nullopt : refusalOfMask(call, ports, chosen)) {
        trace.verdict.why = std::move(*refusal);
        return;
    }
    if (passed.empty()) {
        trace.verdict.why = {&kNone, std::nullopt, {{"refusals", refusalsBefore({}, trace)}}};
    } else {
        trace.verdict = {
            .status = Status::Exact,
            .selected = passed.front(),
            .fellBack = chosen == kMath,
            .why = chosen == kMath ? onMath(call, trace) : Reason{&kChosen, std::nullopt, {{"backend", chosen}}}};
        if (passed.size() > 1) trace.verdict.decidedBy = {&kFirst, std::nullopt, {{"order", listed(order)}}};
    }
    if (change && !isChanged) addAdvice(*change, chosen, trace);
}

}  // namespace kernelscope::pytorch
