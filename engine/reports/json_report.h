#pragma once

#include "engine/reports/report.h"

namespace kernelscope {

/// The full trace of every node, one node a line.
void writeJsonReport(const ReportRequest& request, std::ostream& out);
Json toJson(const Summary& summary);
/// An object with each member, and each item of its lists, on a line of its own.
void writeOutline(const Json& object, std::ostream& out);

inline constexpr ReportFormat kJsonReport{"json", "JSON with the full trace", "json", writeJsonReport};

}  // namespace kernelscope
