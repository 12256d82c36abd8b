#pragma once

#include "engine/drawing/picture.h"
#include "engine/reports/report.h"

namespace kernelscope {

inline constexpr double kPageWidth = 595, kPageHeight = 842;  // A4, in points

/// A part of the graph on a page.
struct Inset {
    Picture picture;  ///< its bounds are what shows
    Rect place;
};

struct Page {
    Picture text;
    std::vector<Inset> insets;
};

/// The verdict, each finding with its fix and a picture of its neighbourhood, the run, and then the ops by type.
std::vector<Page> layOutPages(const ReportRequest& request);

}  // namespace kernelscope
