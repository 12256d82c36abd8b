#pragma once

#include "engine/frameworks/onnx/session/names.h"
#include "engine/session/session.h"

namespace kernelscope::onnxruntime {

inline const Symbol kBlocked{"NCHWc"}, kChannelsLast{"NHWC"}, kPermuted{"Permuted"};

/// The first half of a lineage, by id in the optimised graph.
struct Pairing {
    std::vector<Descent> descents;  ///< with `holds`, `formats`, `inserted` and `unnamed`
    std::vector<NodeId> namesakes;  ///< the written op that each continues, perhaps as another op; None if none
};

/// Tells which written value each value of the optimised graph holds.
Pairing pairValues(const NamedGraph& written, const NamedGraph& optimised);

/// `Conv` for `QLinearConv`, `FusedConv` or `NhwcFusedConv`.
std::string_view plainOpOf(Symbol op);

}  // namespace kernelscope::onnxruntime
