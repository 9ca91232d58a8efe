# What both of the toolkit's CMake packages give: the functions that set a kernel's flags or package operators,
# and host_intf_pub.
cmake_policy(PUSH)
cmake_policy(VERSION 3.16...3.25)

# Functions run in scopes that may not have the variable.
set_property(GLOBAL PROPERTY ASCSIM_TOOLKIT "${ASCSIM_TOOLKIT}")

function(_ascsim_add_to_target target setting command)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "${target} is not a target; call ascendc_library(${target} ...) first")
  endif()
  set(values ${ARGN})
  list(REMOVE_ITEM values PRIVATE PUBLIC INTERFACE)
  get_target_property(is_kernel_library ${target} ASCSIM_KERNELS)
  if(is_kernel_library)
    set_property(TARGET ${target} APPEND PROPERTY ASCSIM_${setting} ${values})
  elseif(command STREQUAL "definitions")
    target_compile_definitions(${target} PRIVATE ${values})
  elseif(command STREQUAL "options")
    target_compile_options(${target} PRIVATE ${values})
  else()
    target_include_directories(${target} PRIVATE ${values})
  endif()
endfunction()

function(ascendc_compile_definitions target)
  _ascsim_add_to_target(${target} DEFINITIONS definitions ${ARGN})
endfunction()

function(ascendc_compile_options target)
  _ascsim_add_to_target(${target} OPTIONS options ${ARGN})
endfunction()

function(ascendc_include_directories target)
  set(folders)
  foreach(folder IN LISTS ARGN)
    if(NOT folder MATCHES "^(PRIVATE|PUBLIC|INTERFACE|/.*|.*[$>].*)$")
      set(folder "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
    endif()
    list(APPEND folders "${folder}")
  endforeach()
  _ascsim_add_to_target(${target} INCLUDES includes ${folders})
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/commands.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/operators.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/host.cmake")
cmake_policy(POP)
