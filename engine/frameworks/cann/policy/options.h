#pragma once

#include <unordered_map>
#include <unordered_set>

#include "engine/frameworks/cann/chips.h"
#include "engine/selection/policy.h"

namespace kernelscope::cann {

enum class Mode : std::uint8_t { Float16, Origin, AllowFloat16, AllowBFloat16, Float32, MixedFloat16, MixedBFloat16 };
enum class MixList : std::uint8_t { Gray, White, Black };

std::vector<PolicyOption> policyOptions();
/// The name that the user gave, of either of ATC's two flags.
std::string_view modeNameIn(const Json& options);
std::optional<Mode> modeNamed(std::string_view name);
/// Whether the name is one that `--precision_mode_v2` takes.
bool isV2Name(std::string_view name);
/// These throw `Error` for a value that ATC would refuse.
Mode modeIn(const Json& options);
const Chip& chipIn(const Json& options);
/// The op's list after the user's `modify_mixlist`.
MixList mixListOf(Symbol op, MixList own, const Json& options);

/// Options that are valid, but do nothing.
std::vector<Diagnostic> doubtsAboutOptions(const Document& document);

/// What `keep_dtype` and `customize_dtypes` say of single nodes.
class NodeOptions {
public:
    /// Throws `Error` for a line that cannot be read.
    explicit NodeOptions(const Json& options);
    bool keeps(const Node& node) const;
    /// `{"inputs": [...], "outputs": [...]}`, or null.
    const Json* dtypesOf(const Node& node) const;

private:
    // By a node's name, or by `OpType::` and its op.
    std::unordered_set<std::string> m_kept;
    std::unordered_map<std::string, Json> m_dtypes;
};

}  // namespace kernelscope::cann
