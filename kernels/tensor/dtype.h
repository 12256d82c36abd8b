#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace kernelscope {

/// An element type. Values past the enumerators are named types, made by `namedDType`.
enum class DType : std::uint32_t {
    Unknown,
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float16,
    BFloat16,
    Float32,
    Float64,
    Complex64,
    Complex128,
    String,
    Float,  ///< MindSpore's float of no stated width; not equal to Float32
    Blank,  ///< a registry's placeholder, which no tensor has
};

/// The type of that exact name, which may be one without an enumerator: `float8e4m3fn`, `seq(tensor(float))`.
DType namedDType(std::string_view name);
/// Reads a dtype as people write it, in any letter case and with aliases (fp16, half, kNumberTypeFloat32).
std::optional<DType> parseDType(std::string_view text);

std::string_view nameOf(DType dtype);
/// `f16`, `i32`: for cards and tables.
std::string_view shortNameOf(DType dtype);
/// The names that a file may use, for completion and for "did you mean".
std::vector<std::string_view> dtypeNames();

/// 0 where the type has no fixed width.
int bitsOf(DType dtype);
bool isFloat(DType dtype);
bool isSignedInteger(DType dtype);
bool isUnsignedInteger(DType dtype);
bool isInteger(DType dtype);
bool isComplex(DType dtype);

}  // namespace kernelscope
