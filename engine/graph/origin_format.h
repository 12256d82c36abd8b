#pragma once

#include "engine/graph/graph.h"

/// What an output's axes mean, such as `NCHW`, for policies that ask. A node keeps them among its attributes, and a
/// graph file beside each output's dtype.
namespace kernelscope {

inline constexpr std::string_view kOriginFormats = "origin_formats";

/// A list by output, which may be short or null.
inline const Json& originFormatsOf(const Node& node) { return node.attributes[kOriginFormats]; }

inline void setOriginFormat(Node& node, std::size_t output, std::string_view format) {
    if (format.empty()) return;
    Json::Array formats = originFormatsOf(node).items();
    formats.resize(std::max(formats.size(), output + 1), "");
    formats[output] = format;
    node.attributes.set(kOriginFormats, std::move(formats));
}

}  // namespace kernelscope
