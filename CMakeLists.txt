cmake_minimum_required(VERSION 3.25)
project(Kernelscope VERSION 0.1.0 DESCRIPTION "Shows why a deep-learning framework chose each kernel" LANGUAGES CXX)

option(KERNELSCOPE_WERROR "Treat compiler warnings as errors" OFF)
option(KERNELSCOPE_TESTS "Build the tests and benchmarks" ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2") # Assertions stay on: a wrong explanation is worse than none.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 raises these two inside std::string and std::variant on correct code.
    add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(KERNELSCOPE_WERROR)
    add_compile_options(-Werror)
endif()

find_program(KERNELSCOPE_CCACHE ccache)
if(KERNELSCOPE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # Relative paths and tolerated precompiled headers let every checkout share one cache.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1 CCACHE_INODECACHE=1
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${KERNELSCOPE_CCACHE})
endif()
find_program(KERNELSCOPE_MOLD mold)
if(KERNELSCOPE_MOLD)
    add_link_options(-fuse-ld=mold)
endif()

find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
# Only protobuf's own package knows of Abseil, and Debian 12 ships none.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
    find_package(Protobuf REQUIRED)
endif()
find_package(ONNX REQUIRED)
set(KERNELSCOPE_ONNX onnx onnx_proto)
if(TARGET ONNX::onnx)
    list(TRANSFORM KERNELSCOPE_ONNX PREPEND ONNX::)
endif()

set(KERNELSCOPE_COMMON_HEADERS
    <algorithm> <array> <atomic> <chrono> <deque> <filesystem> <functional> <map> <memory> <mutex> <numeric> <optional>
    <ostream> <set> <span> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)

# Precompiled once, for every target that does without Qt. The window and the tests share another (app/gui).
add_library(kernelscope_headers OBJECT resources/precompiled.cpp)
target_precompile_headers(kernelscope_headers PRIVATE ${KERNELSCOPE_COMMON_HEADERS})
target_link_libraries(kernelscope_headers PRIVATE fmt::fmt)

add_subdirectory(kernels)
add_subdirectory(resources)
add_subdirectory(engine)
add_subdirectory(app)
add_subdirectory(resources/packaging)
if(KERNELSCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
