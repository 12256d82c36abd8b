#pragma once

#include "engine/readers/reader.h"

namespace kernelscope::cann {

bool isGraphDump(const Input& input, std::string_view head);
Document readGraphDump(const Input& input, Progress& progress);
/// `ge_proto_*.txt`, `ge_onnx_*.pbtxt`, and the JSON that ATC makes of an `.om` model.
inline constexpr Reader kGraphDumpReader{"cann-dump", "CANN graph dumps", "ge_proto_*.txt *.pbtxt *.json", isGraphDump,
                                         readGraphDump};

bool isFusionResult(const Input& input, std::string_view head);
Document readFusionResult(const Input& input, Progress& progress);
inline constexpr Reader kFusionResultReader{"cann-fusions", "CANN fusion results", "fusion_result.json", isFusionResult,
                                            readFusionResult};

}  // namespace kernelscope::cann
