find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg)

# Panels and tests spend their time inside Qt and the engine, so they are compiled for a quick build, and share one
# precompiled header.
add_library(kernelscope_qt_options INTERFACE)
target_compile_options(kernelscope_qt_options INTERFACE -fPIC $<$<CONFIG:Release>:-Og>)
target_link_libraries(kernelscope_qt_options INTERFACE Qt6::Widgets fmt::fmt)

add_library(kernelscope_qt_headers OBJECT ${PROJECT_SOURCE_DIR}/resources/precompiled.cpp)
# Fully optimised: GCC can use such a header at a lower level, but crashes on the reverse.
target_link_libraries(kernelscope_qt_headers PRIVATE Qt6::Widgets fmt::fmt)
target_precompile_headers(kernelscope_qt_headers PRIVATE ${KERNELSCOPE_COMMON_HEADERS}
    <QAbstractTableModel> <QAction> <QApplication> <QBoxLayout> <QCheckBox> <QComboBox> <QHeaderView> <QKeyEvent>
    <QLabel> <QLineEdit> <QMenu> <QPainter> <QPainterPath> <QPointer> <QPushButton> <QSettings> <QStyledItemDelegate>
    <QTableView> <QTimer> <QToolButton> <QTreeView>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
list(FILTER sources EXCLUDE REGEX "/gui/main\\.cpp$")
add_library(kernelscope_gui STATIC ${sources})
set_target_properties(kernelscope_gui PROPERTIES AUTOMOC ON)
target_link_libraries(kernelscope_gui PUBLIC kernelscope_engine Qt6::Widgets Qt6::Svg PRIVATE kernelscope_qt_options)
target_precompile_headers(kernelscope_gui REUSE_FROM kernelscope_qt_headers)

file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/*.png)
qt_add_resources(kernelscope_gui manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR} FILES ${PROJECT_SOURCE_DIR}/README.md ${pages})

# Only the code that paints or visits every node is fully optimised.
set(busy_sources ${sources})
list(FILTER busy_sources INCLUDE REGEX "/gui/(canvas/|run/|shell/outline_model|widgets/picture_painter)")
set_source_files_properties(${busy_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

add_executable(kernelscope main.cpp)
target_precompile_headers(kernelscope REUSE_FROM kernelscope_qt_headers)
# The engine comes first, so that the linker keeps its optimised copies of the templates that the panels also use.
target_link_libraries(kernelscope PRIVATE kernelscope_allocator kernelscope_engine kernelscope_gui kernelscope_qt_options)
if(TARGET kernelscope-cli)
    add_dependencies(kernelscope kernelscope-cli) # The window lays graphs out through it.
endif()
