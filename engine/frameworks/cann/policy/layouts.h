#pragma once

#include "engine/frameworks/cann/policy/op_table.h"

namespace kernelscope::cann {

/// The rows that are left by the node's own origin formats. Its producers' formats play no part.
CandidateList narrowByFormat(const Subject& subject, const OpTable& table, CandidateList among, Trace& trace);
/// The row as the node takes it: with origin formats for `ND`, and for scalars.
Kernel resolved(const Subject& subject, Kernel row);
/// The best row that has `format` at `offered` and the dtypes of `present`, for an op that a neighbour offers a format.
std::optional<std::size_t> rowForOffer(const Subject& subject, const std::vector<Kernel>& rows, const Kernel& present,
                                       PortRef offered, Symbol format);

}  // namespace kernelscope::cann
