find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kernelscope-cli ${sources})
target_precompile_headers(kernelscope-cli PRIVATE ${KERNELSCOPE_COMMON_HEADERS})
target_link_libraries(kernelscope-cli PRIVATE kernelscope_allocator kernelscope_engine CLI11::CLI11)
