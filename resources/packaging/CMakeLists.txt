# What `cmake --install` and CPack put where. The component `programs` is for users, `dev` for programs that link the
# engine.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(data ${CMAKE_INSTALL_DATADIR})
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)

add_custom_command(OUTPUT kernelscope-cli.1.gz kernelscope.1.gz kernelscope-cli.bash
    COMMAND kernelscope-cli manual | gzip -9n > kernelscope-cli.1.gz
    COMMAND gzip -9n < kernelscope.1 > kernelscope.1.gz
    COMMAND kernelscope-cli completion > kernelscope-cli.bash
    DEPENDS kernelscope-cli ${CMAKE_CURRENT_BINARY_DIR}/kernelscope.1)
add_custom_target(kernelscope_manuals ALL DEPENDS kernelscope-cli.1.gz kernelscope.1.gz kernelscope-cli.bash)
configure_file(kernelscope.1.in kernelscope.1 @ONLY)

install(TARGETS kernelscope kernelscope-cli kernelscope-probe)
install(FILES kernelscope.desktop DESTINATION ${data}/applications)
install(FILES kernelscope.xml DESTINATION ${data}/mime/packages)
install(FILES ../icons/kernelscope.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
foreach(program kernelscope kernelscope-cli)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kernelscope-cli.bash
        DESTINATION ${data}/bash-completion/completions RENAME ${program})
endforeach()
install(DIRECTORY ../registries/generate DESTINATION ${data}/kernelscope
    FILES_MATCHING PATTERN *.py PATTERN *.in PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${data}/doc/kernelscope)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${data}/doc/kernelscope OPTIONAL)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${data}/doc/kernelscope RENAME copyright)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/kernelscope)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Kernelscope)
set_target_properties(kernelscope_engine PROPERTIES EXPORT_NAME engine)
set_target_properties(kernelscope_kernels PROPERTIES EXPORT_NAME kernels)
# A program that links the installed libraries needs none of our header-only dependencies, and no pkg-config.
foreach(target kernelscope_engine kernelscope_kernels)
    get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
    set(exported)
    foreach(library IN LISTS libraries)
        if(library MATCHES "PkgConfig::([A-Za-z0-9]+)")
            list(APPEND exported "$<BUILD_INTERFACE:${library}>" "$<INSTALL_INTERFACE:${${CMAKE_MATCH_1}_LIBRARIES}>")
        elseif(NOT library MATCHES "Eigen3::|nlohmann_json::")
            list(APPEND exported ${library})
        endif()
    endforeach()
    set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES "${exported}")
endforeach()
install(TARGETS kernelscope_engine kernelscope_kernels EXPORT KernelscopeTargets
    ARCHIVE COMPONENT dev INCLUDES DESTINATION ${headers})
file(STRINGS installed-headers.txt installed_headers REGEX "^[^#]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS installed-headers.txt)
foreach(header IN LISTS installed_headers)
    # A forwarder goes to the path that its header had.
    string(REPLACE engine/released/ engine/ installed ${header})
    cmake_path(GET installed PARENT_PATH folder)
    install(FILES ${PROJECT_SOURCE_DIR}/${header} DESTINATION ${headers}/${folder} COMPONENT dev)
endforeach()
install(EXPORT KernelscopeTargets NAMESPACE Kernelscope:: DESTINATION ${package} COMPONENT dev)

configure_package_config_file(KernelscopeConfig.cmake.in KernelscopeConfig.cmake INSTALL_DESTINATION ${package})
write_basic_package_version_file(KernelscopeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/KernelscopeConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/KernelscopeConfigVersion.cmake
    DESTINATION ${package} COMPONENT dev)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME kernelscope)
set(CPACK_PACKAGE_CONTACT "Kernelscope" CACHE STRING "The Maintainer field of the Debian packages")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME kernelscope)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "A window and a command line that replay kernel selection on a graph,\nwithout the framework and without a device.")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
# These are loaded while running, where dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_RECOMMENDS "libopenblas0, fonts-wqy-microhei")
set(CPACK_DEBIAN_DEV_PACKAGE_NAME kernelscope-dev)
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEV_DESCRIPTION "The engine as a static library, with its headers and a CMake package.")
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS
    "kernelscope (= ${PROJECT_VERSION}), libcairo2-dev, libfmt-dev, libglib2.0-dev, libgraphviz-dev, libicu-dev, libonnx-dev, libpango1.0-dev, libprotobuf-dev, libsimdjson-dev, libtbb-dev, libzip-dev")
include(CPack)
