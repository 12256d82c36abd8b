#pragma once

#include <string>
#include <vector>

#include "engine/analysis/problems.h"
#include "engine/reports/report.h"

/// Phrases that several reports share. All are plain text, for each report to escape.
namespace kernelscope {

/// `176 ops: 1 with no kernel, 12 reduced, 163 exact`.
std::string outcomeLine(const Summary& summary);
/// `31 conversions (20 Cast, 11 TransData), about 48 MB moved (an estimate)`.
std::string conversionLine(const Summary& summary);
/// `53 nodes, about 12 MB`, or the measured time.
std::string extentOf(const Problem& problem);
/// `reduced`, `exact, fell back, assumed`.
std::string outcomeOf(const Analysis& analysis, NodeId op);
/// The document's notices, then the policy's caveats.
std::vector<std::string> caveatsOf(const Analysis& analysis);
/// The problems that touch the requested ops, with only those nodes.
std::vector<Problem> problemsOf(const ReportRequest& request);

}  // namespace kernelscope
