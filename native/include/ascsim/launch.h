// What the driver rewrites launches and kernels into.
//
//     add<<<8, nullptr, stream>>>(x);       (Launch(8, nullptr, stream), add(x));
//
//     __global__ void add(GM_ADDR x) {      void add(uint8_t* x) { struct Body { static void body_(bool, uint8_t* x) {
//         ...                                   ...
//     }                                     }}; enter<Body>(caller, "add", kind, ..., x); }
//
// So a launch is an ordinary call: overloads, deduction, conversions and kernels of other units all work. A
// body is told whether it was launched, or called by another kernel as a plain function.
#pragma once

#include <type_traits>
#include <typeinfo>
#include <utility>

#include "ascsim/keywords.h"
#include "ascsim/simt/abi.h"

namespace ascsim {
struct Launch;
}

// The innermost launch of this thread whose expression is being evaluated.
ASCSIM_EXPORT ascsim::Launch** ascsim_pending_launch();
// Hands the pending launch to ascsim_launch. False if there is none and a core is the caller: the body is then called.
// The sizes of the parameters end with a 0.
ASCSIM_EXPORT bool ascsim_start_kernel(ascsim::Site caller, const ascsim::Kernel* kernel, const void* arguments,
                                       size_t argumentBytes, const size_t* offsets, const size_t* sizes);
// The memory of an array declared in an on-chip memory: the same address each time that one site asks.
ASCSIM_EXPORT void* ascsim_local_array(ascsim::Call call, ascsim::Memory memory, uint64_t bytes, uint64_t alignment);

namespace ascsim {

struct Launch {
    Call call;
    uint32_t blocks;
    void* stream;
    Launch* outer;
    bool started = false;
    bool runsNow = false;  // With no stream, as ICPU_RUN_KF asks.
    int result = 0;        // An aclError.
    Dim3 grid = blocks, threads = 0;
    uint64_t dynamicBytes = 0;
    bool hasOneSize = false;  // It is the dynamic UB, or for a kernel of threads their number.

    // The second argument is a reserved pointer, or a size.
    ASCSIM_API explicit Launch(uint32_t blockCount, const void* = nullptr, void* onStream = nullptr)
        : call(ASCSIM_CALL("<<<>>>")), blocks(blockCount), stream(onStream), outer(replacePending(this)) {}
    template <typename Size, std::enable_if_t<std::is_integral_v<Size>, int> = 0>
    ASCSIM_API Launch(uint32_t blockCount, Size size, void* onStream = nullptr)
        : call(ASCSIM_CALL("<<<>>>")),
          blocks(blockCount),
          stream(onStream),
          outer(replacePending(this)),
          dynamicBytes(size),
          hasOneSize(true) {}
#if __NPU_ARCH__ == 3510
    ASCSIM_API Launch(Dim3 ofBlocks, Dim3 ofThreads, uint64_t bytes = 0, void* onStream = nullptr)
        : call(ASCSIM_CALL("<<<>>>")),
          blocks(ofBlocks.size() < UINT32_MAX ? ofBlocks.size() : UINT32_MAX),
          stream(onStream),
          outer(replacePending(this)),
          grid(ofBlocks),
          threads(ofThreads),
          dynamicBytes(bytes) {}
#endif
    Launch(const Launch&) = delete;
    ASCSIM_HELPER ~Launch() { replacePending(outer); }

private:
    ASCSIM_HELPER static Launch* replacePending(Launch* launch) {
        Launch** pending = ascsim_pending_launch();
        Launch* previous = *pending;
        *pending = launch;
        return previous;
    }
};

// Parameters travel as the members of a C struct would, so any side, and a caller with bytes alone, agrees on them.
template <typename... Parameters>
struct ParameterLayout {
    size_t offsets[sizeof...(Parameters) + 1] = {};
    size_t sizes[sizeof...(Parameters) + 1] = {sizeof(Parameters)..., 0};
    size_t bytes = 0;

    constexpr ParameterLayout() {
        [[maybe_unused]] size_t index = 0;
        ((offsets[index] = (bytes + alignof(Parameters) - 1) / alignof(Parameters) * alignof(Parameters),
          bytes = offsets[index++] + sizeof(Parameters)),
         ...);
    }
};

// One core's own copy of a parameter.
template <typename T>
struct ParameterCopy {
    alignas(T) unsigned char bytes[sizeof(T)];

