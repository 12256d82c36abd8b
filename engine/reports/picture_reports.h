#pragma once

#include "engine/reports/report.h"

namespace kernelscope {

/// One file with the verdict, the findings, the graph, search and every node's candidates. It fetches nothing.
void writeHtmlReport(const ReportRequest& request, std::ostream& out);
/// These two show the picture of the canvas. A graph too large for the format is folded around its worst problem.
void writeSvgReport(const ReportRequest& request, std::ostream& out);
void writePngReport(const ReportRequest& request, std::ostream& out);
/// A4 pages: the verdict, and each finding with its fix and a picture.
void writePdfReport(const ReportRequest& request, std::ostream& out);
/// Not laid out: the ops, their scopes and their edges, for Graphviz's own tools.
void writeDotReport(const ReportRequest& request, std::ostream& out);

inline constexpr ReportFormat kHtmlReport{"html", "HTML page", "html", writeHtmlReport};
inline constexpr ReportFormat kSvgReport{"svg", "SVG picture", "svg", writeSvgReport};
inline constexpr ReportFormat kPngReport{"png", "PNG picture", "png", writePngReport};
inline constexpr ReportFormat kPdfReport{"pdf", "PDF pages", "pdf", writePdfReport};
inline constexpr ReportFormat kDotReport{"dot", "Graphviz DOT", "dot", writeDotReport};

}  // namespace kernelscope
