#include "engine/base/resources.h"

namespace kernelscope {

std::optional<std::string_view> findResource(std::string_view path) {
    for (const Resource& resource : allResources()) {
        if (resource.path == path) return resource.bytes;
    }
    return std::nullopt;
}

}  // namespace kernelscope
