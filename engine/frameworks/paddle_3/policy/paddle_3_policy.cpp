#include "engine/frameworks/paddle_3/policy/paddle_3_policy.h"

#include "engine/frameworks/paddle_3/op_table.h"
#include "engine/frameworks/paddle_3/policy/kernel_key.h"
#include "engine/frameworks/paddle_3/policy/lowering.h"
#include "engine/frameworks/paddle_3/policy/onednn_checks.h"
#include "engine/frameworks/paddle_3/policy/transfers.h"

namespace kernelscope::paddle3 {
namespace {

class Paddle3Policy final : public Policy {
public:
    const PolicyInfo& info() const override { return m_info; }
    Trace select(const Query& query, const Setting& setting) const override { return lower(query, setting); }
    void run(Walk& walk) const override { lowerProgram(walk); }
    std::optional<OtherTarget> targetThatCures(const Reason& cure, const Document& /*document*/) const override {
        return targetFor(cure);
    }

private:
    PolicyInfo m_info{
        .name = "paddle-3",
        .title = "PaddlePaddle 3.3",
        .rules = "PaddlePaddle 3.3, lowering of PIR programs",
        .dialect = "paddle-3",
        .registryFamily = "paddle-3",
        .defaultRegistry = kBuiltInRegistry,
        .options = {{"place", "Place", "Where the executor runs", "cpu", {"cpu", "gpu"}},
                    {"use_onednn", "oneDNN", "On as in Paddle Inference; a plain Executor has it off", true}},
        .caveats = {"No graph pass is run first: Paddle Inference fuses convolutions and matrix products.",
                    "Eager mode never takes oneDNN, and casts no input.",
                    "The GPU kernels are those of Paddle 2.6, and its rules were read from Paddle's source."},
        .family = "paddle"};
};

}  // namespace

const Policy& policy() {
    static const Paddle3Policy kPolicy;
    return kPolicy;
}

std::string settingText(const Json& options) {
    if (runsOnGpu(options)) return " on GPU";
    if (!options.find("use_onednn")) return options.find("place") ? " on CPU" : "";
    return options["use_onednn"].isTrue() ? " on CPU with oneDNN" : " on CPU without oneDNN";
}

std::string_view uncheckedIn(const Json& options) {
    return runsOnGpu(options) ? "The GPU kernels are taken from Paddle 2.6, and nothing was checked on a real device."
                              : "";
}

}  // namespace kernelscope::paddle3
