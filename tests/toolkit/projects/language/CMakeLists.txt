cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "The architecture")
find_package(ASC REQUIRED)
project(language LANGUAGES ASC CXX)

add_library(sides STATIC mixed.asc side.asc)
target_compile_options(sides PRIVATE $<$<COMPILE_LANGUAGE:ASC>:-dc>)

add_executable(demo demo.asc)
ascendc_compile_definitions(demo PRIVATE -DBASE=1000)
target_link_libraries(demo PRIVATE sides tiling_api register platform m dl)

# Compiled and linked by the machine's own C++ compiler.
add_executable(plain plain.cpp)
target_include_directories(plain PRIVATE $ENV{ASCEND_HOME_PATH}/include)
target_link_libraries(plain PRIVATE sides)
set_target_properties(plain PROPERTIES LINKER_LANGUAGE CXX)
