#pragma once

#include "engine/readers/reader.h"

namespace kernelscope {

bool isUnreadFile(const Input& input, std::string_view head);
/// Throws an `Error` that says what the file is, and what to export instead.
Document refuseUnreadFile(const Input& input, Progress& progress);

/// Checkpoints, archives and the like. Without a title, it is in no list of what we read.
inline constexpr Reader kUnreadFiles{"unread", "", "", isUnreadFile, refuseUnreadFile};

}  // namespace kernelscope
