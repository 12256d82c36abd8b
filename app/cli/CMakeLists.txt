find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kernelscope-cli ${sources})
target_precompile_headers(kernelscope-cli REUSE_FROM kernelscope_headers)
target_compile_options(kernelscope-cli PRIVATE -fPIC) # as the precompiled header is
target_link_libraries(kernelscope-cli PRIVATE kernelscope_allocator kernelscope_engine CLI11::CLI11)
add_dependencies(kernelscope-cli kernelscope-probe)
