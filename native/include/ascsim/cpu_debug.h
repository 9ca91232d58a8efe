// CPU mode: programs that run kernels with no ACL, and that the project's own compiler may build with no rewriting.
#pragma once

#include "ascsim/launch.h"

enum class KernelMode { MIX_MODE = 0, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

ASCSIM_EXPORT void* ascsim_gm_alloc(ascsim::Call call, size_t bytes);
ASCSIM_EXPORT void ascsim_gm_free(ascsim::Call call, void* address);
ASCSIM_EXPORT void ascsim_set_kernel_mode(KernelMode mode);
ASCSIM_EXPORT void ascsim_set_tiling_key(uint64_t key);
ASCSIM_EXPORT uint64_t ascsim_tiling_key();
// Runs a kernel to its end, on the cores of the kernel mode unless it has declared its own.
ASCSIM_EXPORT void ascsim_run_now(ascsim::Call call, const ascsim::Kernel* kernel, uint32_t blocks,
                                  const void* arguments);

#ifdef ASCSIM_BUILT_FOR
extern "C" {
extern __attribute__((weak, visibility("default"))) const char ascsim_built_for[];
const char ascsim_built_for[] = ASCSIM_BUILT_FOR;
}
#endif

namespace AscendC {

using ::KernelMode;

// The host may read and write this memory directly.
ASCSIM_API void* GmAlloc(size_t size) { return ascsim_gm_alloc(ASCSIM_CALL("GmAlloc"), size); }
ASCSIM_API void GmFree(void* ptr) { ascsim_gm_free(ASCSIM_CALL("GmFree"), ptr); }
ASCSIM_HELPER void SetKernelMode(KernelMode mode) { ascsim_set_kernel_mode(mode); }

}  // namespace AscendC

namespace ascsim {

// `Function` is a pointer to a kernel, or a lambda that calls one.
template <typename Function, typename... Arguments>
struct CpuLaunch {
    static constexpr ParameterLayout<Function, Arguments...> layout{};

    template <size_t... index>
    ASCSIM_UNCHECKED static void callWith(const void* packed, std::index_sequence<index...>) {
        ParameterCopy<Function>{}.read(packed,
                                       0)(ParameterCopy<Arguments>{}.read(packed, layout.offsets[index + 1])...);
    }

    ASCSIM_UNCHECKED static void runOnCore(const void* packed) {
        callWith(packed, std::index_sequence_for<Arguments...>{});
    }
};

template <typename Function, typename... Arguments>
ASCSIM_API void runOnCpu(const char* name, Function function, uint32_t blocks, Arguments... arguments) {
#ifdef ASCSIM_PRELUDE
    // The driver has rewritten the kernel, so it starts itself, on the cores that it declares.
    Launch launch(blocks);
    launch.call = ASCSIM_CALL("ICPU_RUN_KF");
    launch.runsNow = true;
    function(arguments...);
    (void)name;
#else
    using Entry = CpuLaunch<Function, Arguments...>;
    alignas(16) char packed[Entry::layout.bytes];
    size_t index = 0;
    __builtin_memcpy(packed, &function, sizeof function);
    (__builtin_memcpy(packed + Entry::layout.offsets[++index], __builtin_addressof(arguments), sizeof arguments), ...);
    (void)index;
    Kernel kernel{name, KernelKind::Undeclared, true, Entry::runOnCore, Entry::runOnCore};
    if constexpr (std::is_pointer_v<Function>) kernel.code = reinterpret_cast<const void*>(function);
    ascsim_run_now(ASCSIM_CALL("ICPU_RUN_KF"), &kernel, blocks, packed);
#endif
}

}  // namespace ascsim

#define ICPU_RUN_KF(function, ...) ::ascsim::runOnCpu(#function, function, __VA_ARGS__)
#define ICPU_SET_TILING_KEY(key) ::ascsim_set_tiling_key(key)

#ifndef ASCSIM_PRELUDE
#include "ascsim/tiling_data.h"

#ifndef TILING_KEY_IS
#define TILING_KEY_IS(key) (::ascsim_tiling_key() == static_cast<uint64_t>(key))
#endif
#endif
