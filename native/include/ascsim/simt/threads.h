// The 950's threads: how they start, where each one is, and what they do together.
#pragma once

#include "ascsim/core/small_types.h"
#include "ascsim/launch.h"
#include "ascsim/reg/types.h"
#include "ascsim/simt/abi.h"

using dim3 = ascsim::Dim3;
namespace cce {
using ::dim3;
}

constexpr int32_t warpSize = ascsim::warpLanes;

namespace ascsim {

template <auto function, typename... Arguments>
ASCSIM_HELPER void runThreads(Call call, const Dim3& threads, Arguments&... arguments) {
    const auto body = [&]() ASCSIM_UNCHECKED { function(arguments...); };
    const auto start = [](const void* closure) ASCSIM_UNCHECKED { (*static_cast<decltype(&body)>(closure))(); };
    ascsim_run_threads(call, &threads, start, &body);
}

template <typename... Arguments>
inline constexpr bool startsWithThreads = false;
template <typename First, typename... Others>
inline constexpr bool startsWithThreads<First, Others...> = std::is_same_v<std::decay_t<First>, Dim3>;

template <auto function, typename... Arguments>
ASCSIM_HELPER void callVectorFunction(Call call, Arguments&... arguments) {
    if constexpr (startsWithThreads<Arguments...>) {
        runThreads<function>(call, arguments...);
    } else if (!ascsim_on_cube_core()) {
        const FunctionScope scope(call);
        function(arguments...);
    }
}

// The driver puts this at the start of each thread function.
ASCSIM_API void limitThreads(uint32_t limit = defaultThreadLimit) {
    const Dim3& own = ascsim_thread.thread;
    if ((own.x | own.y | own.z) == 0) ascsim_limit_threads(ASCSIM_CALL("a thread function"), limit);
}

// What `extern __ubuf__ T name[];` becomes.
template <typename T>
struct DynamicArray {
    ASCSIM_API operator T*() const { return static_cast<T*>(ascsim_dynamic_array(ASCSIM_CALL("array"))); }
    template <typename U>
    ASCSIM_API explicit operator U*() const {
        return static_cast<U*>(ascsim_dynamic_array(ASCSIM_CALL("array")));
    }
};

template <typename T>
ASCSIM_HELPER T shuffled(Call call, WarpCall kind, T value, uint32_t operand = 0, int32_t width = warpLanes) {
    return fromBits<T>(ascsim_warp_call(call, kind, typeOf<T>, toBits(value), operand, width));
}

ASCSIM_HELPER uint32_t ballot(Call call, bool vote) { return shuffled<uint32_t>(call, WarpCall::Ballot, vote); }

ASCSIM_HELPER uint32_t threadNumber() {
    const ThreadPlace& own = ascsim_thread;
    return (own.thread.z * own.threads.y + own.thread.y) * own.threads.x + own.thread.x;
}

template <typename T, typename Update>
ASCSIM_HELPER T updatedAtomically(Call call, volatile T* address, Update update) {
    void* real = ascsim_begin_atomic(call, address, sizeof(T));
    T old;
    __builtin_memcpy(static_cast<void*>(&old), real, sizeof(T));
    ascsim_end_atomic(call, real, sizeof(T), toBits(static_cast<T>(update(old))));
    return old;
}

// NaN loses. Pairs have their own.
template <typename T>
ASCSIM_HELPER T larger(T a, T b) {
    return a != a || b > a ? b : a;
}
template <typename T>
ASCSIM_HELPER T smaller(T a, T b) {
    return a != a || b < a ? b : a;
}

// Signed integers wrap, as they do on the device.
template <typename T>
ASCSIM_HELPER T wrappedSum(T a, T b, bool subtracts) {
    if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(subtracts ? uint64_t(a) - uint64_t(b) : uint64_t(a) + uint64_t(b));
    } else {
        return static_cast<T>(subtracts ? a - b : a + b);
    }
}

// A parameter of this type takes no part in deduction.
template <typename T>
using Plain = std::remove_cv_t<T>;

}  // namespace ascsim

