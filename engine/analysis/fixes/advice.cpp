#include <algorithm>
#include <cctype>
#include <set>

#include "engine/analysis/explanation.h"
#include "engine/analysis/fixes/proposal.h"
#include "engine/base/text.h"

namespace kernelscope::fixes {
namespace {

// The bits of a whole number that the dtype holds exactly.
int exactBits(DType dtype) {
    if (dtype == DType::Bool) return 1;
    if (isInteger(dtype)) return bitsOf(dtype) - (isSignedInteger(dtype) ? 1 : 0);
    return dtype == DType::BFloat16 ? 8 : dtype == DType::Float16 ? 11 : dtype == DType::Float64 ? 53 : 24;
}

bool isReal(DType dtype) { return dtype == DType::Bool || isInteger(dtype) || isFloat(dtype); }

std::string riskOf(DTypeChange change) {
    const auto [from, to] = change;
    switch (lossOf(from, to)) {
        case Loss::None: return {};
        case Loss::Rounding:
            return fmt::format("{} to {} rounds to about {} digits.", from, to, exactBits(to) * 3 / 10);
        case Loss::HalfRange: return fmt::format("{} to {} keeps about 3 digits and overflows above 65504.", from, to);
        case Loss::Overflow:
            return isFloat(to)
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

std::string identifierOf(std::string_view name) {
    std::string identifier(shortName(name));
    std::ranges::replace_if(
        identifier, [](unsigned char letter) { return letter < 0x80 && !std::isalnum(letter); }, '_');
    return std::isdigit(static_cast<unsigned char>(identifier.front())) ? "_" + identifier : identifier;
}

std::string spellingOf(std::string_view dialect, DType dtype) {
    if (dialect == "paddle") return fmt::format("\"{}\"", dtype);
    if (dialect != "onnx") return fmt::format("mindspore.{}{}", dtype, dtype == DType::Bool ? "_" : "");
    std::string name(dtype == DType::Float32 ? "float" : dtype == DType::Float64 ? "double" : nameOf(dtype));
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
    return "TensorProto." + name;
}

}  // namespace

Loss lossOf(DType from, DType to) {
    if (from == to) return Loss::None;
    if (isComplex(from))
        return !isComplex(to) ? Loss::Truncation : bitsOf(to) < bitsOf(from) ? Loss::Rounding : Loss::None;
    if (!isReal(from) || !isReal(to) || to == DType::Bool || (isFloat(from) && !isFloat(to))) return Loss::Truncation;
    if (isFloat(from) && to == DType::Float16) return Loss::HalfRange;
    if (isFloat(from)) return exactBits(to) >= exactBits(from) ? Loss::None : Loss::Rounding;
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
        return std::tuple(isFloat(to) != isFloat(dtype) || loss == Loss::Truncation, loss, to == BFloat16,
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
    if (sentences.empty()) sentences.emplace_back("No value loses precision on the way in.");
    for (std::size_t index = 0; index < std::min(before.graph.outputs.size(), after.graph.outputs.size()); ++index) {
        const DType now = after.graph.typeOf(after.graph.outputs[index]).dtype;
        if (now == before.graph.typeOf(before.graph.outputs[index]).dtype) continue;
        sentences.push_back(
            fmt::format("The graph's output {} becomes {}.", after.graph.referenceTo(after.graph.outputs[index]), now));
        break;
    }
    return fmt::format("{}", fmt::join(sentences, " "));
}

std::string castLine(std::string_view dialect, std::string_view name, DType to) {
    if (dialect == "onnx") {
        return fmt::format("helper.make_node(\"Cast\", [{}], [{}], to={})", Json(name).dump(),
                           Json(fmt::format("{}_{}", name, shortNameOf(to))).dump(), spellingOf(dialect, to));
    }
    return fmt::format("{0} = {1}.cast({0}, {2})", identifierOf(name), dialect == "paddle" ? "paddle" : "ops",
                       spellingOf(dialect, to));
}

std::string sourceLine(std::string_view dialect, const Node& source, DType to) {
    const std::string name = identifierOf(source.name), dtype = spellingOf(dialect, to);
    if (dialect == "paddle") return fmt::format("{0} = paddle.to_tensor({0}, dtype={1})", name, dtype);
    if (dialect != "onnx")
        return source.kind == NodeKind::Weight ? fmt::format("{}.set_dtype({})", name, dtype)
                                               : fmt::format("{0} = Tensor({0}, {1})", name, dtype);
    if (source.kind == NodeKind::Input)
        return fmt::format("helper.make_tensor_value_info({}, {}, shape)", Json(source.name).dump(), dtype);
    return fmt::format("numpy_helper.from_array({}.astype(\"{}\"), {})", name, to, Json(source.name).dump());
}

std::string_view dialectOf(const Analysis& analysis) {
    return analysis.document->dialect.empty() ? analysis.policy->info().dialect : analysis.document->dialect;
}

}  // namespace kernelscope::fixes
