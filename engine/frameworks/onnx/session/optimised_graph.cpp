#include "engine/frameworks/onnx/session/optimised_graph.h"

#include "engine/frameworks/onnx/reader/onnx_reader.h"
#include "engine/ops/inference.h"

namespace kernelscope::onnxruntime {

Session joinOptimised(const NamedGraph& written, const Document& optimised, Progress& progress) {
    Session session{.opsets = optimised.target.options["opsets"]};
    session.graph = inferTypes(optimised.graph, {"onnx", session.opsets}, progress).graph;
    session.lineage = traceLineage(written, {session.graph, optimised.modelFile.get()}, progress);
    session.launches.resize(session.graph.idLimit());
    session.optimisersOfOp.resize(written.graph.idLimit());
    for (const NodeId id : session.graph.ops()) {
        const Descent& descent = session.lineage.of(id);
        if (!descent.unnamed || descent.chief == NodeId::None) continue;
        // The name that we made up counts the saved graph's nodes, and would mean another in the model.
        Node node = session.graph[id];
        const Node& chief = written.graph[descent.chief];
        node.name = chief.op == node.op ? chief.name : chief.name + "/" + node.op.str();
        session.graph.replace(id, std::move(node));
    }
    return session;
}

Document readSavedGraph(const std::filesystem::path& file, Progress& progress) {
    return readOnnxModel(Input::open(file), progress);
}

}  // namespace kernelscope::onnxruntime
