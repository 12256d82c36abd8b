#pragma once

#include <vector>

#include "engine/base/files.h"
#include "engine/graph/stored_data.h"

namespace kernelscope {

/// The model that a document was read from. A graph holds less than the file, so the model is written by applying the
/// document's edits to the file's own content.
struct ModelFile {
    Input input;  ///< with its bytes only where they lie in no file
    FileStamp stamp;
    Graph graph;                ///< before any edit
    std::vector<bool> unnamed;  ///< by node id: the file gives it no name, so ours is made up

    std::vector<NodeId> overridable;  ///< the weights that are listed as inputs too

    bool isUnnamed(NodeId id) const { return indexOf(id) < unnamed.size() && unnamed[indexOf(id)]; }
};

}  // namespace kernelscope
