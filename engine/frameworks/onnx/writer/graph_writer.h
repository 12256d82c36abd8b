#pragma once

#include "engine/frameworks/onnx/reader/graph_builder.h"
#include "engine/frameworks/onnx/writer/written_model.h"

namespace kernelscope::onnx_writer {

/// The model before its edits. Both parts are empty for a graph that came from none.
struct Original {
    Graph graph;  ///< with every type inferred
    onnx_reader::Origins messages;
};

/// The message for `model.graph`, whose values get the names that they have there. Throws `Error`.
onnx::GraphProto writeGraph(WrittenModel& model, const Original& original);

}  // namespace kernelscope::onnx_writer
