find_package(nlohmann_json 3.11 REQUIRED)
find_package(simdjson 3 REQUIRED)
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
pkg_check_modules(Cairo REQUIRED pangocairo)
pkg_check_modules(Graphviz REQUIRED IMPORTED_TARGET libcgraph libgvc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kernelscope_engine STATIC ${sources} $<TARGET_OBJECTS:kernelscope_resources>)
target_precompile_headers(kernelscope_engine PRIVATE ${KERNELSCOPE_COMMON_HEADERS})
target_link_libraries(kernelscope_engine
    PUBLIC kernelscope_kernels fmt::fmt
    PRIVATE nlohmann_json::nlohmann_json onnx onnx_proto protobuf::libprotobuf ${Cairo_LINK_LIBRARIES} PkgConfig::Graphviz
        Threads::Threads $<LINK_ONLY:simdjson::simdjson>)
list(TRANSFORM Cairo_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE cairo_flags)
set_source_files_properties(reports/cairo_reports.cpp PROPERTIES COMPILE_OPTIONS "${cairo_flags}")

# These small functions are called for every node, and under -fPIC GCC would not inline one into another.
list(FILTER sources INCLUDE REGEX "/engine/(base|graph|selection)/")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -fno-semantic-interposition)
