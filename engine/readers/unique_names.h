#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <unordered_map>

namespace kernelscope {

/// Hands out node names for a file whose own may repeat.
class UniqueNames {
public:
    /// The name itself if it is free, else `name#2`, `name#3`. A colon would read as an output's index, and goes.
    std::string take(std::string name) {
        std::ranges::replace(name, ':', '.');
        if (name.empty()) name = "unnamed";
        std::string unique = name;
        while (!m_uses.try_emplace(unique, 1).second) unique = fmt::format("{}#{}", name, ++m_uses[name]);
        return unique;
    }

private:
    std::unordered_map<std::string, std::size_t> m_uses;
};

}  // namespace kernelscope
