#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/base/json.h"

/// Changes JSON text as little as it can, so that layout, comments, key order and unknown keys survive an edit.
namespace kernelscope {

/// One child of a rewritten list or object.
struct JsonPiece {
    std::optional<std::size_t> original;  ///< its index in the old container, whose leading space and comments it keeps
    std::string text;
};

/// The container `written`, which was parsed from `text`, with these children in place of its own.
std::string respell(std::string_view text, const Json& written, std::span<const JsonPiece> pieces);

/// `written` was parsed from `text` and meant `before`; gives text that means `after`.
/// Keys that `before` lacks were not understood, and stay.
std::string splice(std::string_view text, const Json& written, const Json& before, const Json& after);

/// The same for an object, where `spell` may give a member's new text itself.
using MemberSpeller = std::function<std::optional<std::string>(std::string_view key, const Json* written)>;
std::string spliceObject(std::string_view text, const Json& written, const Json& before, const Json& after,
                         const MemberSpeller& spell);

}  // namespace kernelscope
