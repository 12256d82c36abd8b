# Builds the data files into the programs, so that they run from anywhere. The assembler reads them with .incbin.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     registries/*.json samples/* mappings/* ops/*.json icons/* report/*)

set(index 0)
foreach(file IN LISTS files)
    set(path ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    string(APPEND EMBEDDED_BLOBS "KERNELSCOPE_EMBED(${index}, \"${path}\");\n")
    string(APPEND EMBEDDED_ENTRIES "        {\"${file}\", {kernelscopeBegin${index}, kernelscopeEnd${index}}},\n")
    list(APPEND paths ${path})
    math(EXPR index "${index} + 1")
endforeach()
configure_file(embedded.cpp.in embedded.cpp @ONLY)

add_library(kernelscope_resources OBJECT ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp PROPERTIES OBJECT_DEPENDS "${paths}")
set_target_properties(kernelscope_resources PROPERTIES CXX_COMPILER_LAUNCHER "") # ccache cannot see .incbin's input
target_include_directories(kernelscope_resources PRIVATE ${PROJECT_SOURCE_DIR})
