#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/base/files.h"
#include "engine/base/progress.h"
#include "engine/graph/port.h"

namespace kernelscope {

/// What a profile says of one node.
struct ProfileRow {
    struct Tensor {
        Port port;
        Shape shape;  ///< on the device
    };
    std::string name, op;
    Symbol backend;
    std::optional<double> microseconds;  ///< in one run
    std::optional<std::size_t> index;    ///< ONNX Runtime's number for the node
    std::vector<Tensor> inputs, outputs;
};

bool isOnnxRuntimeTrace(std::string_view head);
std::vector<ProfileRow> readOnnxRuntimeTrace(const Input& input, Progress& progress);

bool isMindSporeTable(std::string_view head);
std::vector<ProfileRow> readMindSporeTable(const Input& input, Progress& progress);

}  // namespace kernelscope
