#include <algorithm>
#include <set>

#include "engine/analysis/fixes/proposal.h"
#include "engine/base/text.h"
#include "engine/ops/dialect.h"
#include "engine/run/comparison.h"
#include "kernels/cast/cast.h"

namespace kernelscope::fixes {
namespace {

bool isFloat8(DType dtype) { return nameOf(dtype).starts_with("float8e4") || nameOf(dtype).starts_with("float8e5"); }

// The bits of a whole number that the dtype holds exactly.
int exactBits(DType dtype) {
    if (dtype == DType::Bool) return 1;
    if (isFloat8(dtype)) return 4;
    if (isInteger(dtype)) return bitsOf(dtype) - (isSignedInteger(dtype) ? 1 : 0);
    return dtype == DType::BFloat16 ? 8 : dtype == DType::Float16 ? 11 : dtype == DType::Float64 ? 53 : 24;
}

bool isReal(DType dtype) { return dtype == DType::Bool || isInteger(dtype) || isAnyFloat(dtype); }

std::string riskOf(DTypeChange change) {
    const auto [from, to] = change;
    switch (lossOf(from, to)) {
        case Loss::None: return {};
        case Loss::Rounding:
            return fmt::format("{} to {} rounds to about {} digits.", from, to, exactBits(to) * 3 / 10);
        case Loss::HalfRange: return fmt::format("{} to {} keeps about 3 digits and overflows above 65504.", from, to);
        case Loss::Overflow:
            return isAnyFloat(to)
                       ? fmt::format("{} to {} is exact only up to 2^{}, and the op then computes in floating point.",
                                     from, to, exactBits(to))
                       : fmt::format("{} to {} can overflow.", from, to);
        case Loss::Truncation: break;
    }
    const std::string_view lost = isComplex(from)     ? "the imaginary part"
                                  : to == DType::Bool ? "all but whether a value is zero"
                                                      : "fractions, and can overflow";
    return fmt::format("{} to {} drops {}: use it only if your values allow.", from, to, lost);
}

std::int64_t weightBytes(const Graph& graph) {
    std::int64_t bytes = 0;
    for (const NodeId id : graph.sources()) {
        const TensorType& type = graph.typeOf({id});
        if (graph[id].kind == NodeKind::Weight) bytes += bytesOf(type.dtype, type.shape).value_or(0);
    }
    return bytes;
}

}  // namespace

bool isAnyFloat(DType dtype) { return isFloat(dtype) || isFloat8(dtype); }

Loss lossOf(DType from, DType to) {
    if (from == to) return Loss::None;
    if (isComplex(from))
        return !isComplex(to) ? Loss::Truncation : bitsOf(to) < bitsOf(from) ? Loss::Rounding : Loss::None;
    if (!isReal(from) || !isReal(to) || to == DType::Bool || (isAnyFloat(from) && !isAnyFloat(to)))
        return Loss::Truncation;
    if (isFloat8(to)) return Loss::Truncation;
    if (isFloat(from) && to == DType::Float16) return Loss::HalfRange;
    if (isAnyFloat(from)) return exactBits(to) >= exactBits(from) ? Loss::None : Loss::Rounding;
    return exactBits(to) >= exactBits(from) && !(isSignedInteger(from) && isUnsignedInteger(to)) ? Loss::None
                                                                                                 : Loss::Overflow;
}

std::vector<DType> substitutesFor(DType dtype) {
    using enum DType;
    std::vector<DType> others{Float32, Float16, Float64, BFloat16, Int32,  Int64, Int16,
                              Int8,    UInt8,   UInt16,  UInt32,   UInt64, Bool};
    std::erase(others, dtype);
    if (!isReal(dtype) && !isComplex(dtype)) return {};
    std::ranges::stable_sort(others, {}, [dtype](DType to) {
        const Loss loss = lossOf(dtype, to);
        // An integer op that computes in floating point may give other answers, even where the Cast itself is exact.
        return std::tuple(isAnyFloat(to) != isAnyFloat(dtype) || loss == Loss::Truncation, loss, to == BFloat16,
                          loss == Loss::None ? 0 : -exactBits(to));
    });
    return others;
}

Loss Proposal::loss() const {
    Loss worst = Loss::None;
    for (const auto [from, to] : changes) worst = std::max(worst, lossOf(from, to));
    return worst;
}

std::string riskOf(const Proposal& proposal, const Analysis& before, const Analysis& after) {
    std::vector<std::string> sentences;
    for (const DTypeChange change : std::set(proposal.changes.begin(), proposal.changes.end())) {
        if (std::string risk = riskOf(change); !risk.empty()) sentences.push_back(std::move(risk));
    }
    if (sentences.empty()) sentences.emplace_back("No value is converted to a narrower dtype.");
    if (const std::int64_t old = weightBytes(before.graph), now = weightBytes(after.graph); now > old + old / 10)
        sentences.push_back(fmt::format("The weights grow from {} to {}.", bytesText(old), bytesText(now)));
    const auto feedsOther = [&](NodeId id) {
        return before.graph[id].kind == NodeKind::Input && before.graph[id].subgraph == 0 && after.graph.contains(id) &&
               after.graph.typeOf({id}).dtype != before.graph.typeOf({id}).dtype;
    };
    if (before.document->modelFile && std::ranges::any_of(before.graph.sources(), feedsOther))
        sentences.emplace_back("Callers must feed the new dtype.");
    for (std::size_t index = 0; index < std::min(before.graph.outputs.size(), after.graph.outputs.size()); ++index) {
        const DType now = after.graph.typeOf(after.graph.outputs[index]).dtype;
        if (now == before.graph.typeOf(before.graph.outputs[index]).dtype) continue;
        sentences.push_back(
            fmt::format("The graph's output {} becomes {}.", after.graph.nameInModel(after.graph.outputs[index]), now));
        break;
    }
    return fmt::format("{}", fmt::join(sentences, " "));
}

std::string_view dialectOf(const Analysis& analysis) {
    return dialectNameOf(*analysis.document, analysis.policy->info().dialect);
}

OpLanguage languageOf(const Analysis& analysis) {
    return {dialectOf(analysis), analysis.document->target.options["opsets"]};
}

bool overflowsIn(const Graph& graph, Value value, DType to) {
    if (!value.present() || !graph[value.node].data || !graph[value.node].data->file.empty()) return false;
    const TensorType& type = graph.typeOf(value);
    const std::string& bytes = graph[value.node].data->bytes;
    if (!isReal(type.dtype) || !isReal(to) || !Tensor::canHold(type.dtype) || !Tensor::canHold(to) ||
        bytesOf(type.dtype, type.shape) != std::ssize(bytes))
        return false;
    const Tensor own = Tensor::fromBytes(type.dtype, type.shape, bytes.data(), bytes.size());
    const Deviation loss = compare(own, kernels::cast(own, to));
    return loss.breaks() || (isInteger(to) && loss.any());
}

}  // namespace kernelscope::fixes
