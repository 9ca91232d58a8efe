# The target host_intf_pub: all that host code needs in order to call the runtime.
if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE IMPORTED GLOBAL)
  # The search path stays when a program is installed, so that it starts in any environment. -g gives findings lines.
  set_target_properties(
    host_intf_pub
    PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${ASCSIM_TOOLKIT}/include"
               INTERFACE_COMPILE_OPTIONS "-g"
               INTERFACE_LINK_DIRECTORIES "${ASCSIM_TOOLKIT}/lib64"
               INTERFACE_LINK_OPTIONS "LINKER:-rpath,${ASCSIM_TOOLKIT}/lib64"
               INTERFACE_LINK_LIBRARIES "${ASCSIM_TOOLKIT}/lib64/libascsim.so;-pthread")
endif()

# Every build can be profiled, so -DASCEND_PROFILING=ON changes nothing. Reading it stops CMake calling it unused.
if(ASCEND_PROFILING)
  message(VERBOSE "ascsim: every build can be profiled")
endif()
