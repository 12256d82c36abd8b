#pragma once

#include <functional>
#include <optional>

#include "engine/analysis/analysis.h"

class QWidget;

namespace kernelscope {

/// A dialog with a row for each of an op's kernels. `chosen` gets nothing where the registry's are to be used again.
void askForKernelTable(QWidget& parent, const std::shared_ptr<const Analysis>& analysis, Symbol op,
                       const std::vector<Kernel>& kernels,
                       const std::function<void(std::optional<std::vector<Kernel>>)>& chosen);

}  // namespace kernelscope
