#include "engine/frameworks/pytorch/policy/attention_changes.h"

#include <algorithm>
#include <functional>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/fix_code.h"
#include "engine/frameworks/pytorch/promotion.h"

namespace kernelscope::pytorch {
namespace {

constexpr int kKeepsResult = 2, kRounds = 7, kChangesResult = 10;

struct Step {
    int cost = kKeepsResult;
    std::string words, code;
    std::function<void(AttentionCall&)> apply;
};

std::array<Shape*, 3> tensorsOf(AttentionCall& call) { return {&call.query, &call.key, &call.value}; }

void addLayoutSteps(const AttentionCall& call, std::vector<Step>& steps) {
    const std::size_t rank = call.query.rank();
    if (rank < 4 && call.key.rank() == rank && call.value.rank() == rank) {
        steps.push_back({.words = "give query, key and value 4 dimensions",
                         .code = fmt::format("q, k, v = (t[{}] for t in (q, k, v))", rank == 3 ? "None" : "None, None"),
                         .apply = [](AttentionCall& changed) {
                             for (Shape* shape : tensorsOf(changed))
                                 shape->dims.insert(shape->dims.begin(), 4 - shape->rank(), 1);
                         }});
    }
    const auto batchOf = [](const Shape& shape) {
        return Shape(std::vector(shape.dims.begin(), shape.dims.end() - 3));
    };
    if (rank > 4 && call.key.rank() == rank && call.value.rank() == rank && (!call.mask || call.mask->rank() == 2) &&
        batchOf(call.key) == batchOf(call.query) && batchOf(call.value) == batchOf(call.query)) {
        steps.push_back({.words = "merge the leading dimensions of query, key and value into one batch",
                         .code = "q, k, v = (t.flatten(0, -4) for t in (q, k, v))",
                         .apply = [batchOf](AttentionCall& changed) {
                             for (Shape* shape : tensorsOf(changed)) {
                                 *shape = {batchOf(*shape).elements().value_or(kUnknownDim), sizeAt(*shape, -3),
                                           sizeAt(*shape, -2), sizeAt(*shape, -1)};
                             }
                         }});
    }
    steps.push_back({.words = "make query, key and value contiguous",
                     .code = "q, k, v = (t.clone(memory_format=torch.contiguous_format) for t in (q, k, v))",
                     .apply = [](AttentionCall& changed) {
                         changed.lastStrides = {1, 1, 1, changed.lastStrides[3]};
                         changed.storageOffsets = {};
                     }});
}

void addSizeSteps(const AttentionCall& call, std::vector<Step>& steps) {
    const Dim heads = sizeAt(call.query, -3), keyHeads = sizeAt(call.key, -3), valueHeads = sizeAt(call.value, -3);
    if (std::min(call.key.rank(), call.value.rank()) >= 3 && keyHeads > 0 && valueHeads > 0 && heads % keyHeads == 0 &&
        heads % valueHeads == 0) {
        steps.push_back({.words = fmt::format("repeat the heads of key and value up to the query's {}", heads),
                         .code = "k, v = (t.repeat_interleave(q.size(-3) // t.size(-3), -3) for t in (k, v))",
                         .apply = [heads](AttentionCall& changed) {
                             for (Shape* shape : {&changed.key, &changed.value}) shape->dims[shape->rank() - 3] = heads;
                         }});
    }
    if (call.query.rank() == 4 && call.key.rank() == 4 && call.value.rank() == 4) {
        const Dim batch = std::max({call.query[0], call.key[0], call.value[0]});
        steps.push_back({.words = fmt::format("expand query, key and value to the batch size {}", batch),
                         .code = fmt::format("q, k, v = (t.expand({}, -1, -1, -1) for t in (q, k, v))", batch),
                         .apply = [batch](AttentionCall& changed) {
                             for (Shape* shape : tensorsOf(changed)) shape->dims[0] = batch;
                         }});
    }
    const Dim head = sizeAt(call.query, -1), value = sizeAt(call.value, -1);
    const Dim padded = (std::min<Dim>(std::max(head, value), INT32_MAX) + 7) / 8 * 8;
    if (padded == head && padded == value) return;
    steps.push_back(
        {.cost = kKeepsResult + 1,
         .words = fmt::format("pad the head size to {} with zeros, keep the scale of {}, and cut the result back to {}",
                              padded, head, value),
         .code = fmt::format("options.setdefault(\"scale\", {} ** -0.5); "
                             "q, k, v = (F.pad(t, (0, {} - t.size(-1))) for t in (q, k, v))",
                             head, padded),
         .apply = [padded](AttentionCall& changed) {
             for (std::size_t index = 0; index < 3; ++index) {
                 tensorsOf(changed)[index]->dims.back() = padded;
                 changed.storageOffsets[index] = 0;
             }
         }});
}

void addMaskSteps(const AttentionCall& call, std::vector<Step>& steps) {
    if (!call.mask) return;
    steps.push_back({.words = "give the mask 4 dimensions and make it contiguous",
                     .code = "mask = mask[(None,) * (4 - mask.dim())].clone(memory_format=torch.contiguous_format)",
                     .apply = [](AttentionCall& changed) {
                         while (changed.mask->rank() < 4) changed.mask->dims.insert(changed.mask->dims.begin(), 1);
                         changed.lastStrides[3] = 1;
                     }});
    steps.push_back({kChangesResult, "detach the mask, if it need not be trained", "mask = mask.detach()",
                     [](AttentionCall& changed) { changed.maskNeedsGradient = false; }});
    steps.push_back({kChangesResult + 1, "pass no mask, if it hides nothing or is_causal can stand for it",
                     "mask = None", [](AttentionCall& changed) { changed.mask.reset(); }});
}

std::vector<Step> stepsFor(const AttentionCall& call, const Options& options) {
    std::vector<Step> steps;
    addLayoutSteps(call, steps);
    addSizeSteps(call, steps);
    addMaskSteps(call, steps);
    // bfloat16 keeps the range of float32, but needs a newer device.
    const DType half = options.capability >= 80 ? DType::BFloat16 : DType::Float16;
    for (const DType dtype : {DType::Float32, half}) {
        if (!isFloat(call.dtype) || dtype == call.dtype) continue;
        steps.push_back(
            {bitsOf(dtype) > bitsOf(call.dtype) ? kKeepsResult + 2 : kRounds + (dtype == half),
             fmt::format("cast query, key and value to {}", dtype),
             fmt::format(
                 "q, k, v = (t.to({}) for t in (q, k, v)){}", pythonNameOf(dtype),
                 call.mask ? "; mask = mask if mask is None or mask.dtype == torch.bool else mask.to(q.dtype)" : ""),
             [dtype](AttentionCall& changed) {
                 changed.dtype = dtype;
                 changed.storageOffsets = {};
             }});
    }
    if (call.dropout > 0) {
        steps.push_back({kChangesResult, "set dropout_p to 0, as it should be outside training",
                         "options[\"dropout_p\"] = 0.0", [](AttentionCall& changed) { changed.dropout = 0; }});
    }
    return steps;
}

int speedOf(Symbol backend) { return backend == kFlash || backend == kCudnn ? 2 : backend == kEfficient ? 1 : 0; }

}  // namespace

std::optional<AttentionChange> smallestChange(const AttentionCall& call, Symbol now, const Options& options) {
    if (speedOf(now) == speedOf(kFlash)) return std::nullopt;
    const std::vector<Step> steps = stepsFor(call, options);
    std::optional<AttentionChange> best;
    int least = INT32_MAX;
    for (unsigned set = 1; set < 1U << steps.size(); ++set) {
        std::vector<const Step*> taken;
        int cost = 0;
        for (std::size_t index = 0; index < steps.size(); ++index) {
            if ((set >> index & 1U) != 0) cost += taken.emplace_back(&steps[index])->cost;
        }
        if (cost >= least) continue;
        AttentionCall changed = call;
        for (const Step* step : taken) step->apply(changed);
        const Symbol wins = chosenBackend(changed, options);
        if (speedOf(wins) <= speedOf(now)) continue;
        least = cost;
        best = {wins, std::move(changed)};
        for (const Step* step : taken) {
            const bool isFirst = step == taken.front();
            best->words += (isFirst ? "" : "; and ") + step->words;
            best->code += (isFirst ? "" : "\n") + step->code;
        }
    }
    return best;
}

}  // namespace kernelscope::pytorch
