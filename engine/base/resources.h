#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace kernelscope {

/// A file of the `resources` folder, built into the program.
struct Resource {
    std::string_view path;  ///< such as `samples/resnet50.graph.json`
    std::string_view bytes;
};

/// In order of their paths.
std::span<const Resource> allResources();
std::optional<std::string_view> findResource(std::string_view path);

std::string_view programVersion();

}  // namespace kernelscope
