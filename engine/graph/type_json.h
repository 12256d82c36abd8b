#pragma once

#include <vector>

#include "engine/base/json_field.h"
#include "engine/graph/graph.h"
#include "engine/graph/kernel.h"

/// How graph files, registries and reports spell dtypes, shapes, ports, kernels and records.
namespace kernelscope {

DType readDType(const JsonField& field);
/// Without a rank if the field is not given.
Shape readShape(const JsonField& field);
Port readPort(const JsonField& field);
std::vector<Port> readPorts(const JsonField& field);
/// `backend` serves the kernels that name none.
std::vector<Kernel> readKernels(const JsonField& field, Symbol backend);

/// Null without a rank.
Json toJson(const Shape& shape);
Json toJson(const TensorType& type);
Json toJson(const std::vector<Port>& ports);

std::shared_ptr<const Recorded> readRecorded(const JsonField& field);
Json toJson(const Recorded& recorded);

}  // namespace kernelscope
