#include "engine/precision/ranges.h"
#include "engine/base/text.h"

#include <algorithm>
#include <span>

namespace kernelscope::precision {

void Ranges::add(Value value, const Tensor& tensor) {
    std::vector<Range>& ranges = m_ranges[indexOf(value.node)];
    if (ranges.size() <= value.output) ranges.resize(value.output + 1);
    Range& range = ranges[value.output];
    if (tensor.size() >= range.elements)
        std::tie(range.shape, range.elements) = std::pair(tensor.shape(), tensor.size());
    if (tensor.dtype() != DType::Float32) return;
    float least = std::numeric_limits<float>::infinity(), greatest = -least;
    for (const float element : std::span(tensor.data<float>(), tensor.size())) {
        if (!std::isfinite(element)) continue;
        least = std::min(least, element);
        greatest = std::max(greatest, element);
    }
    range.least = std::min<double>(range.least, least);
    range.greatest = std::max<double>(range.greatest, greatest);
}

const Range& Ranges::of(Value value) const {
    static const Range kNone;
    if (!value.present()) return kNone;
    const std::vector<Range>& ranges = m_ranges[indexOf(value.node)];
    return value.output < ranges.size() ? ranges[value.output] : kNone;
}

std::string magnitudeText(double number) {
    const double magnitude = std::abs(number);
    if (magnitude >= 1000 && magnitude < 999'999) {
        const auto whole = std::lround(magnitude);
        return fmt::format("{}{},{:03}", number < 0 ? "-" : "", whole / 1000, whole % 1000);
    }
    if (magnitude == 0 || (magnitude >= 0.01 && magnitude < 1000)) return fmt::format("{:.3g}", number);
    const std::string text = fmt::format("{:.1e}", number);
    const std::size_t letter = text.find('e');
    return fmt::format("{}e{}", text.substr(0, letter), std::stoi(text.substr(letter + 1)));
}

}  // namespace kernelscope::precision
