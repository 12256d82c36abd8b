#pragma once

#include "engine/reports/report.h"

namespace kernelscope {

/// The full trace of every node, one node a line.
void writeJsonReport(const ReportRequest& request, std::ostream& out);
Json toJson(const Summary& summary);

inline constexpr ReportFormat kJsonReport{"json", "JSON with the full trace", "json", writeJsonReport};

}  // namespace kernelscope
