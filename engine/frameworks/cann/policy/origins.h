#pragma once

#include "engine/graph/graph.h"

namespace kernelscope::cann {

/// What each tensor's axes mean to CANN, which calls that its origin format.
class Origins {
public:
    /// A graph file states them. In a mapped model they flood from the inputs and from convolutions and the like.
    explicit Origins(const Graph& graph);
    Symbol of(Value value) const;

private:
    void flood(const Graph& graph);

    std::vector<std::vector<Symbol>> m_formats;  // by node id; empty where all are ND
};

}  // namespace kernelscope::cann
