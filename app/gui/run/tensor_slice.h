#pragma once

#include <array>
#include <vector>

#include "engine/drawing/palette.h"
#include "engine/run/executor.h"

namespace kernelscope {

enum class Scale : std::uint8_t { Magnitude, AroundZero, TwoTone };

/// `shade` runs from 0 to 1: cividis for magnitudes, blue to orange around zero, and two tones for `bool`.
Colour colourOn(Scale scale, float shade, const Palette& palette);

/// A matrix of shades from 0 to 1, with NaN and infinities kept as they are.
struct Shades {
    std::int64_t rows = 0, columns = 0;
    std::vector<float> values;

    /// The most striking of a block: NaN, then infinity, then the farthest from `calm`. So none is lost in shrinking.
    float strongest(std::int64_t row, std::int64_t rowEnd, std::int64_t column, std::int64_t columnEnd,
                    float calm) const;
};

/// One of the three pictures of a slice.
struct Pane {
    std::string title;
    Tensor values;  ///< of the slice, in one dimension
    Scale scale = Scale::Magnitude;
    double low = 0, high = 0;  ///< the values at the ends of the scale
    Shades shades, overview;   ///< the second is small enough to paint at once
    Histogram histogram;       ///< of the whole tensor

    float calm() const { return scale == Scale::AroundZero ? 0.5F : 0; }
};

/// The last two axes of a value at one index of the others: as declared, as selected, and their difference.
struct TensorSlice {
    Shape shape;             ///< of the whole tensor
    std::int64_t first = 0;  ///< the slice's row-major position in it
    std::int64_t rows = 0, columns = 0;
    std::array<Pane, 3> panes;
    std::optional<std::int64_t> worst;  ///< the whole tensor's largest error

    /// `[0, 3, 17, 4]`
    std::string placeOf(std::int64_t index) const;
};

/// Without an index, the slice that holds the largest error. Takes as long as a few passes over the tensor.
TensorSlice sliceOf(const TensorPair& pair, std::optional<std::int64_t> sliceIndex, bool ofRuntime = false);

}  // namespace kernelscope
