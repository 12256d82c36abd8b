#pragma once

#include "engine/frameworks/onnx/policy/definitions.h"

/// What would give a node a kernel.
namespace kernelscope::onnxruntime {

/// The nearest changes of dtype, opset, provider or name that would give the node a kernel of these providers.
std::vector<Reason> remedies(const OpDefinition& definition, const CallTypes& call, std::span<const Symbol> providers,
                             const Setting& setting);
/// The later release from which on one of these providers takes the node as it is.
std::optional<Reason> remedyByRelease(const OpDefinition& definition, const CallTypes& call,
                                      std::span<const Symbol> providers, const Setting& setting);
/// For a model whose IR version or opset is too new.
std::vector<Reason> remediesForModel(const Setting& setting);

/// As `Policy::targetThatCures`.
std::optional<OtherTarget> targetOfRemedy(const Reason& cure, const Document& document);

}  // namespace kernelscope::onnxruntime
