cmake_minimum_required(VERSION 3.25)
project(CountCasts LANGUAGES CXX)

find_package(Kernelscope 0.1 REQUIRED)
add_executable(count-casts main.cpp)
target_link_libraries(count-casts PRIVATE Kernelscope::engine)