#define ASCSIM_VECTOR_FUNCTION_CALL(name)                                 \
    template <auto funcPtr, typename... Args>                             \
    ASCSIM_API void name(Args&&... args) {                                \
        ascsim::callVectorFunction<funcPtr>(ASCSIM_CALL(#name), args...); \
    }
ASCSIM_VECTOR_FUNCTION_CALL(asc_vf_call)
namespace AscendC {
ASCSIM_VECTOR_FUNCTION_CALL(VF_CALL)
namespace Simt {
using ascsim::Dim3, AscendC::VF_CALL;
}
}  // namespace AscendC
#undef ASCSIM_VECTOR_FUNCTION_CALL

// Each call has a C name and a C++ one.
#define ASCSIM_BOTH(Define, cName, cppName, ...) \
    Define(cName, __VA_ARGS__) namespace AscendC::Simt { Define(cppName, __VA_ARGS__) }

#define ASCSIM_ORDERING(name, function) \
    ASCSIM_API void name() { function(ASCSIM_CALL(#name)); }
ASCSIM_BOTH(ASCSIM_ORDERING, asc_syncthreads, ThreadBarrier, ascsim_sync_threads)
ASCSIM_BOTH(ASCSIM_ORDERING, asc_threadfence, ThreadFence, ascsim_fence_threads)
ASCSIM_ORDERING(asc_threadfence_block, ascsim_fence_threads)
ASCSIM_ORDERING(__syncthreads, ascsim_sync_threads)
ASCSIM_ORDERING(__threadfence, ascsim_fence_threads)

#define ASCSIM_VOTE(name, Result, vote, test) \
    ASCSIM_API Result name(int32_t predicate) { return ascsim::ballot(ASCSIM_CALL(#name), vote) test; }
ASCSIM_BOTH(ASCSIM_VOTE, asc_all, WarpAllSync, int32_t, predicate == 0, == 0)
ASCSIM_BOTH(ASCSIM_VOTE, asc_any, WarpAnySync, int32_t, predicate != 0, != 0)
ASCSIM_BOTH(ASCSIM_VOTE, asc_ballot, WarpBallotSync, uint32_t, predicate != 0, )

#define ASCSIM_ACTIVE(name, Result) \
    ASCSIM_API Result name() { return ascsim::ballot(ASCSIM_CALL(#name), true); }
ASCSIM_BOTH(ASCSIM_ACTIVE, asc_activemask, WarpActiveMask, uint32_t)

#define ASCSIM_SHUFFLE(name, kind)                                                             \
    template <typename T>                                                                      \
    ASCSIM_API T name(T var, uint32_t lane, int32_t width = warpSize) {                        \
        return ascsim::shuffled(ASCSIM_CALL(#name), ascsim::WarpCall::kind, var, lane, width); \
    }
ASCSIM_BOTH(ASCSIM_SHUFFLE, asc_shfl, WarpShflSync, Shuffle)
ASCSIM_BOTH(ASCSIM_SHUFFLE, asc_shfl_up, WarpShflUpSync, ShuffleUp)
ASCSIM_BOTH(ASCSIM_SHUFFLE, asc_shfl_down, WarpShflDownSync, ShuffleDown)
ASCSIM_BOTH(ASCSIM_SHUFFLE, asc_shfl_xor, WarpShflXorSync, ShuffleXor)

#define ASCSIM_WARP_REDUCTION(name, kind)                                         \
    template <typename T>                                                         \
    ASCSIM_API T name(T val) {                                                    \
        return ascsim::shuffled(ASCSIM_CALL(#name), ascsim::WarpCall::kind, val); \
    }
ASCSIM_BOTH(ASCSIM_WARP_REDUCTION, asc_reduce_add, WarpReduceAddSync, Sum)
ASCSIM_BOTH(ASCSIM_WARP_REDUCTION, asc_reduce_max, WarpReduceMaxSync, Largest)
ASCSIM_BOTH(ASCSIM_WARP_REDUCTION, asc_reduce_min, WarpReduceMinSync, Least)

#define ASCSIM_ATOMIC(name, ...)                                                                                \
    template <typename T>                                                                                       \
    ASCSIM_API T name(volatile T* address, ascsim::Plain<T> val) {                                              \
        using ascsim::larger, ascsim::smaller;                                                                  \
        return ascsim::updatedAtomically(ASCSIM_CALL(#name), address,                                           \
                                         [&]([[maybe_unused]] T old) ASCSIM_UNCHECKED { return __VA_ARGS__; }); \
    }
ASCSIM_BOTH(ASCSIM_ATOMIC, asc_atomic_add, AtomicAdd, ascsim::wrappedSum(old, val, false))
ASCSIM_BOTH(ASCSIM_ATOMIC, asc_atomic_sub, AtomicSub, ascsim::wrappedSum(old, val, true))
ASCSIM_BOTH(ASCSIM_ATOMIC, asc_atomic_exch, AtomicExch, val)
ASCSIM_BOTH(ASCSIM_ATOMIC, asc_atomic_max, AtomicMax, larger(old, val))
ASCSIM_BOTH(ASCSIM_ATOMIC, asc_atomic_min, AtomicMin, smaller(old, val))
ASCSIM_BOTH(ASCSIM_ATOMIC, asc_atomic_inc, AtomicInc, old >= val ? 0 : old + 1)
ASCSIM_BOTH(ASCSIM_ATOMIC, asc_atomic_dec, AtomicDec, old == 0 || old > val ? val : old - 1)
ASCSIM_BOTH(ASCSIM_ATOMIC, asc_atomic_and, AtomicAnd, old& val)
ASCSIM_BOTH(ASCSIM_ATOMIC, asc_atomic_or, AtomicOr, old | val)
ASCSIM_BOTH(ASCSIM_ATOMIC, asc_atomic_xor, AtomicXor, old ^ val)

#define ASCSIM_SWAP(name, ...)                                                                      \
    template <typename T>                                                                           \
    ASCSIM_API T name(volatile T* address, ascsim::Plain<T> compare, ascsim::Plain<T> val) {        \
        return ascsim::updatedAtomically(ASCSIM_CALL(#name), address, [&](T old) ASCSIM_UNCHECKED { \
            return ascsim::toBits(old) == ascsim::toBits(compare) ? val : old;                      \
        });                                                                                         \
    }
ASCSIM_BOTH(ASCSIM_SWAP, asc_atomic_cas, AtomicCas, )

#define ASCSIM_THREAD_LOAD(name, passesCache)                                                     \
    template <typename T>                                                                         \
    ASCSIM_API T name(const volatile T* address) {                                                \
        T value;                                                                                  \
        ascsim_thread_access(ASCSIM_CALL(#name), address, sizeof(T), false, passesCache, &value); \
        return value;                                                                             \
    }
ASCSIM_THREAD_LOAD(asc_ldcg, true)
ASCSIM_THREAD_LOAD(asc_ldca, false)

#define ASCSIM_THREAD_STORE(name)                                                       \
    template <typename T>                                                               \
    ASCSIM_API void name(volatile T* address, ascsim::Plain<T> val) {                   \
        ascsim_thread_access(ASCSIM_CALL(#name), address, sizeof(T), true, true, &val); \
    }
ASCSIM_THREAD_STORE(asc_stcg)
ASCSIM_THREAD_STORE(asc_stwt)

ASCSIM_HELPER void asc_nop() {}

ASCSIM_HELPER int32_t laneid() { return ascsim::threadNumber() % ascsim::warpLanes; }
ASCSIM_HELPER int32_t lanemask_eq() { return static_cast<int32_t>(1u << laneid()); }
ASCSIM_HELPER int32_t lanemask_lt() { return static_cast<int32_t>((1u << laneid()) - 1); }
ASCSIM_HELPER int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
ASCSIM_HELPER int32_t lanemask_ge() { return ~lanemask_lt(); }
ASCSIM_HELPER int32_t lanemask_gt() { return ~lanemask_le(); }

ASCSIM_HELPER uint32_t __isLocal(const volatile void* pointer) {
    ascsim::Memory memory;
    return !ascsim_memory_of(pointer, &memory);
}
ASCSIM_HELPER uint32_t __isUbuf(const volatile void* pointer) {
    ascsim::Memory memory;
    return ascsim_memory_of(pointer, &memory) && memory == ascsim::Memory::UB;
}
ASCSIM_HELPER uint32_t __isGlobal(const volatile void* pointer) { return !__isLocal(pointer) && !__isUbuf(pointer); }

#define ASCSIM_ADDRESS_CONVERSIONS(space)                                                                             \
    ASCSIM_HELPER size_t __cvta_generic_to_##space(const void* pointer) { return reinterpret_cast<size_t>(pointer); } \
    ASCSIM_HELPER void* __cvta_##space##_to_generic(size_t bits) { return reinterpret_cast<void*>(bits); }
ASCSIM_ADDRESS_CONVERSIONS(global)
ASCSIM_ADDRESS_CONVERSIONS(ubuf)
ASCSIM_ADDRESS_CONVERSIONS(local)

namespace AscendC::Simt {

constexpr int32_t GetWarpSize() { return warpSize; }

template <int32_t dim = 0>
ASCSIM_HELPER uint32_t GetThreadIdx() {
    return dim == 0 ? ascsim_thread.thread.x : dim == 1 ? ascsim_thread.thread.y : ascsim_thread.thread.z;
}
template <int32_t dim = 0>
ASCSIM_HELPER uint32_t GetThreadNum() {
    return dim == 0 ? ascsim_thread.threads.x : dim == 1 ? ascsim_thread.threads.y : ascsim_thread.threads.z;
}
ASCSIM_HELPER uint32_t GetBlockIdx() { return ascsim_thread.block.x; }
ASCSIM_HELPER uint32_t GetBlockNum() { return ascsim_thread.blocks.x; }

}  // namespace AscendC::Simt

ASCSIM_API void asc_dcci_single(const volatile void* dst) {
    ascsim_clean_cache(ASCSIM_CALL("asc_dcci_single"), const_cast<const void*>(dst), false);
}
// The threads' cache is not simulated, so their loads are always fresh.
ASCSIM_API void asc_dcci_entire(const volatile void*) { ascsim_hint(ASCSIM_CALL("asc_dcci_entire")); }
ASCSIM_API void __builtin_cce_dcci(const volatile void*, uint64_t, uint64_t) { ascsim_hint(ASCSIM_CALL("dcci")); }
