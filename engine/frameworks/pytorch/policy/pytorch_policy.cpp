#include "engine/frameworks/pytorch/policy/pytorch_policy.h"

#include "engine/frameworks/pytorch/overload.h"
#include "engine/frameworks/pytorch/policy/cures.h"
#include "engine/frameworks/pytorch/policy/dispatch.h"
#include "engine/frameworks/pytorch/policy/eager_run.h"
#include "engine/frameworks/pytorch/policy/options.h"

namespace kernelscope::pytorch {
namespace {

class PyTorchPolicy final : public Policy {
public:
    const PolicyInfo& info() const override { return m_info; }
    std::string_view registryFor(const Json& options) const override {
        const Json& release = options["release"];
        return release.text() == "2.11" || release.dump() == "2.11" ? "pytorch-2.11" : kNewestRegistry;
    }
    Trace select(const Query& query, const Setting& setting) const override { return dispatch(query, setting); }
    void run(Walk& walk) const override { runEagerly(walk); }
    std::optional<OtherTarget> targetThatCures(const Reason& cure, const Document& document) const override {
        return targetFor(cure, document);
    }

private:
    PolicyInfo m_info{
        .name = "pytorch",
        .title = "PyTorch",
        .rules = "PyTorch's dispatcher in eager mode",
        .dialect = "pytorch",
        .registryFamily = "pytorch",
        .defaultRegistry = kNewestRegistry,
        .options = policyOptions(),
        .caveats = {"torch.compile, the backward pass and ROCm are not modelled.",
                    "An export freezes each branch and each cast such as x.to(y.dtype), so after a change of device "
                    "or dtype the real code may take another way.",
                    "The rules for CUDA were checked on stand-in libraries, and those for MPS and XPU not at all."}};
};

}  // namespace

const Policy& policy() {
    static const PyTorchPolicy kPolicy;
    return kPolicy;
}

}  // namespace kernelscope::pytorch
