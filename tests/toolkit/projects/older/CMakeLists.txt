# A project in the layout of CANN 7 and 8, which takes each step itself. The test adds op_host/ and op_kernel/.
cmake_minimum_required(VERSION 3.16)
project(opp CXX)
set(toolkit "${ASCEND_CANN_PACKAGE_PATH}")
set(generated "${CMAKE_BINARY_DIR}/autogen")
set(vendor "${CMAKE_BINARY_DIR}/vendors/older")
set(flags -std=c++11 -D_GLIBCXX_USE_CXX11_ABI=0 -Wall -Wextra -Werror)
file(GLOB host op_host/*.cpp)

execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${flags} -fPIC -shared ${host} "-I${toolkit}/include" "-L${toolkit}/lib64"
                        -lexe_graph -lregister -o "${CMAKE_BINARY_DIR}/definitions.so")
execute_process(COMMAND "${toolkit}/toolkit/tools/opbuild/op_build" "${CMAKE_BINARY_DIR}/definitions.so" "${generated}")
file(GLOB calls "${generated}/aclnn_*.cpp")
file(GLOB headers "${generated}/aclnn_*.h")
file(COPY ${headers} DESTINATION "${vendor}/op_api/include")

add_compile_options(${flags} -fvisibility=hidden)
add_link_options($<$<CONFIG:Release>:-s>)
include_directories("${toolkit}/include")
link_directories("${toolkit}/lib64")
function(packaged_library name folder)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} register nnopbase -Wl,--whole-archive rt2_registry -Wl,--no-whole-archive)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${vendor}/${folder}")
endfunction()
packaged_library(cust_opapi op_api/lib ${calls})
packaged_library(cust_opmaster_rt2.0 op_impl/ai_core/tbe/op_tiling/lib/linux/aarch64 ${host})
packaged_library(cust_opsproto_rt2.0 op_proto/lib/linux/aarch64 "${generated}/op_proto.cc")
packaged_library(cust_tf_parsers framework/tensorflow framework/plugin.cpp)
# Only the toolkit's schema of ONNX could make this file.
set_source_files_properties(proto/ge_onnx.pb.cc PROPERTIES GENERATED ON)
add_library(onnx_plugin OBJECT proto/ge_onnx.pb.cc)

add_custom_target(
  binary
  COMMAND ${CMAKE_COMMAND} -E copy_directory "${CMAKE_SOURCE_DIR}/op_kernel" copied
  COMMAND ${CMAKE_COMMAND} -E env "ASCEND_CUSTOM_OPP_PATH=${vendor}" python3 "${CMAKE_SOURCE_DIR}/build_kernels.py"
          "${generated}/aic-${ASCEND_COMPUTE_UNIT}-ops-info.ini" "${vendor}/op_impl/ai_core/tbe" ${ASCEND_COMPUTE_UNIT}
  DEPENDS cust_opmaster_rt2.0
  VERBATIM)

set(CPACK_PACKAGE_FILE_NAME "custom_opp_thismachine_${CMAKE_SYSTEM_PROCESSOR}.run")
file(TOUCH "${CMAKE_BINARY_DIR}/${CPACK_PACKAGE_FILE_NAME}")
