#pragma once

#include "engine/session/runtime.h"

namespace kernelscope {

/// Sets the analysis's `session`, or else its `whyNoSession`, if its document asks for one. The registry becomes that
/// of the session's release. The session of `previous` serves where nothing that matters has changed.
void consultRuntime(Analysis& analysis, Depth depth, const Analysis* previous, Progress& progress);

/// `analyseWith`, at the given depth.
std::shared_ptr<const Analysis> analyseAtDepth(std::shared_ptr<const Document> document, const Policy& policy,
                                               std::shared_ptr<const Registry> registry, Depth depth,
                                               Progress& progress, const Analysis* previous);

/// Our prediction alone, for the same document.
std::shared_ptr<const Analysis> withoutSession(const Analysis& analysis, Progress& progress);

}  // namespace kernelscope
