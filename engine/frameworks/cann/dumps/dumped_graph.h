#pragma once

#include "engine/graph/document.h"

namespace kernelscope::cann {

/// What all three forms of a dump say.
struct DumpedTensor {
    Port port;          ///< as it lies; of an unknown dtype for an absent one
    TensorType origin;  ///< as the model has it; of an unknown dtype where the dump does not say
    Symbol originFormat;
};

struct DumpedOp {
    std::string name, type;
    std::vector<std::string> inputs;  ///< `node:k`; `node:-1` only orders, and an empty one is absent
    std::vector<DumpedTensor> inputTensors, outputTensors;
    std::string engine;                  ///< empty before engines are chosen
    std::vector<std::string> standsFor;  ///< the model's nodes
};

struct DumpedGraph {
    std::vector<DumpedOp> ops;  ///< of every subgraph
    std::string soc, precisionMode;
    bool isTraining = false;
};

/// Each op with its record. The Casts and TransData that CANN inserted become part of their readers' records.
Document documentOf(const DumpedGraph& dump, const std::string& origin);

}  // namespace kernelscope::cann
