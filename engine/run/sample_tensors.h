#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/graph/graph.h"
#include "kernels/tensor/tensor.h"

namespace kernelscope {

/// Where a tensor that a run needs comes from.
struct TensorRecipe {
    enum class Kind : std::uint8_t { Own, Random, Ramp, Edges, Typed, File };
    Kind kind = Kind::Own;  ///< `Own` is the graph's values, or random ones where it has none
    /// `LOW, HIGH` or nothing for random values and a ramp; the numbers, if typed; a file's path.
    std::string text;
};

/// `random`, `random:-10,10`, `ramp`, `ramp:0,1`, `edges`, `values:1,2.5,inf`, or else a file's path.
TensorRecipe parseRecipe(std::string_view text);

struct SampleRequest {
    std::string_view name;  ///< for messages, and so that each tensor gets other random values
    DType dtype = DType::Float32;
    Shape shape;
    bool isWeight = false;  ///< its default range then keeps a deep network's values near 1
    std::uint64_t seed = 1;
};

/// For any recipe but a file. Typed numbers repeat to fill the shape. Throws `Error`.
Tensor makeSample(const TensorRecipe& recipe, const SampleRequest& request);
/// A source's own elements. Throws `Error`.
Tensor loadTensorData(const TensorData& data, const SampleRequest& request);

}  // namespace kernelscope
