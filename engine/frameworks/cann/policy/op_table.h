#pragma once

#include "engine/frameworks/cann/policy/patterns.h"

namespace kernelscope::cann {

inline constexpr std::string_view kStandIns = "cann-stand-ins";

/// What the op information says of one node's op, fitted to the node's ports.
struct OpTable {
    /// AI Core's. `ND` stands for a tensor's origin format. Of a pattern only the plain rows are here.
    std::vector<Kernel> rows;
    Pattern pattern = Pattern::None;
    MixList list = MixList::Gray;  ///< after the user's changes
    bool isHeavy = false;
    bool hasNoKernel = false;  ///< the graph engine runs it itself
    bool takesOpenShapes = true, takesOpenRanks = true;
    bool isCheckedByCode = false;
    bool hasStandIns = false;
    bool hasHiddenRows = false;  ///< AI Core has the op, but we cannot tell with which rows
    /// The ports that each AI CPU engine takes, as rows.
    std::vector<std::vector<Kernel>> cpuLists;
    bool isCpuKnown = true;
    bool isListedInFile = false;
};

/// Whether it has op information for the chip.
bool serves(const Registry& registry, const Chip& chip);
OpTable tableFor(const Subject& subject, const Setting& setting);
/// All rows that have `format` somewhere, and perhaps others. Those of a pattern follow the table's own.
std::vector<Kernel> rowsWith(const OpTable& table, const Subject& subject, Symbol format);

}  // namespace kernelscope::cann
