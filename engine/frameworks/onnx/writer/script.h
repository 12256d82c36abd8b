#pragma once

#include "engine/frameworks/onnx/writer/written_model.h"

namespace kernelscope::onnx_writer {

/// Python that turns `model` from the one into the other. It is read off the messages themselves, so it cannot differ
/// from what is saved. Both were written with `Rewriting::Always`. Nothing if it would have to spell out a large
/// tensor.
std::optional<std::vector<std::string>> scriptBetween(const WrittenModel& before, const WrittenModel& after);

}  // namespace kernelscope::onnx_writer
