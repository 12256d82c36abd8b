#pragma once

#include <nlohmann/json.hpp>

#include "engine/frameworks/onnx/probe/program/c_api.h"

namespace kernelscope::probe {

/// Feeds the request's `inputs`, each from a file of its bytes, and runs `times` times. The `outputs` of the last run
/// go to the file `into`, one after another; the result tells the type and place of each that is a tensor of numbers.
nlohmann::json run(const Api& api, Session session, const nlohmann::json& request);
/// Gives the profile's path.
std::string endProfiling(const Api& api, Session session);

}  // namespace kernelscope::probe
