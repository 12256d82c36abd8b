#include "engine/frameworks/paddle_3/reader/program_values.h"

#include <map>

#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/frameworks/paddle_3/op_table.h"

namespace kernelscope::paddle3 {
namespace {

/// `0.t_f32`.
DType dtypeOf(std::string_view tag) {
    static const std::map<std::string_view, std::string_view> kNames{
        {"bool", "bool"},        {"i8", "int8"},
        {"i16", "int16"},        {"i32", "int32"},
        {"i64", "int64"},        {"index", "int64"},
        {"ui8", "uint8"},        {"f16", "float16"},
        {"bf16", "bfloat16"},    {"f32", "float32"},
        {"f64", "float64"},      {"c64", "complex64"},
        {"c128", "complex128"},  {"f8e4m3fn", "float8e4m3fn"},
        {"f8e5m2", "float8e5m2"}};
    const auto found = kNames.find(tag.substr(tag.find('_') + 1));
    return found == kNames.end() ? DType::Unknown : dtypeNamed(found->second);
}

TensorType tensorOf(const JsonField& type) {
    const Json::Array& parts = type.json()["D"].items();
    if (parts.size() < 2) return {};
    TensorType tensor{dtypeOf(parts[0]["#"].text()), Shape(parts[1].asInts().value_or(std::vector<Dim>()))};
    if (tensor.shape.rank() > limits::kRank)
        type.fail(fmt::format("a tensor has more than {} dimensions", limits::kRank));
    for (Dim& size : tensor.shape.dims) size = std::max(size, kUnknownDim);
    return tensor;
}

Json valueOf(const Json& attribute) {
    const std::string_view kind = attribute["#"].text();
    const Json& data = attribute["D"];
    if (const Json* special = attribute.find("VD")) return lowered(special->text());
    if (kind.ends_with(".a_place")) {
        const auto type = data.items().empty() ? 0 : data.items().front().asInt().value_or(0);
        return type == 0 ? Json() : type == 1 ? "cpu" : type == 2 ? "gpu" : "other";
    }
    // A scalar is its dtype and then its number.
    if (kind.ends_with(".a_scalar") && data.items().size() == 2) return data.items().back();
    if (!kind.ends_with(".a_array")) return data;
    Json items = Json::Array();
    for (const Json& item : data.items()) items.push(valueOf(item));
    return items;
}

}  // namespace

std::vector<TensorType> typesOf(const JsonField& type) {
    const std::string_view tag = type["#"].text();
    if (tag.empty() || tag == "NULL") return {};
    if (!tag.ends_with(".t_vec")) return {tensorOf(type)};
    const JsonField items = type["D"];
    std::vector<TensorType> types;
    for (std::size_t index = 0; index < items.size(); ++index) types.push_back(tensorOf(items.at(index)));
    return types;
}

Json attributesOf(const Json& list) {
    Json attributes;
    for (const Json& attribute : list.items()) {
        if (Json value = valueOf(attribute["AT"]); !value.isNull())
            attributes.set(attribute["N"].text(), std::move(value));
    }
    return attributes;
}

}  // namespace kernelscope::paddle3
