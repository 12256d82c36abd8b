#include "engine/frameworks/pytorch/policy/options.h"

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/promotion.h"

namespace kernelscope::pytorch {
namespace {

constexpr std::string_view kOlder = "2.11", kNewer = "2.16";
constexpr int kLastMinorLikeOlder = 13;

Symbol deviceIn(const Json& options) {
    for (const Symbol device : {kCuda, kMps, kXpu}) {
        if (equalIgnoringCase(options["device"].text(), device.view())) return device;
    }
    return kCpu;
}

/// On a command line, 8.6 is a number.
std::string capabilityIn(const Json& options) {
    const Json& capability = options["capability"];
    return capability.isString() ? std::string(capability.text())
                                 : fmt::format("{:.1f}", capability.asNumber().value_or(0));
}

}  // namespace

Options::Options(const Setting& setting)
    : device(deviceIn(setting.options)),
      isOlderRelease(releaseNearest(setting.registry.info.version) == kOlder),
      training(setting.options["training"].isTrue()),
      fallsBack(setting.options["cpu_fallback"].isTrue()),
      m_disabled(setting.options["disabled_backends"]),
      m_changes(setting.options[kAttentionChanges]) {
    std::string digits = capabilityIn(setting.options);
    std::erase(digits, '.');
    capability = static_cast<int>(parseInteger(digits).value_or(0));
    if (const std::string_view low = setting.options["autocast"].text(); low != "off") autocast = dtypeNamed(low);
}

bool Options::isOff(Symbol backend) const {
    return std::ranges::any_of(m_disabled.items(),
                               [backend](const Json& name) { return equalIgnoringCase(name.text(), backend.view()); });
}

bool Options::takesAsMade(std::string_view change) const { return lists(m_changes, change); }

std::vector<PolicyOption> policyOptions() {
    return {
        {"device", "Device", "Where the model and its inputs lie", "cpu", {"cpu", "cuda", "mps", "xpu"}},
        {"capability",
         "Capability",
         "The CUDA device's compute capability: 7.5 for a T4, 8.0 for an A100, 8.9 for an RTX 4090, 9.0 for an H100",
         "8.0",
         {"5.0", "5.2", "5.3", "6.0", "6.1", "6.2", "7.0", "7.2", "7.5", "8.0", "8.6", "8.7", "8.9", "9.0", "10.0",
          "10.3", "11.0", "12.0", "12.1"}},
        {"release",
         "Default release",
         "Whose kernels and rules to use, unless a registry is chosen",
         kNewer,
         {kOlder, kNewer}},
        {"autocast",
         "Autocast",
         "The dtype of a torch.autocast around the whole call",
         "off",
         {"off", "float16", "bfloat16"}},
        {"training", "Training", "Gradients are recorded", false},
        {"cpu_fallback", "CPU fallback", "PYTORCH_ENABLE_MPS_FALLBACK=1, or the same for XPU", false},
    };
}

std::string_view releaseNearest(std::string_view version) {
    const std::vector<std::string_view> parts = split(version, '.');
    if (parts.size() < 2) return kNewer;
    const auto major = parseInteger(parts[0]).value_or(2), minor = parseInteger(parts[1]).value_or(INT32_MAX);
    return major < 2 || (major == 2 && minor <= kLastMinorLikeOlder) ? kOlder : kNewer;
}

std::string settingText(const Json& options) {
    if (!options.find("device")) return {};
    std::string text = fmt::format(" on {}", deviceIn(options));
    if (deviceIn(options) == kCuda && options.find("capability"))
        text += fmt::format(" (capability {})", capabilityIn(options));
    if (const std::string_view low = options["autocast"].text(); !low.empty() && low != "off")
        text += fmt::format(" under {} autocast", low);
    return options["training"].isTrue() ? text + " in training" : text;
}

std::string_view uncheckedIn(const Json& options) {
    const Symbol device = deviceIn(options);
    if (device == kCpu) return {};
    return device == kCuda ? "The rules for CUDA were checked against PyTorch's own host code, and on no real device."
                           : "This device's kernels are read from PyTorch's list, and their dtypes are assumed: "
                             "nothing was checked on a real device.";
}

}  // namespace kernelscope::pytorch
