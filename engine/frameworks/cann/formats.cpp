#include "engine/frameworks/cann/formats.h"

#include <algorithm>

#include "engine/base/text.h"

namespace kernelscope::cann {
namespace {

std::vector<Symbol> symbolsOf(std::string_view words) {
    std::vector<Symbol> symbols;
    for (const std::string_view word : split(words, ' ')) symbols.emplace_back(word);
    return symbols;
}

void roundUp(Dim& dim, Dim block) {
    if (isKnown(dim) && dim < INT64_MAX - block) dim = (dim + block - 1) / block * block;
}

}  // namespace

std::span<const Symbol> heavyFormats() {
    static const std::vector<Symbol> kFormats = symbolsOf(
        "NC1HWC0_C04 NC1HWC0 C1HWNCoC0 FRACTAL_Z FRACTAL_NZ NDC1HWC0 FRACTAL_Z_3D FRACTAL_Z_3D_TRANSPOSE FRACTAL_Z_C04 "
        "FRACTAL_Z_WINO C1HWC0 FRACTAL_NZ_C0_2 FRACTAL_NZ_C0_4 FRACTAL_NZ_C0_8 FRACTAL_NZ_C0_16 FRACTAL_NZ_C0_32");
    return kFormats;
}

std::span<const Symbol> plainFormats() {
    static const std::vector<Symbol> kFormats = symbolsOf("ND NCHW NHWC HWCN CHWN NDHWC NCDHW DHWCN DHWNC");
    return kFormats;
}

bool isHeavy(Symbol format) { return format != kNd && std::ranges::count(heavyFormats(), format) > 0; }

bool isPlain(Symbol format) { return std::ranges::find(plainFormats(), format) != plainFormats().end(); }

int axesOf(Symbol format) {
    const std::string_view name = format.view();
    if (format == kNd || name.starts_with("FRACTAL_NZ")) return 0;
    return name.find('D') != std::string_view::npos ? 5 : 4;
}

Symbol formatNamed(std::string_view name) {
    name = trimmed(name);
    if (name.starts_with("FORMAT_")) name.remove_prefix(7);
    return name.empty() || kDefaultFormat == name ? kNd : Symbol(name);
}

DType dtypeNamed(std::string_view name) {
    std::string word = lowered(trimmed(name));
    if (word.starts_with("dt_")) word.erase(0, 3);
    if (word.empty() || word == "undefined" || word == "null" || word == "n/a") return DType::Unknown;
    if (word == "float") return DType::Float32;
    const std::optional<DType> known = parseDType(word);
    return known ? *known : namedDType(word);
}

Dim c0Of(DType dtype) {
    if (dtype == DType::Int8 || dtype == DType::UInt8) return 2 * kBlock;
    return nameOf(dtype) == "int4" ? 4 * kBlock : kBlock;
}

bool isHalf(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

bool isConvertible(DType dtype) { return dtype == DType::Float32 || isHalf(dtype); }

std::optional<Shape> paddedShape(const Shape& shape, Port port) {
    if (!isHeavy(port.format)) return shape;
    if (!shape.ranked || shape.rank() == 0) return std::nullopt;
    Shape padded = shape;
    std::vector<Dim>& dims = padded.dims;
    if (axesOf(port.format) == 0) {
        roundUp(dims.back(), c0Of(port.dtype));
        if (dims.size() > 1) roundUp(dims[dims.size() - 2], kBlock);
        return padded;
    }
    // A short shape starts with its channels.
    roundUp(dims[dims.size() >= 4 ? 1 : 0], c0Of(port.dtype));
    if (port.format.view().starts_with("FRACTAL_Z") && dims.size() >= 4) roundUp(dims.front(), kBlock);
    return padded;
}

}  // namespace kernelscope::cann
