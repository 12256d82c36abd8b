#pragma once

#include "engine/reports/report.h"

namespace kernelscope {

/// One row an op. A cell that a spreadsheet would run as a formula gets a leading apostrophe.
void writeCsvReport(const ReportRequest& request, std::ostream& out);
/// The problems, each with the candidates of its worst node, for a bug report.
void writeMarkdownReport(const ReportRequest& request, std::ostream& out);

inline constexpr ReportFormat kCsvReport{"csv", "CSV table", "csv", writeCsvReport};
inline constexpr ReportFormat kMarkdownReport{"md", "Markdown", "md", writeMarkdownReport};

}  // namespace kernelscope
