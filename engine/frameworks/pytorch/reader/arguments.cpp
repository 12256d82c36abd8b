#include "engine/frameworks/pytorch/reader/arguments.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/promotion.h"

namespace kernelscope::pytorch {
namespace {

/// `Mul(Integer(32), Symbol('s27', positive=True))` becomes `Mul(32, s27)`.
std::string shortened(std::string_view expression) {
    constexpr std::string_view kSymbol = "Symbol('", kInteger = "Integer(";
    std::string text;
    while (!expression.empty()) {
        const bool isSymbol = expression.starts_with(kSymbol);
        const std::size_t close = isSymbol || expression.starts_with(kInteger) ? expression.find(')') : 0;
        if (close == std::string_view::npos) break;
        const std::string_view inner =
            close == 0 ? expression.substr(0, 1) : expression.substr(kSymbol.size(), close - kSymbol.size());
        text += isSymbol ? inner.substr(0, inner.find('\'')) : inner;
        expression.remove_prefix(close + 1);
    }
    return text;
}

/// A symbolic number stands as its name.
Json plain(const Json& value) {
    if (value.members().size() == 1) return value.members().front().value;
    Json result = value;
    if (!value.isArray()) return result;
    for (Json& item : result.editItems()) item = plain(item);
    return result;
}

}  // namespace

DType dtypeOfCode(std::int64_t code) {
    static const std::map<std::int64_t, std::string_view> kNames{{1, "uint8"},           {2, "int8"},
                                                                 {3, "int16"},           {4, "int32"},
                                                                 {5, "int64"},           {6, "float16"},
                                                                 {7, "float32"},         {8, "float64"},
                                                                 {9, "complex32"},       {10, "complex64"},
                                                                 {11, "complex128"},     {12, "bool"},
                                                                 {13, "bfloat16"},       {28, "uint16"},
                                                                 {29, "float8e4m3fn"},   {30, "float8e5m2"},
                                                                 {31, "float8e4m3fnuz"}, {32, "float8e5m2fnuz"},
                                                                 {33, "float8e8m0"},     {34, "uint32"},
                                                                 {35, "uint64"}};
    const auto found = kNames.find(code);
    return found == kNames.end() ? DType::Unknown : dtypeNamed(found->second);
}

Size sizeOf(const Json& size) {
    const Json* expression = size.find("as_expr");
    if (!expression) return {size["as_int"].asInt()};
    return {(*expression)["hint"]["as_int"].asInt(), shortened((*expression)["expr_str"].text())};
}

std::vector<std::string_view> tensorsIn(const Json& argument) {
    std::vector<std::string_view> names;
    for (const Json* single : {&argument["as_tensor"], &argument["as_optional_tensor"]["as_tensor"]}) {
        if (!single->isNull()) names.push_back((*single)["name"].text());
    }
    for (const Json& tensor : argument["as_tensors"].items()) names.push_back(tensor["name"].text());
    for (const Json& tensor : argument["as_optional_tensors"].items())
        names.push_back(tensor["as_tensor"]["name"].text());
    for (const Json& list : argument["as_nested_tensors"].items()) {
        for (const Json& tensor : list.items()) names.push_back(tensor["name"].text());
    }
    return names;
}

Json attributeOf(const Json& argument) {
    if (argument.members().empty()) return {};
    const JsonMember& only = argument.members().front();
    if (only.key == "as_none" || only.key == "as_graph" || only.key == "as_optional_tensor") return {};
    if (only.key == "as_scalar_type") return nameOf(dtypeOfCode(only.value.asInt().value_or(0)));
    return only.key == "as_device" ? only.value["type"] : plain(only.value);
}

std::string scopeOf(const Json& metadata) {
    const std::string_view stack = metadata["nn_module_stack"].text();
    const std::vector<std::string_view> parts = split(stack.substr(stack.rfind(';') + 1), ',');
    // A key, a path and a type. A comma in a module's name stands in both of the first two.
    const auto path = std::span(parts).first(parts.empty() ? 0 : parts.size() - 1);
    std::string scope = path.size() < 2 ? "" : fmt::format("{}", fmt::join(path.subspan(path.size() / 2), ","));
    if (scope.starts_with("_empty_nn_module")) return {};
    std::ranges::replace(scope, '.', '/');
    return scope.empty() ? scope : scope + '/';
}

std::string sourceLineOf(const Json& metadata) {
    const std::vector<std::string_view> lines = split(metadata["stack_trace"].text(), '\n');
    for (std::size_t index = lines.size(); index-- > 0;) {
        const std::vector<std::string_view> parts = split(trimmed(lines[index]), '"');
        if (parts.size() < 3 || parts[0] != "File ") continue;
        std::string path = '/' + std::string(parts[1]);
        std::ranges::replace(path, '\\', '/');
        if (path.find("/torch/") != std::string::npos) continue;
        const std::vector<std::string_view> words = split(parts[2], ' ');
        const std::string_view number = words.size() > 2 ? words[2].substr(0, words[2].find(',')) : "";
        return std::string(trimmed(
            fmt::format("{}:{} {}", parts[1], number, index + 1 < lines.size() ? trimmed(lines[index + 1]) : "")));
    }
    return {};
}

}  // namespace kernelscope::pytorch
