add_library(kernelscope_allocator INTERFACE)
# The sanitizers bring their own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    find_package(mimalloc REQUIRED)
    target_sources(kernelscope_allocator INTERFACE huge_pages.cpp)
    target_link_libraries(kernelscope_allocator INTERFACE $<LINK_ONLY:mimalloc>)
endif()

add_subdirectory(cli)
add_subdirectory(gui)
