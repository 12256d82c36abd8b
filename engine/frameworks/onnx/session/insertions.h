#pragma once

#include "engine/session/session.h"

namespace kernelscope::onnxruntime {

/// Says why each Cast, change of layout and copy of the session is there.
void explainInsertions(Session& session);

}  // namespace kernelscope::onnxruntime
