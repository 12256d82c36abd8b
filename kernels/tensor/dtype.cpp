#include "kernels/tensor/dtype.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "kernels/tensor/symbol.h"

namespace kernelscope {
namespace {

struct Spelling {
    std::string_view name, shortName;
    int bits;
};

// In the order of the enumerators.
constexpr auto kEnumerated = std::to_array<Spelling>({
    {"unknown", "?", 0},    {"bool", "bool", 8},    {"int8", "i8", 8},        {"int16", "i16", 16},
    {"int32", "i32", 32},   {"int64", "i64", 64},   {"uint8", "u8", 8},       {"uint16", "u16", 16},
    {"uint32", "u32", 32},  {"uint64", "u64", 64},  {"float16", "f16", 16},   {"bfloat16", "bf16", 16},
    {"float32", "f32", 32}, {"float64", "f64", 64}, {"complex64", "c64", 64}, {"complex128", "c128", 128},
    {"string", "str", 0},   {"float", "float", 32}, {"blank", "-", 0},
});

constexpr auto kNamedTypes = std::to_array<Spelling>({
    {"complex32", "", 32},
    {"float8e4m3fn", "", 8},
    {"float8e4m3fnuz", "", 8},
    {"float8e5m2", "", 8},
    {"float8e5m2fnuz", "", 8},
    {"float8e8m0", "", 8},
    {"float6e2m3", "", 6},
    {"float6e3m2", "", 6},
    {"float4e2m1", "", 4},
    {"int4", "", 4},
    {"uint4", "", 4},
    {"int2", "", 2},
    {"uint2", "", 2},
});

constexpr auto kAliases = std::to_array<std::pair<std::string_view, DType>>({
    {"fp16", DType::Float16},
    {"half", DType::Float16},
    {"fp32", DType::Float32},
    {"single", DType::Float32},
    {"fp64", DType::Float64},
    {"double", DType::Float64},
    {"boolean", DType::Bool},
    {"bool_", DType::Bool},
    {"long", DType::Int64},
    {"short", DType::Int16},
    {"ktypeunknown", DType::Unknown},
});

constexpr auto kModulePrefixes = std::to_array<std::string_view>(
    {"knumbertype", "mindspore.", "mstype.", "ms.", "paddle.", "torch.", "numpy.", "np.", "tf."});
constexpr auto kContainers =
    std::to_array<std::string_view>({"seq(", "optional(", "map(", "sparse_tensor(", "opaque("});

constexpr std::uint32_t kFirstNamed = 256;

std::uint32_t numberOf(DType dtype) { return static_cast<std::uint32_t>(dtype); }

std::optional<DType> enumerated(std::string_view name, std::string_view Spelling::* column) {
    const auto found = std::ranges::find(kEnumerated, name, column);
    if (found == kEnumerated.end()) return std::nullopt;
    return static_cast<DType>(found - kEnumerated.begin());
}

std::string normalised(std::string_view text) {
    std::string result;
    for (const unsigned char letter : text) {
        if (!std::isspace(letter)) result += static_cast<char>(std::tolower(letter));
    }
    for (const std::string_view prefix : kModulePrefixes) {
        if (result.starts_with(prefix)) return result.substr(prefix.size());
    }
    return result;
}

}  // namespace

DType namedDType(std::string_view name) {
    if (const auto dtype = enumerated(name, &Spelling::name)) return *dtype;
    return static_cast<DType>(kFirstNamed + Symbol(name).id());
}

std::optional<DType> parseDType(std::string_view text) {
    if (const auto dtype = enumerated(text, &Spelling::name)) return dtype;
    const std::string name = normalised(text);
    if (const auto dtype = enumerated(name, &Spelling::name)) return dtype;
    if (const auto dtype = enumerated(name, &Spelling::shortName)) return dtype;
    for (const auto& [alias, dtype] : kAliases) {
        if (alias == name) return dtype;
    }
    const bool container = name.ends_with(')') && std::ranges::any_of(kContainers, [&](std::string_view kind) {
                               return name.starts_with(kind);
                           });
    if (container || std::ranges::find(kNamedTypes, name, &Spelling::name) != kNamedTypes.end())
        return namedDType(name);
    return std::nullopt;
}

std::string_view nameOf(DType dtype) {
    if (numberOf(dtype) >= kFirstNamed) return Symbol::withId(numberOf(dtype) - kFirstNamed).view();
    return kEnumerated.at(numberOf(dtype)).name;
}

std::string_view shortNameOf(DType dtype) {
    return numberOf(dtype) >= kFirstNamed ? nameOf(dtype) : kEnumerated.at(numberOf(dtype)).shortName;
}

std::vector<std::string_view> dtypeNames() {
    std::vector<std::string_view> names;
    for (const Spelling& spelling : kEnumerated) {
        if (spelling.name != nameOf(DType::Blank)) names.push_back(spelling.name);
    }
    for (const Spelling& spelling : kNamedTypes) names.push_back(spelling.name);
    return names;
}

int bitsOf(DType dtype) {
    if (numberOf(dtype) < kFirstNamed) return kEnumerated.at(numberOf(dtype)).bits;
    const auto found = std::ranges::find(kNamedTypes, nameOf(dtype), &Spelling::name);
    return found == kNamedTypes.end() ? 0 : found->bits;
}

bool isFloat(DType dtype) { return (dtype >= DType::Float16 && dtype <= DType::Float64) || dtype == DType::Float; }
bool isSignedInteger(DType dtype) { return dtype >= DType::Int8 && dtype <= DType::Int64; }
bool isUnsignedInteger(DType dtype) { return dtype >= DType::UInt8 && dtype <= DType::UInt64; }
bool isInteger(DType dtype) { return isSignedInteger(dtype) || isUnsignedInteger(dtype); }
bool isComplex(DType dtype) { return dtype == DType::Complex64 || dtype == DType::Complex128; }

}  // namespace kernelscope
