#pragma once

#include "engine/frameworks/onnx/writer/written_model.h"
#include "engine/writers/model_writer.h"

namespace kernelscope::onnx_writer {

/// Streams the weights. Those that lay in another file go to `NAME.onnx.data`, and so do all the large ones of a model
/// that is past protobuf's limit. Throws `Error`.
SavedModel saveFiles(WrittenModel model, const std::filesystem::path& path, const InputGuard& inputs,
                     Progress& progress);

}  // namespace kernelscope::onnx_writer
