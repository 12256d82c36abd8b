find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
list(FILTER sources EXCLUDE REGEX "/gui/main\\.cpp$")
add_library(kernelscope_gui STATIC ${sources})
set_target_properties(kernelscope_gui PROPERTIES AUTOMOC ON)
target_link_libraries(kernelscope_gui PUBLIC kernelscope_engine Qt6::Widgets Qt6::Svg)
target_precompile_headers(kernelscope_gui PRIVATE ${KERNELSCOPE_COMMON_HEADERS}
    <QAbstractTableModel> <QAction> <QApplication> <QBoxLayout> <QCheckBox> <QComboBox> <QHeaderView> <QKeyEvent>
    <QLabel> <QLineEdit> <QMenu> <QPainter> <QPainterPath> <QPointer> <QPushButton> <QSettings> <QStyledItemDelegate>
    <QTableView> <QTimer> <QToolButton> <QTreeView>)

# Panels spend their time inside Qt and the engine, so only the code that paints or visits every node is fully optimised.
set(panel_sources ${sources})
list(FILTER panel_sources EXCLUDE REGEX "/gui/(canvas/|run/|shell/outline_model)")
set_source_files_properties(${panel_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Og>)

add_executable(kernelscope main.cpp)
# The engine comes first, so that the linker keeps its optimised copies of the templates that the panels also use.
target_link_libraries(kernelscope PRIVATE kernelscope_allocator kernelscope_engine kernelscope_gui)
if(TARGET kernelscope-cli)
    add_dependencies(kernelscope kernelscope-cli) # The window lays graphs out through it.
endif()
