#pragma once

#include "engine/writers/model_writer.h"

namespace kernelscope {

const ModelWriter& onnxWriter();

}  // namespace kernelscope