    ASCSIM_HELPER T& read(const void* arguments, size_t offset) {
        __builtin_memcpy(bytes, static_cast<const char*>(arguments) + offset, sizeof(T));
        return reinterpret_cast<T&>(*this);
    }
};

// A unit with kernels for cube cores is compiled again as the cube side, with private symbols. That side lists its
// bodies here before main starts. Each program or shared library has its own list.
struct CubeBody {
    const char* name;
    void (*run)(const void* arguments);
    void (*call)(const void* arguments, bool isLaunched);
    const CubeBody* next;
};

#ifdef ASCSIM_CUBE_SIDE
extern __attribute__((visibility("hidden"))) const CubeBody* cubeBodies;
#else
__attribute__((visibility("hidden"))) inline const CubeBody* cubeBodies = nullptr;
#endif

template <typename Body, typename Indices, typename... Parameters>
struct KernelEntry;

template <typename Body, size_t... index, typename... Parameters>
struct KernelEntry<Body, std::index_sequence<index...>, Parameters...> {
    static constexpr ParameterLayout<Parameters...> layout{};

    ASCSIM_UNCHECKED static void call([[maybe_unused]] const void* arguments, bool isLaunched) {
        Body::body_(isLaunched, ParameterCopy<Parameters>{}.read(arguments, layout.offsets[index])...);
    }

    ASCSIM_UNCHECKED static void runOnCore(const void* arguments) { call(arguments, true); }

#if __NPU_ARCH__ == 3510
    ASCSIM_UNCHECKED static void runAsThreads(const void* arguments) {
        ascsim_run_threads({}, nullptr, runOnCore, arguments);
    }
#endif

#ifdef ASCSIM_CUBE_SIDE
    // The driver finds this by its name, and has it called before main.
    ASCSIM_UNCHECKED __attribute__((used)) static void enlist() {
        static const CubeBody body{typeid(Body).name(), runOnCore, call, cubeBodies};
        cubeBodies = &body;
    }
#endif

    ASCSIM_UNCHECKED static void start(Site caller, Kernel kernel, const Parameters&... values) {
        alignas(16) char arguments[layout.bytes + 1] = {};
        (__builtin_memcpy(arguments + layout.offsets[index], __builtin_addressof(values), sizeof(Parameters)), ...);
        kernel.vectorBody = runOnCore;
#if __NPU_ARCH__ == 3510
        if (kernel.threadLimit != 0) kernel.vectorBody = runAsThreads;
#endif
        const CubeBody* cube = nullptr;
        for (const CubeBody* body = cubeBodies; body != nullptr; body = body->next) {
            if (__builtin_strcmp(body->name, typeid(Body).name()) == 0) cube = body;
        }
        if (cube != nullptr) kernel.cubeBody = cube->run;
        if (!ascsim_start_kernel(caller, &kernel, arguments, layout.bytes, layout.offsets, layout.sizes)) {
            (cube != nullptr && ascsim_on_cube_core() ? cube->call : call)(arguments, false);
        }
    }
};

template <typename Body, typename... Parameters>
ASCSIM_HELPER void enter(Site caller, const char* name, KernelKind kind, bool autoSync, bool isBatched,
                         uint32_t threadLimit, bool flushesAtEnd, uint32_t freedUbBytes, const Parameters&... values) {
    using Entry = KernelEntry<Body, std::index_sequence_for<Parameters...>, Parameters...>;
    Entry::start(
        caller,
        Kernel{name, kind, autoSync, nullptr, nullptr, nullptr, isBatched, threadLimit, flushesAtEnd, freedUbBytes},
        values...);
}

// `__ubuf__ float x[N];` becomes `auto& x = localArray<float[N]>(Memory::UB, 0);`.
template <typename T>
ASCSIM_API T& localArray(Memory memory, size_t alignment) {
    return *static_cast<T*>(ascsim_local_array(ASCSIM_CALL("array"), memory, sizeof(T), alignment));
}

}  // namespace ascsim
