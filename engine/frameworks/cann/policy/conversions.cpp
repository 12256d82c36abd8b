#include "engine/frameworks/cann/policy/conversions.h"

#include <utility>

#include "engine/frameworks/cann/formats.h"

namespace kernelscope::cann {
namespace {

const Symbol kCast{"Cast"}, kTransData{"TransData"}, kTranspose{"Transpose"};

}  // namespace

std::vector<ConversionStep> stepsBetween(Port from, Port to, Symbol origin) {
    std::vector<ConversionStep> steps;
    if (from == to || from.dtype == DType::Unknown || to.dtype == DType::Unknown) return steps;
    for (Port* end : {&from, &to}) {
        if (end->format == kDefaultFormat || end->format == kNd) end->format = origin;
    }
    Port now = from;
    const auto step = [&](ConversionKind kind, Symbol op, Port next) {
        if (next != now) steps.push_back({kind, op, std::exchange(now, next), next});
    };
    const auto cast = [&] { step(ConversionKind::Cast, kCast, {to.dtype, now.format}); };
    // Blocks of another size are another layout, so such a Cast can only be made on the plain tensor.
    const bool changesBlocks = c0Of(from.dtype) != c0Of(to.dtype);
    const int growth = bitsOf(to.dtype) - bitsOf(from.dtype);
    if (!changesBlocks && (growth < 0 || (growth == 0 && isHeavy(to.format)))) cast();
    if (from.format != to.format || changesBlocks) {
        if (!isPlain(from.format))
            step(ConversionKind::TransData, kTransData, {now.dtype, isPlain(to.format) ? to.format : origin});
        if (changesBlocks) cast();
        if (!isPlain(to.format)) {
            step(ConversionKind::TransData, kTransData, {now.dtype, to.format});
        } else if (now.format != kNd && to.format != kNd) {
            step(ConversionKind::TransData, kTranspose, {now.dtype, to.format});
        }
    }
    cast();
    return steps;
}

}  // namespace kernelscope::cann
