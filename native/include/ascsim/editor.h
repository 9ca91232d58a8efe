// What clangd reads before each file, in place of the driver's rewriting. No build includes it.
//
// Clang parses `<<<>>>` only as CUDA, so a file is read as CUDA's host side, in which a kernel may call any function.
#pragma once

#include "ascsim/abi.h"

#define ASCSIM_EDITOR
#define __BLOCK_LOCAL__
#define __host__

#ifdef __CUDA__
// The compiler has declared `operator new` for the host alone. That header would bring std::exception along, whose
// methods could then not be overridden.
#if __has_include(<bits/exception.h>)
#pragma clang force_cuda_host_device begin
#include <bits/exception.h>
#pragma clang force_cuda_host_device end
#endif
#include <new>

#pragma clang force_cuda_host_device begin
#define __global__ __attribute__((global))

// Clang wraps some standard headers in its own, which need this word and __host__. That of <new> is kept out.
#define __device__
#define __CLANG_CUDA_WRAPPERS_NEW

namespace ascsim {

// After the blocks come a reserved pointer, a size, a stream or the threads, by the form of the launch.
struct LaunchArgument {
    LaunchArgument() = default;
    template <typename T>
    LaunchArgument(const T&);
};

}  // namespace ascsim

// Clang passes what stands between the brackets to one of these, which may have no overloads.
#define ASCSIM_CONFIGURES(name) \
    int name(ascsim::Dim3 blocks, ascsim::LaunchArgument = {}, ascsim::LaunchArgument = {}, void* stream = nullptr)
ASCSIM_CONFIGURES(cudaConfigureCall);
ASCSIM_CONFIGURES(__cudaPushCallConfiguration);
#undef ASCSIM_CONFIGURES
#else
#define __global__
#endif

namespace ascsim {
namespace builtins {

#if __NPU_ARCH__ == 3510
extern const Dim3 threadIdx, blockDim, blockIdx, gridDim;
#endif

}  // namespace builtins
}  // namespace ascsim

using namespace ascsim::builtins;
