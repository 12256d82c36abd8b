#pragma once

#include <string>
#include <vector>

#include "engine/selection/policy.h"

namespace kernelscope::pytorch {

/// The key of the target that a fix sets: the changes to attention's calls that count as made, each in its words.
inline constexpr std::string_view kAttentionChanges = "attention_changes";

/// The target, as the rules read it.
struct Options {
    explicit Options(const Setting& setting);

    Symbol device;
    int capability = 0;  ///< 86 for 8.6
    /// The registry is of a release before attention's checks were loosened.
    bool isOlderRelease = false;
    DType autocast = DType::Unknown;  ///< Unknown for off
    bool training = false, fallsBack = false;

    bool isOff(Symbol backend) const;
    /// Whether the what-if has this change to calls of attention.
    bool takesAsMade(std::string_view change) const;

private:
    const Json &m_disabled, &m_changes;
};

std::vector<PolicyOption> policyOptions();
/// The modelled release that is nearest to a version such as `2.13.1+cu130`.
std::string_view releaseNearest(std::string_view version);

std::string settingText(const Json& options);
std::string_view uncheckedIn(const Json& options);

}  // namespace kernelscope::pytorch
