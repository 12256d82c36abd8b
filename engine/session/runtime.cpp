#include "engine/session/runtime.h"

#include "engine/catalog.h"
#include "engine/framework.h"

namespace kernelscope {

const Runtime* runtimeFor(const Document& document) {
    const Policy* policy = policyNamed(document.target.policy);
    if (!policy || dialectNameOf(document, policy->info().dialect) != policy->info().dialect) return nullptr;
    return frameworkOf(*policy)->runtime;
}

Document attachOptimised(const Document& model, const Input& saved, Progress& progress) {
    const Runtime* runtime = runtimeFor(model);
    if (!runtime) {
        throw Error({.file = saved.name,
                     .cause = "an optimised graph cannot be joined under the policy " + model.target.policy});
    }
    SessionRequest request = sessionRequestOf(model);
    request.saved = std::make_shared<const Document>(readDocument(saved, progress));
    request.savedOf = model.graph;
    runtime->checkSaved(model, *request.saved);
    Document document = withSessionRequest(model, request);
    document.companions.push_back(saved.path);
    std::ranges::copy(request.saved->companions, std::back_inserter(document.companions));
    return document;
}

}  // namespace kernelscope
