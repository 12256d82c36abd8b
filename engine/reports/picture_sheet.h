#pragma once

#include "engine/drawing/picture.h"
#include "engine/drawing/scene.h"
#include "engine/reports/report.h"

namespace kernelscope {

/// Unfolds the requested ops. Past `mostCards`, only what lies around the worst problem is unfolded.
Scene layOutReport(const ReportRequest& request, std::size_t mostCards);
/// The scene in full detail; ops that were not requested are dimmed.
Picture drawReport(const ReportRequest& request, const Scene& scene, const Palette& palette);
/// `drawReport` under a heading with the summary and the versions, and over the caveats.
Picture drawSheet(const ReportRequest& request, std::size_t mostCards);

}  // namespace kernelscope
