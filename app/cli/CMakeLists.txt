find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kernelscope-cli ${sources})
target_precompile_headers(kernelscope-cli PRIVATE ${KERNELSCOPE_COMMON_HEADERS})
target_link_libraries(kernelscope-cli PRIVATE kernelscope_engine CLI11::CLI11)
# The parser runs once, and optimising its templates would take longer than the rest of this program's build.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
