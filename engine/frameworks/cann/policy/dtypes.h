#pragma once

#include "engine/frameworks/cann/policy/op_table.h"

namespace kernelscope::cann {

/// The rows that are left once each port has had its say under the precision mode.
CandidateList narrowByDType(const Subject& subject, const OpTable& table, Mode mode, CandidateList among, Trace& trace);
/// Whether the mixed-precision lists decide for this node.
bool followsLists(const Subject& subject, const OpTable& table, Mode mode);

}  // namespace kernelscope::cann
