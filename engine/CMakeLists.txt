find_package(nlohmann_json 3.11 REQUIRED)
find_package(simdjson REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(tsl-robin-map REQUIRED)
find_path(KERNELSCOPE_XXHASH_INCLUDE xxhash.h REQUIRED)
find_path(KERNELSCOPE_FLATBUFFERS_INCLUDE flatbuffers/flatbuffers.h REQUIRED)
find_program(KERNELSCOPE_FLATC flatc REQUIRED)
pkg_check_modules(Gio REQUIRED gio-unix-2.0)
pkg_check_modules(Zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(Cairo REQUIRED pangocairo)
pkg_check_modules(Graphviz REQUIRED IMPORTED_TARGET libcgraph libgvc)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(ort_format ${CMAKE_CURRENT_SOURCE_DIR}/frameworks/onnx/reader/ort_format.fbs)
add_custom_command(OUTPUT ${generated}/ort_format_generated.h DEPENDS ${ort_format}
    COMMAND ${KERNELSCOPE_FLATC} --cpp -o ${generated} ${ort_format})
set_source_files_properties(frameworks/onnx/reader/ort_model.cpp PROPERTIES
    COMPILE_OPTIONS "-isystem${generated};-idirafter${KERNELSCOPE_FLATBUFFERS_INCLUDE}")

# A runtime brings its own protobuf, and may need a newer libstdc++, so the program that loads it shares neither.
file(GLOB probe_sources CONFIGURE_DEPENDS frameworks/onnx/probe/program/*.cpp)
add_executable(kernelscope-probe ${probe_sources})
target_include_directories(kernelscope-probe PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kernelscope-probe PRIVATE nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(kernelscope-probe PRIVATE -static-libstdc++ -static-libgcc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${probe_sources})
add_library(kernelscope_engine STATIC ${sources} ${generated}/ort_format_generated.h $<TARGET_OBJECTS:kernelscope_resources>)
target_precompile_headers(kernelscope_engine REUSE_FROM kernelscope_headers)
target_include_directories(kernelscope_engine SYSTEM PRIVATE ${KERNELSCOPE_XXHASH_INCLUDE})
target_link_libraries(kernelscope_engine
    PUBLIC kernelscope_kernels fmt::fmt
    PRIVATE nlohmann_json::nlohmann_json ${KERNELSCOPE_ONNX} protobuf::libprotobuf ${Cairo_LINK_LIBRARIES} PkgConfig::Graphviz PkgConfig::Zip
        ${Gio_LINK_LIBRARIES} ICU::uc ICU::i18n $<BUILD_INTERFACE:tsl::robin_map> Threads::Threads
        $<LINK_ONLY:simdjson::simdjson>)
list(TRANSFORM Gio_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE gio_flags)
set_source_files_properties(base/child_process.cpp PROPERTIES COMPILE_OPTIONS "${gio_flags}")
list(TRANSFORM Cairo_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE cairo_flags)
set_source_files_properties(reports/cairo_reports.cpp PROPERTIES COMPILE_OPTIONS "${cairo_flags}")

# These small functions are called for every node, and under -fPIC GCC would not inline one into another.
list(FILTER sources INCLUDE REGEX "/engine/(base|graph|selection)/")
set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS -fno-semantic-interposition)
