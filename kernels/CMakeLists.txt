find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TBB REQUIRED)
# Only Highway's headers are used: its shared library calibrates a timer on loading, which would delay every start.
find_path(KERNELSCOPE_HIGHWAY_INCLUDE hwy/highway.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kernelscope_kernels STATIC ${sources})
target_include_directories(kernelscope_kernels PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_include_directories(kernelscope_kernels SYSTEM PRIVATE ${KERNELSCOPE_HIGHWAY_INCLUDE})
target_compile_features(kernelscope_kernels PUBLIC cxx_std_20)
# A fused multiply-add would make a result depend on the instruction set.
target_compile_options(kernelscope_kernels PRIVATE -ffp-contract=off -fno-math-errno)
target_link_libraries(kernelscope_kernels PRIVATE Eigen3::Eigen fmt::fmt TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})

# The plain loops of these files are worth vectorising; the rest compile faster without.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
    set_source_files_properties(elementwise/binary.cpp elementwise/unary.cpp elementwise/vector_math.cpp
        network/normalization.cpp
        PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
endif()
