find_package(Qt6 6.4 REQUIRED COMPONENTS Core Test Widgets Svg)

# Qt defines each test's folders as absolute paths, which no test uses and which would defeat the compiler cache.
get_target_property(definitions Qt6::Test INTERFACE_COMPILE_DEFINITIONS)
list(FILTER definitions EXCLUDE REGEX "QT_TESTCASE_")
set_target_properties(Qt6::Test PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${definitions}")

add_library(kernelscope_test_options INTERFACE)
target_link_libraries(kernelscope_test_options INTERFACE kernelscope_qt_options Qt6::Test)

# One program for a folder of tests, and one CTest entry for each *_test.cpp file in it.
function(add_test_program name folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(${name} ${sources})
    set_target_properties(${name} PROPERTIES AUTOMOC ON)
    target_precompile_headers(${name} REUSE_FROM kernelscope_qt_headers)
    target_link_libraries(${name} PRIVATE kernelscope_test_options ${ARGN})
    list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
    foreach(source IN LISTS sources)
        get_filename_component(suite ${source} NAME_WE)
        add_test(NAME ${folder}/${suite} COMMAND ${name} ${suite})
        set_tests_properties(${folder}/${suite} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 600)
    endforeach()
endfunction()

add_library(kernelscope_test_suites OBJECT support/suites.cpp support/test_files.cpp)
target_include_directories(kernelscope_test_suites PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(kernelscope_test_suites PRIVATE kernelscope_test_options)
set_source_files_properties(support/test_files.cpp PROPERTIES
    COMPILE_DEFINITIONS "KERNELSCOPE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

add_library(kernelscope_test_main OBJECT support/main.cpp)
target_link_libraries(kernelscope_test_main PRIVATE kernelscope_test_options kernelscope_test_suites)

add_library(stand_in_runtime MODULE stand_in/stand_in_runtime.cpp)
set_target_properties(stand_in_runtime PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_test_program(kernels_tests kernels kernelscope_test_main kernelscope_test_suites kernelscope_kernels)
add_test_program(engine_tests engine kernelscope_test_main kernelscope_test_suites kernelscope_engine ${KERNELSCOPE_ONNX})
# These write their models with the onnx library's own parser.
set_source_files_properties(engine/onnx/onnx_text.cpp engine/onnx/onnx_reader_test.cpp PROPERTIES
    COMPILE_DEFINITIONS "ONNX_NAMESPACE=onnx;ONNX_ML=1")
add_dependencies(engine_tests kernelscope-cli) # Graphs are laid out through it.
add_test_program(cli_tests cli kernelscope_test_main kernelscope_test_suites)
add_dependencies(cli_tests kernelscope-cli)
find_program(KERNELSCOPE_PYTHON python3 HINTS /usr/bin REQUIRED) # Debian's, which has python3-jsonschema
add_test(NAME cli/test_schemas
         COMMAND ${KERNELSCOPE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/cli/test_schemas.py $<TARGET_FILE:kernelscope-cli>)
add_test(NAME cli/test_manual
         COMMAND ${KERNELSCOPE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/cli/test_manual.py $<TARGET_FILE:kernelscope-cli>)

add_test(NAME released/test_calls
         COMMAND ${KERNELSCOPE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/released/test_calls.py $<TARGET_FILE:kernelscope-cli>)
add_test(NAME released/test_program
         COMMAND ${KERNELSCOPE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/released/test_program.py ${PROJECT_BINARY_DIR})

add_test_program(gui_tests gui kernelscope_test_suites kernelscope_gui)
add_dependencies(gui_tests kernelscope)

# Run by bench/scale.py and bench/first_picture.py.
add_executable(scale_bench EXCLUDE_FROM_ALL bench/scale_bench.cpp)
target_link_libraries(scale_bench PRIVATE kernelscope_allocator kernelscope_engine kernelscope_gui Qt6::Test)
add_dependencies(scale_bench kernelscope-cli)

# Loaded by bench/kernel_bench.py.
find_package(Eigen3 REQUIRED NO_MODULE)
add_library(kernel_bench MODULE EXCLUDE_FROM_ALL bench/kernel_bench.cpp)
set_target_properties(kernel_bench PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_compile_options(kernel_bench PRIVATE -O3)
target_compile_definitions(kernel_bench PRIVATE EIGEN_NO_DEBUG)
target_link_libraries(kernel_bench PRIVATE kernelscope_kernels Eigen3::Eigen)

# packaging/check.sh builds this against an installation. Here it is only for clang-tidy to find.
add_library(consumer_code OBJECT EXCLUDE_FROM_ALL packaging/consumer/main.cpp)
target_link_libraries(consumer_code PRIVATE kernelscope_engine)

# Every build compiles the fuzz target, so that it keeps up with the engine; only the fuzz preset can link it.
add_library(fuzz_reader_code OBJECT fuzz/fuzz_reader.cpp)
target_link_libraries(fuzz_reader_code PUBLIC kernelscope_engine)
if(KERNELSCOPE_FUZZ)
    add_executable(fuzz_reader)
    target_link_libraries(fuzz_reader PRIVATE fuzz_reader_code -fsanitize=fuzzer)
endif()

add_executable(window_bench EXCLUDE_FROM_ALL bench/window_bench.cpp)
target_link_libraries(window_bench PRIVATE kernelscope_allocator kernelscope_engine kernelscope_gui)
add_dependencies(window_bench kernelscope)
