#pragma once

#include "engine/session/runtime.h"
#include "tests/support/runtimes.h"

namespace kernelscope::testing {

Document sessionModel(const std::string& name);
/// With the graph that ONNX Runtime 1.32 saved of it.
Document withSavedGraph(const std::string& name);
/// The library is the tests' real one, unless the request names another.
Document askingRuntime(Document document, SessionRequest request = {});
Document askingRuntime(const std::string& name, SessionRequest request = {});

/// `Conv(conv1 norm1), +Cast`: each launch with the nodes that it stands for, without their `_op`; sorted.
std::string launchesOf(const Analysis& analysis);
/// The rule of each problem's first reason.
std::string problemRulesOf(const Analysis& analysis);
std::string fateOf(const Analysis& analysis, std::string_view name);

}  // namespace kernelscope::testing
