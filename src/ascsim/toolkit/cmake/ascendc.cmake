# ascendc_library and ascendc_fatbin_library.
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
cmake_policy(PUSH)
cmake_policy(VERSION 3.16...3.25)

if(NOT ASCEND_CANN_PACKAGE_PATH)
  set(ASCEND_CANN_PACKAGE_PATH "${ASCSIM_TOOLKIT}")
endif()
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT AND CMAKE_INSTALL_PREFIX STREQUAL "/usr/local")
  set(CMAKE_INSTALL_PREFIX "${CMAKE_SOURCE_DIR}/out" CACHE PATH "Where install() puts files" FORCE)
endif()
if(PROJECT_NAME AND NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()
link_directories("${ASCSIM_TOOLKIT}/lib64")

# Compiles the sources with the settings that the target has at the end of configuring. Sets `objects`.
function(_ascsim_compile_kernels target)
  get_property(toolkit GLOBAL PROPERTY ASCSIM_TOOLKIT)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}_kernels")

  set(settings "")
  if(SOC_VERSION)
    string(APPEND settings "option --npu-soc=${SOC_VERSION}\n")
  endif()
  if(RUN_MODE STREQUAL "cpu")
    string(APPEND settings "option --run-mode=cpu\n")
  endif()
  if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    string(APPEND settings "option -g\n")
  elseif(CMAKE_BUILD_TYPE)
    string(APPEND settings "option -O2\n")
  endif()
  set(kinds define option include include)
  foreach(property ASCSIM_DEFINITIONS ASCSIM_OPTIONS ASCSIM_INCLUDES INCLUDE_DIRECTORIES)
    list(POP_FRONT kinds kind)
    set(values "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},${property}>>")
    string(APPEND settings "${kind} $<JOIN:${values},\n${kind} >\n")
  endforeach()
  # The condition makes one file, where there would be one for each language.
  file(GENERATE OUTPUT "${folder}/settings.txt" CONTENT "${settings}" CONDITION "$<COMPILE_LANGUAGE:CXX>")

  set(objects)
  foreach(source IN LISTS ARGN)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME)
    string(MD5 hash "${source}")
    string(SUBSTRING ${hash} 0 8 hash)
    set(object "${folder}/${name}-${hash}.o")
    if(name MATCHES "\\.(h|hpp|inc)$" OR object IN_LIST objects)
      continue()
    endif()
    set(rule_target "${object}")
    set(scanning DEPFILE "${object}.d")
    if(CMAKE_VERSION VERSION_LESS 3.20 AND CMAKE_GENERATOR MATCHES "Ninja")
      file(RELATIVE_PATH rule_target "${CMAKE_BINARY_DIR}" "${object}")
    elseif(CMAKE_VERSION VERSION_LESS 3.20)
      set(scanning IMPLICIT_DEPENDS CXX "${source}")
    endif()
    add_custom_command(
      OUTPUT "${object}"
      COMMAND "${toolkit}/libexec/ascendc" compile "${folder}/settings.txt" "${source}" "${object}" "${rule_target}"
      DEPENDS "${source}" "${folder}/settings.txt" ${scanning}
      COMMENT "Building Ascend C object ${name} (simulated by ascsim)"
      VERBATIM)
    list(APPEND objects "${object}")
    _ascsim_list_command(library "${source}" "${folder}/settings.txt")
  endforeach()
  if(NOT objects)
    message(FATAL_ERROR "${target} has no kernel sources")
  endif()
  set(objects "${objects}" PARENT_SCOPE)
endfunction()

function(ascendc_library target)
  get_property(toolkit GLOBAL PROPERTY ASCSIM_TOOLKIT)
  set(sources ${ARGN})
  set(kind STATIC)
  if(sources MATCHES "^(STATIC|SHARED)(;|$)")
    list(POP_FRONT sources kind)
  endif()
  _ascsim_compile_kernels(${target} ${sources})

  # The kernels' names are known only after preprocessing. Whatever links the library waits for this target.
  set(headers "${CMAKE_BINARY_DIR}/include/${target}")
  set(done "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}_kernels/headers.done")
  file(MAKE_DIRECTORY "${headers}")
  add_custom_command(
    OUTPUT "${done}"
    BYPRODUCTS "${headers}/${target}_launches.h"
    COMMAND "${toolkit}/libexec/ascendc" headers "${headers}/${target}_launches.h" ${objects}
    COMMAND "${CMAKE_COMMAND}" -E touch "${done}"
    DEPENDS ${objects}
    COMMENT "Writing the aclrtlaunch headers of ${target}"
    VERBATIM)
  add_custom_target(${target}_ascsim_headers DEPENDS "${done}")
  set_property(TARGET ${target}_ascsim_headers PROPERTY INCLUDE_DIRECTORIES
                                                        "$<TARGET_PROPERTY:${target},ASCSIM_INCLUDES>")

  add_library(${target} ${kind} ${objects})
  add_dependencies(${target} ${target}_ascsim_headers)
  set(runtime "${toolkit}/lib64/libascsim.so" -pthread)
  set_target_properties(
    ${target}
    PROPERTIES ASCSIM_KERNELS TRUE
               LINKER_LANGUAGE CXX
               LINK_LIBRARIES "${runtime}"
               INSTALL_RPATH "${CMAKE_INSTALL_RPATH};${toolkit}/lib64"
               INTERFACE_LINK_LIBRARIES "${runtime}"
               INTERFACE_LINK_DIRECTORIES "$<BUILD_INTERFACE:${toolkit}/lib64>"
               INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${headers}>;$<BUILD_INTERFACE:${toolkit}/include>")
  foreach(product ARCHIVE LIBRARY)
    if(NOT CMAKE_${product}_OUTPUT_DIRECTORY)
      set_property(TARGET ${target} PROPERTY ${product}_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
    endif()
  endforeach()
  install(TARGETS ${target} LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
  install(DIRECTORY "${headers}" DESTINATION include)
endfunction()

# The binary that aclrtBinaryLoadFromFile loads is a shared object.
function(ascendc_fatbin_library target)
  get_property(toolkit GLOBAL PROPERTY ASCSIM_TOOLKIT)
  _ascsim_compile_kernels(${target} ${ARGN})
  add_library(${target} MODULE ${objects})
  set_target_properties(
    ${target}
    PROPERTIES ASCSIM_KERNELS TRUE
               LINKER_LANGUAGE CXX
               LINK_LIBRARIES "${toolkit}/lib64/libascsim.so"
               LINK_OPTIONS "LINKER:-Bsymbolic"
               PREFIX ""
               SUFFIX ".o"
               LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/fatbin/${target}")
  install(FILES "$<TARGET_FILE:${target}>" DESTINATION "fatbin/${target}")
endfunction()

cmake_policy(POP)
