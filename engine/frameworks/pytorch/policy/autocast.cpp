#include "engine/frameworks/pytorch/policy/autocast.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/promotion.h"

namespace kernelscope::pytorch {
namespace {

constexpr std::string_view kSource = "autocast_mode.h: WrapFunction_";

constexpr Rule kLower{"pytorch.autocast-lower", "autocast runs {op} in {dtype}, as it was asked to", kSource,
                      Rule::Role::Deliberate};
constexpr Rule kFloat32{"pytorch.autocast-float32", "autocast runs {op} in float32, which it needs for its range",
                        kSource, Rule::Role::Deliberate};
constexpr Rule kWidest{"pytorch.autocast-widest", "autocast gives the inputs of {op} the widest of their dtypes",
                       kSource, Rule::Role::Deliberate};
constexpr Rule kOtherHalf{
    "pytorch.autocast-other-half",
    "{port} of {op} is {own}, which autocast to {dtype} cannot rank: use one 16-bit float throughout",
    "autocast_mode.h: prioritize", Rule::Role::Plain, "{op} gets {own} under {dtype} autocast"};
constexpr Rule kBanned{
    "pytorch.autocast-banned",
    "{op} throws under autocast: use binary_cross_entropy_with_logits, or turn autocast off around it",
    "autocast_mode.cpp: binary_cross_entropy_banned", Rule::Role::Plain, "{op} is unsafe to autocast"};
constexpr Rule kOtherDevice{"pytorch.autocast-other-device",
                            "the model's own autocast around {op} names {named}, so it does nothing on {device}",
                            kSource};

constexpr Rule kVaries{"pytorch.autocast-varies",
                       "{op} calls an op that autocast changes only for some arguments, and is taken to do so here",
                       ""};

/// On the CPU, einsum goes low only through bmm, which it calls to sum over a letter of two operands.
bool contracts(std::string_view equation) {
    const std::size_t arrow = equation.find("->");
    const std::string_view result = arrow == std::string_view::npos ? "" : equation.substr(arrow);
    const std::vector<std::string_view> operands = split(equation.substr(0, arrow), ',');
    return std::ranges::any_of(equation, [&](unsigned char letter) {
        const auto has = [letter](std::string_view text) { return text.find(static_cast<char>(letter)) != text.npos; };
        return std::isalpha(letter) && !has(result) && std::ranges::count_if(operands, has) > 1;
    });
}

bool isEligible(DType dtype) { return (isFloat(dtype) || isFloat8(dtype)) && dtype != DType::Float64; }

/// The model's own region outranks what stands around the whole call. One that turns autocast off mostly names the
/// device of a tensor, which the export froze, so it holds on any.
DType lowDTypeFor(const Query& query, const Options& options, Autocast& result) {
    const std::string_view own = query.attributes["autocast"].text(),
                           named = query.attributes["autocast_device"].text();
    if (own == "off") return DType::Unknown;
    if (own.empty()) return options.autocast;
    if (named.empty() || equalIgnoringCase(named, options.device.view())) return dtypeNamed(own);
    result.note = {&kOtherDevice, {}, {{"op", query.op}, {"named", std::string(named)}, {"device", options.device}}};
    return options.autocast;
}

}  // namespace

Autocast autocastOf(const Query& query, const Overload& overload, const Options& options) {
    Autocast result;
    for (const QueryInput& input : query.inputs)
        result.inputs.push_back(input.present ? input.type : TensorType{DType::Blank});
    const DType low = lowDTypeFor(query, options, result);
    const std::string_view kind = overload.autocastClass();
    result.isConsulted = low != DType::Unknown && !kind.empty();
    if (!result.isConsulted || (kind == "float32_result" && query.attributes["dtype"].isString())) return result;
    std::vector<Arg> args{{"op", query.op}, {"dtype", low}};
    if (overload.probe("autocast_varies").isTrue()) {
        if (query.op != "einsum") result.assumption = {&kVaries, {}, args};
        if (query.op == "einsum" && !contracts(query.attributes["equation"].text())) return result;
    }
    if (kind == "banned") return {.status = Status::Unmatched, .why = Reason{&kBanned, {}, args}};

    DType to = kind == "lower" || kind == "widest" ? low : DType::Float32;
    for (std::size_t index = 0; index < result.inputs.size() && kind == "widest"; ++index) {
        const DType own = result.inputs[index].dtype;
        if (own == DType::Float32) to = own;
        if (!isEligible(own) || own == low || to == DType::Float32) continue;
        args.push_back({"own", own});
        return {.status = Status::Unmatched, .why = Reason{&kOtherHalf, inputPort(index), args}};
    }
    for (TensorType& input : result.inputs) {
        if (!isEligible(input.dtype) || input.dtype == to) continue;
        input.dtype = to;
        result.status = to == low ? Status::Reduced : Status::Raised;
        result.why = {kind == "lower" ? &kLower : kind == "widest" ? &kWidest : &kFloat32, {}, args};
    }
    result.insertsCasts = kind != "float32_result";
    return result;
}

}  // namespace kernelscope::pytorch
