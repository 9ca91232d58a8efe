cmake_minimum_required(VERSION 3.18)
project(ascsim LANGUAGES CXX)

option(ASCSIM_TESTS "Build the tests that use the library from inside" OFF)
option(ASCSIM_WERROR "Treat warnings as errors" OFF)
set(ASCSIM_SANITIZE "" CACHE STRING "Sanitizers for the library, such as address,undefined")

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)

# The tables decide which files exist, so they are turned into C++ while configuring.
set(generated "${CMAKE_BINARY_DIR}/generated")
file(GLOB_RECURSE tables CONFIGURE_DEPENDS src/ascsim/spec/*.toml src/ascsim/spec/*.py src/ascsim/spec/*.jinja
     src/ascsim/spec/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
file(MAKE_DIRECTORY "${generated}/include")
if(EXISTS "${CMAKE_SOURCE_DIR}/src/ascsim/spec/generate.py")
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -B "${CMAKE_SOURCE_DIR}/src/ascsim/spec/generate.py" "${generated}"
    RESULT_VARIABLE failed)
endif()
if(failed)
  message(FATAL_ERROR "Generating C++ from the tables in src/ascsim/spec failed")
endif()

# What the library's sources are compiled with.
add_library(settings INTERFACE)
target_include_directories(settings INTERFACE native native/include "${generated}" "${generated}/include")
target_compile_options(settings INTERFACE -O2 -g1 -fvisibility=hidden -fvisibility-inlines-hidden -fno-plt -fno-tree-slp-vectorize
                                          -ffp-contract=off -fno-strict-aliasing -fno-omit-frame-pointer -fsigned-char -Wall -Wextra)
target_link_libraries(settings INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  # NumPy needs these too.
  target_compile_options(settings INTERFACE -msse4.2 -mpopcnt)
endif()
# A file that is compiled together with others would be taken for a header.
target_compile_options(settings INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Each folder of native/ is a target, and includes only from those before it. scripts/lint enforces that.
file(STRINGS native/layers.txt layers)
file(GLOB generated_sources "${generated}/spec/*.cpp")
add_library(spec OBJECT ${generated_sources})
target_link_libraries(spec PRIVATE settings)
add_library(ascsim SHARED)
foreach(layer IN LISTS layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS native/${layer}/*.cpp)
  if(ASCSIM_SANITIZE MATCHES "thread")
    # The real sanitizer answers the program's calls, in place of these.
    list(FILTER sources EXCLUDE REGEX "/(host_atomics|pointers).cpp$")
  endif()
  add_library(${layer} OBJECT ${sources})
  target_link_libraries(${layer} PRIVATE settings)
  # Most of a file's time would go to its headers, so a folder's files are compiled as one, but for those with options.
  set_target_properties(${layer} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    get_filename_component(folder "${source}" DIRECTORY)
    get_filename_component(folder "${folder}" NAME)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endforeach()
# These run for each instruction, and are short of registers.
set(hot machine/instruction machine/order/history machine/order/polling checks/operands checks/pool_reuse api/buffers/queues)
list(TRANSFORM hot REPLACE ".+" "native/\\0.cpp")
set_source_files_properties(${hot} PROPERTIES COMPILE_OPTIONS "-fomit-frame-pointer")
target_link_libraries(ascsim PRIVATE settings spec ${layers})
set_target_properties(ascsim PROPERTIES LINK_DEPENDS "${CMAKE_SOURCE_DIR}/native/exports.map")
# Its exit handlers must outlive a dlclose.
target_link_options(ascsim PRIVATE "LINKER:-z,nodelete")
# The element loops must be vectorised. None of these flags changes a result.
set_source_files_properties(native/api/vector/loops.cpp native/api/vector/convert.cpp native/api/vector/computation.cpp
                            PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math;-fno-math-errno;-fwrapv")
set_source_files_properties(native/operators/matrices.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(native/api/cube/micro_kernel.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
set_source_files_properties(native/api/cube/multiply.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(native/library/softmax.cpp PROPERTIES COMPILE_OPTIONS -O3)
# The debugger's scripts read the machine by these types.
set_source_files_properties(native/api/debug/inspection.cpp PROPERTIES COMPILE_OPTIONS
                            "-g2;$<IF:$<CXX_COMPILER_ID:GNU>,-femit-class-debug-always,-fstandalone-debug>")
# Integer operators wrap.
set_source_files_properties(native/operators/reductions.cpp "${generated}/spec/operators.cpp" PROPERTIES COMPILE_OPTIONS -fwrapv)
target_link_options(ascsim PRIVATE "LINKER:--version-script=${CMAKE_SOURCE_DIR}/native/exports.map")
# A program's own copy of a template such as std::string has checked loads and stores. With a shared standard library it
# would take the place of the one that we call, and a kernel would be blamed for our use of the heap.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ ASCSIM_HAS_STATIC_LIBSTDCXX)
if(ASCSIM_HAS_STATIC_LIBSTDCXX)
  target_link_options(ascsim PRIVATE -static-libstdc++ "LINKER:--exclude-libs,ALL")
else()
  message(WARNING "Without libstdc++-static, a C++20 program that uses std::string may crash at its first finding")
endif()
if(ASCSIM_WERROR)
  target_compile_options(settings INTERFACE -Werror)
endif()
if(ASCSIM_SANITIZE)
  # The last level counts, and a low one builds in half the time.
  target_compile_options(settings INTERFACE "-fsanitize=${ASCSIM_SANITIZE}" -fno-sanitize-recover=all -Og)
  # With any sanitizer on, g++ has declarations of its own for what these files define.
  set_source_files_properties(native/os/host_atomics.cpp native/api/scalar/pointers.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
  target_link_options(settings INTERFACE "-fsanitize=${ASCSIM_SANITIZE}")
else()
  target_link_options(ascsim PRIVATE "LINKER:-z,defs")
endif()

if(ASCSIM_TESTS)
  add_executable(machines tests/machine/machines.cpp)
  target_link_libraries(machines PRIVATE settings spec ${layers})
endif()

add_library(opapi SHARED "${generated}/opapi/functions.cpp")
set_target_properties(opapi PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN")
target_include_directories(opapi PRIVATE native native/include "${generated}/include")
target_compile_options(opapi PRIVATE -O1 -g0 -fno-omit-frame-pointer -Wall -Wextra $<$<BOOL:${ASCSIM_WERROR}>:-Werror>)
target_link_libraries(opapi PRIVATE ascsim)

install(TARGETS ascsim opapi LIBRARY DESTINATION lib)
install(DIRECTORY native/include/ "${generated}/include/" DESTINATION include)
install(DIRECTORY examples/ DESTINATION examples)
install(DIRECTORY editors/ DESTINATION editors)
