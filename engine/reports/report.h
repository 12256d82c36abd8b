#pragma once

#include <iosfwd>
#include <string_view>
#include <vector>

#include "engine/analysis/analysis.h"

namespace kernelscope {

struct RunResult;

struct ReportRequest {
    const Analysis& analysis;
    Progress& progress;
    std::vector<NodeId> only;        ///< the ops to report; empty for all
    bool colour = false;             ///< terminal escapes are welcome
    bool all = false;                ///< the text has every finding and every node
    const RunResult* run = nullptr;  ///< of the same graph, if it was run

    const std::vector<NodeId>& ops() const { return only.empty() ? analysis.graph.ops() : only; }
};

/// The same request gives the same bytes.
struct ReportFormat {
    std::string_view name, title, extension;
    void (*write)(const ReportRequest& request, std::ostream& out);
};

}  // namespace kernelscope
