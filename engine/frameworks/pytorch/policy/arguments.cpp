#include "engine/frameworks/pytorch/policy/arguments.h"

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/policy/attention_call.h"
#include "engine/frameworks/pytorch/promotion.h"

namespace kernelscope::pytorch {
namespace {

constexpr Rule kOverflows{"pytorch.number-overflows",
                          "{op} is to write the number {number} into a tensor of {dtype}, which cannot hold it, and "
                          "throws. Use the limits of the tensor's own dtype: torch.finfo(x.dtype)",
                          "TypeCast.h: checked_convert", Rule::Role::Plain, "The number of {op} overflows {dtype}"};

}  // namespace

std::optional<bool> takesLenientWay(const Query& query) {
    const Json& attributes = query.attributes;
    if (query.op == "pad") return attributes["mode"].isNull() || attributes["mode"].text() == "constant";
    if (query.op.view().find("dropout") != std::string_view::npos && !attributes["train"].isTrue()) return true;
    if (query.op != "cdist" || query.inputs.size() < 2) return std::nullopt;
    // It multiplies matrices for the Euclidean distance of more than 25 points.
    const std::int64_t mode = attributes["compute_mode"].asInt().value_or(0);
    const Dim first = sizeAt(query.inputs[0].type.shape, -2), second = sizeAt(query.inputs[1].type.shape, -2);
    if (attributes["p"].asNumber().value_or(2) != 2 || mode != 0)
        return attributes["p"].asNumber().value_or(2) == 2 && mode == 1;
    return isKnown(first) && isKnown(second) ? std::optional(std::max(first, second) > 25) : std::nullopt;
}

std::optional<Reason> refusalOfNumber(const Query& query, DType dtype) {
    constexpr double kMostFloat16 = 65504, kMostBFloat16 = 0x1.fep127;
    constexpr std::array kStarts{"masked_fill", "index_fill",   "fill",  "full", "new_full",
                                 "pad",         "constant_pad", "clamp", "clip"};
    if (!isHalf(dtype) ||
        std::ranges::none_of(kStarts, [&query](const char* start) { return query.op.view().starts_with(start); }))
        return std::nullopt;
    for (const std::string_view name : {"value", "fill_value", "min", "max"}) {
        const double number = query.attributes[name].asNumber().value_or(0);
        if (std::isfinite(number) && std::abs(number) > (dtype == DType::Float16 ? kMostFloat16 : kMostBFloat16))
            return Reason{&kOverflows,
                          std::nullopt,
                          {{"op", query.op}, {"number", fmt::format("{:g}", number)}, {"dtype", dtype}}};
    }
    return std::nullopt;
}

}  // namespace kernelscope::pytorch
