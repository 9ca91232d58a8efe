# As an older project has it: CMake could not run this.
include(/home/author/Ascend/ascend-toolkit/latest/cmake/func.cmake)
set(step 5)
if("${CMAKE_BUILD_TYPE}x" STREQUAL "Debugx")
  set(step 1000)
endif()
add_ops_compile_options(Step OPTIONS -DSTEP=${step} -Werror)
add_ops_compile_options(ALL COMPUTE_UNIT ascend310p OPTIONS -DSTEP=9)
npu_op_kernel_sources(kernels OP_TYPE Step KERNEL_DIR other KERNEL_FILE stepping.cpp)
