#pragma once

#include "engine/analysis/marks.h"
#include "engine/frameworks/onnx/writer/written_model.h"

namespace kernelscope::onnx_writer {

/// By the onnx library's checker and its type inference. It reads no large weight.
CheckMark checkModel(WrittenModel model);

}  // namespace kernelscope::onnx_writer
