#pragma once

#include "engine/reports/report.h"

namespace kernelscope {

void writeTextReport(const ReportRequest& request, std::ostream& out);
/// Why one node got its kernel: the answer, the funnel, the candidates and each input's share.
void writeExplanation(const Analysis& analysis, NodeId node, bool colour, std::ostream& out);

inline constexpr ReportFormat kTextReport{"text", "Plain text", "txt", writeTextReport};

}  // namespace kernelscope
