#pragma once

#include <string>

#include "engine/readers/reader.h"

namespace kernelscope {

struct SavedText {
    std::string text;
    Document asRead;
};

bool isGraphJson(const Input& input, std::string_view head);
Document readGraphJson(const Input& input, Progress& progress);
std::string writeGraphJson(const Document& document);

inline constexpr Reader kGraphJsonReader{"graph", "Graph files", "*.json", isGraphJson, readGraphJson};

}  // namespace kernelscope
