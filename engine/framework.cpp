// Answers what the lower layers ask about frameworks, from the catalog's list.
#include "engine/framework.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/graph/spellings.h"

namespace kernelscope {
namespace {

const std::vector<Backend>& allBackends() {
    static const std::vector<Backend> kBackends = fromAllFrameworks(&Framework::backends);
    return kBackends;
}

}  // namespace

const Policy* policyNamed(std::string_view name) {
    for (const Framework& framework : allFrameworks()) {
        for (const Policy* policy : framework.policies) {
            if (name.empty() || equalIgnoringCase(policy->info().name, name)) return policy;
        }
    }
    return nullptr;
}

const Framework* frameworkOf(const Policy& policy) {
    for (const Framework& framework : allFrameworks()) {
        if (std::ranges::count(framework.policies, &policy) > 0) return &framework;
    }
    return nullptr;
}

const Backend* findBackend(Symbol name) {
    const auto found = std::ranges::find(allBackends(), name.view(), &Backend::name);
    return found == allBackends().end() ? nullptr : &*found;
}

const Dialect& dialectNamed(std::string_view name) {
    for (const Framework& framework : allFrameworks()) {
        if (framework.dialect->name() == name) return *framework.dialect;
    }
    return *allFrameworks().front().dialect;
}

std::vector<std::string_view> dialectNames() {
    std::vector<std::string_view> names;
    for (const Framework& framework : allFrameworks()) names.push_back(framework.dialect->name());
    return names;
}

Symbol formatNamed(std::string_view text) {
    static const std::vector<std::string_view> kFormats = fromAllFrameworks(&Framework::formats);
    for (const std::string_view format : kFormats) {
        if (equalIgnoringCase(format, text)) return Symbol(format);
    }
    return Symbol(text);
}

Symbol backendNamed(std::string_view text) {
    for (const Backend& backend : allBackends()) {
        if (equalIgnoringCase(backend.name, text)) return Symbol(backend.name);
    }
    return Symbol(text);
}

const Framework* frameworkOfOps(const Document& document) {
    const Policy* policy = policyNamed(document.target.policy);
    const std::string_view dialect = dialectNameOf(document, policy ? policy->info().dialect : "");
    const auto found =
        std::ranges::find(allFrameworks(), dialect, [](const Framework& each) { return each.dialect->name(); });
    return found == allFrameworks().end() ? nullptr : &*found;
}

}  // namespace kernelscope
