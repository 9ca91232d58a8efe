# find_package(tikicpulib): a target for each chip, with which the project's own compiler builds kernels.
include("${CMAKE_CURRENT_LIST_DIR}/host.cmake")

function(_ascsim_cpu_target chip)
  cmake_parse_arguments(chip "" "" "NAMES;MACROS" ${ARGN})
  # Findings get their lines from return addresses, so calls must not be merged or become jumps.
  set(options -gdwarf-4 -fno-optimize-sibling-calls -fno-omit-frame-pointer -fno-strict-aliasing -ffp-contract=off
              -fsigned-char -Wno-unknown-pragmas)
  set(gcc_options -fno-crossjumping -fno-tree-tail-merge -fno-ipa-icf -fno-code-hoisting -fno-partial-inlining)
  # The simulator, not the sanitizer, answers these calls, and checks each access through a pointer. The project's own
  # sanitizer would clash with that.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  get_directory_property(inherited COMPILE_OPTIONS)
  if(NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${inherited}" MATCHES "-fsanitize=")
    set(unless_own "$<NOT:$<BOOL:$<FILTER:$<TARGET_PROPERTY:LINK_OPTIONS>,INCLUDE,-fsanitize=>>>")
    list(APPEND options "$<${unless_own}:-fsanitize=thread>" "$<${unless_own}:-U__SANITIZE_THREAD__>")
    list(APPEND gcc_options --param=tsan-instrument-func-entry-exit=0 -Wno-tsan)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND options ${gcc_options})
  endif()
  list(TRANSFORM options REPLACE "^(.+)$" "$<$<COMPILE_LANGUAGE:CXX>:\\1>")
  foreach(name IN LISTS chip_NAMES)
    if(NOT TARGET tikicpulib::${name})
      add_library(tikicpulib::${name} INTERFACE IMPORTED GLOBAL)
      set_target_properties(
        tikicpulib::${name}
        PROPERTIES INTERFACE_COMPILE_DEFINITIONS
                   "ASCENDC_CPU_DEBUG=1;__CCE_KT_TEST__=1;ASCSIM_BUILT_FOR=\"${chip}\";${chip_MACROS}"
                   INTERFACE_COMPILE_OPTIONS "${options}"
                   INTERFACE_COMPILE_FEATURES cxx_std_17
                   INTERFACE_LINK_LIBRARIES host_intf_pub)
    endif()
  endforeach()
endfunction()
