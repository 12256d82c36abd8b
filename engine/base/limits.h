#pragma once

#include <cstddef>
#include <cstdint>

/// Input past one of these is refused by name. docs/limits.md lists them.
namespace kernelscope::limits {

inline constexpr std::uint64_t kTextFileBytes = 1ULL << 30;
inline constexpr std::uint64_t kModelFileBytes = 2ULL << 30;  // protobuf's own ceiling; external weights do not count
inline constexpr std::size_t kNesting = 64;
inline constexpr std::size_t kNodes = 4'000'000;  // sources included
inline constexpr std::size_t kRank = 32;
inline constexpr std::size_t kCandidates = 10'000;  // of one op
inline constexpr std::uint64_t kTensorBytes = 16ULL << 30;

inline constexpr std::size_t kSamples = 10'000;

}  // namespace kernelscope::limits
