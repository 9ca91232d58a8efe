// Printing, dumps and assertions in kernels. In host code, printf and assert stay the C library's.
#pragma once

#include "ascsim/core/system.h"
#include "ascsim/core/tensor.h"

namespace ascsim {

// A kernel's printf knows its arguments' types, so `%d` takes any integer and `%f` takes half.
struct Printed {
    enum class Kind : uint8_t { Signed, Unsigned, Real, Pointer } kind;
    uint8_t bytes;
    uint64_t bits;
};

struct Message {
    const char* format;
    const Printed* arguments;
    size_t count;
};

struct Condition {
    const char* text;
    const char* file;
    unsigned line;
    const char* function;
};

}  // namespace ascsim

ASCSIM_EXPORT bool ascsim_in_kernel();
ASCSIM_EXPORT int ascsim_print_on_host(const char* format, ...);
ASCSIM_EXPORT int ascsim_print(ascsim::Call call, ascsim::Message message);
ASCSIM_EXPORT void ascsim_dump(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* tensor, uint32_t label,
                               uint32_t count, const AscendC::ShapeInfo* shape);
// For a pointer into either global memory or UB.
ASCSIM_EXPORT void ascsim_dump_pointer(ascsim::Call call, ascsim::Type type, const void* address, uint32_t label,
                                       uint32_t count);
ASCSIM_EXPORT void ascsim_time_stamp(ascsim::Call call, uint32_t label);
ASCSIM_EXPORT __attribute__((noreturn)) void ascsim_fail(ascsim::Call call, const ascsim::Condition* condition,
                                                         ascsim::Message message);
// For the assertions that a device's release build leaves out. The kernel goes on.
ASCSIM_EXPORT void ascsim_fail_debug(ascsim::Call call, const ascsim::Condition* condition);
ASCSIM_EXPORT __attribute__((noreturn)) void ascsim_trap(ascsim::Call call);

namespace ascsim {

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
constexpr bool printing = false;
#else
constexpr bool printing = true;
#endif

#ifdef ASCENDC_TIME_STAMP_ON
constexpr bool stamping = true;
#else
constexpr bool stamping = false;
#endif

template <typename T>
ASCSIM_HELPER auto promoted(T value) {
    if constexpr (typeOf<T> == Type::Half || typeOf<T> == Type::BFloat16) {
        return static_cast<double>(static_cast<float>(value));
    } else if constexpr (typeOf<T> == Type::Int4) {
        return static_cast<int>(value);
    } else {
        return value;
    }
}

template <typename T>
ASCSIM_HELPER Printed printed(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        return {Printed::Kind::Real, sizeof(T), toBits(static_cast<double>(value))};
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        const auto kind = std::is_unsigned_v<T> ? Printed::Kind::Unsigned : Printed::Kind::Signed;
        return {kind, sizeof(T), static_cast<uint64_t>(value)};
    } else {
        return {Printed::Kind::Pointer, sizeof(void*), toBits(value)};
    }
}

template <typename... Arguments>
ASCSIM_HELPER int print(Call call, const char* format, Arguments... arguments) {
    if (!ascsim_in_kernel()) return ascsim_print_on_host(format, promoted(arguments)...);
    const Printed values[] = {printed(promoted(arguments))..., {}};
    return printing ? ascsim_print(call, {format, values, sizeof...(Arguments)}) : 0;
}

template <typename... Arguments>
__attribute__((noreturn)) ASCSIM_API void failAssertion(const Condition& condition, const char* format = "",
                                                        Arguments... arguments) {
    const Printed values[] = {printed(promoted(arguments))..., {}};
    ascsim_fail(ASCSIM_CALL("assert"), &condition, {format, values, sizeof...(Arguments)});
}

ASCSIM_API void failDebugAssertion(const Condition& condition) {
    ascsim_fail_debug(ASCSIM_CALL("ASCENDC_ASSERT"), &condition);
}

template <typename T>
ASCSIM_HELPER void dump(Call call, Tensor tensor, uint32_t label, uint32_t first, uint32_t count,
                        const AscendC::ShapeInfo* shape = nullptr) {
    advance(tensor, bytesOf<AscendC::PrimT<T>>(first));
    if (printing) ascsim_dump(call, typeOf<AscendC::PrimT<T>>, &tensor, label, count, shape);
}

}  // namespace ascsim

template <typename... Arguments>
ASCSIM_API int printf(const char* format, Arguments... arguments) {
    return ascsim::print(ASCSIM_CALL("printf"), format, arguments...);
}

template <typename... Arguments>
ASCSIM_API void PRINTF(const char* format, Arguments... arguments) {
    ascsim::print(ASCSIM_CALL("PRINTF"), format, arguments...);
}

__attribute__((noreturn)) ASCSIM_API void trap() { ascsim_trap(ASCSIM_CALL("trap")); }

#define ASCSIM_RAW_DUMP(name, memory)                                                                             \
    template <typename T>                                                                                         \
    ASCSIM_API void name(T* input, uint32_t desc, uint32_t dumpSize) {                                            \
        ascsim::dump<T>(ASCSIM_CALL(#name), ascsim::rawTensor(input, ascsim::Memory::memory), desc, 0, dumpSize); \
    }
ASCSIM_RAW_DUMP(asc_dump_gm, GM)
ASCSIM_RAW_DUMP(asc_dump_ubuf, UB)
ASCSIM_RAW_DUMP(asc_dump_cbuf, L0C)
ASCSIM_RAW_DUMP(asc_dump_l1buf, L1)
#undef ASCSIM_RAW_DUMP

template <typename T>
ASCSIM_API void asc_dump(T* input, uint32_t desc, uint32_t dumpSize) {
    if (ascsim::printing) ascsim_dump_pointer(ASCSIM_CALL("asc_dump"), ascsim::typeOf<T>, input, desc, dumpSize);
}

ASCSIM_API void asc_prof_start() { ascsim_hint(ASCSIM_CALL("asc_prof_start")); }
ASCSIM_API void asc_prof_stop() { ascsim_hint(ASCSIM_CALL("asc_prof_stop")); }

ASCSIM_API void asc_time_stamp(uint32_t descId) {
    if (ascsim::stamping) ascsim_time_stamp(ASCSIM_CALL("asc_time_stamp"), descId);
}

namespace AscendC {

using ::printf;
using ::PRINTF;

#define ASCSIM_DUMP(Tensor)                                                                                          \
    template <typename T>                                                                                            \
    ASCSIM_API void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize) {                          \
        ascsim::dump<T>(ASCSIM_CALL("DumpTensor"), tensor.view, desc, 0, dumpSize);                                  \
    }                                                                                                                \
    template <typename T>                                                                                            \
    ASCSIM_API void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize, const ShapeInfo& shape) {  \
        ascsim::dump<T>(ASCSIM_CALL("DumpTensor"), tensor.view, desc, 0, dumpSize, &shape);                          \
    }                                                                                                                \
    template <typename T>                                                                                            \
    ASCSIM_API void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize) { \
        ascsim::dump<T>(ASCSIM_CALL("DumpAccChkPoint"), tensor.view, index, countOff, dumpSize);                     \
    }
ASCSIM_DUMP(LocalTensor)
ASCSIM_DUMP(GlobalTensor)
#undef ASCSIM_DUMP

ASCSIM_API void PrintTimeStamp(uint32_t descId) {
    if (ascsim::stamping) ascsim_time_stamp(ASCSIM_CALL("PrintTimeStamp"), descId);
}

__attribute__((noreturn)) ASCSIM_API void Trap() { ascsim_trap(ASCSIM_CALL("Trap")); }

}  // namespace AscendC

// Marks for the vendor's timeline, which change no result.
#define TRACE_START(...) static_cast<void>(0)
#define TRACE_STOP(...) static_cast<void>(0)

#define ASCSIM_CONDITION(text) (::ascsim::Condition{text, __FILE__, __LINE__, __extension__ __PRETTY_FUNCTION__})

#undef assert
#if defined(NDEBUG) || (defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0)
#define assert(...) static_cast<void>(0)
#else
#define assert(condition, ...) \
    (static_cast<bool>(condition) ? void() : ::ascsim::failAssertion(ASCSIM_CONDITION(#condition), ##__VA_ARGS__))
#endif

#if defined(NDEBUG) || (defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0)
#define ascendc_assert(...) static_cast<void>(0)
#else
// Not through `assert`, which a later <cassert> takes back.
#define ascendc_assert(condition, ...) \
    (static_cast<bool>(condition) ? void() : ::ascsim::failAssertion(ASCSIM_CONDITION(#condition), ##__VA_ARGS__))
#endif

#define ASCENDC_ASSERT(condition, ...)                                  \
    do {                                                                \
        if (!(condition)) {                                             \
            __VA_ARGS__;                                                \
            ::ascsim::failDebugAssertion(ASCSIM_CONDITION(#condition)); \
        }                                                               \
    } while (false)
#define ASCENDC_DEBUG_ASSERT ASCENDC_ASSERT
#ifndef ASSERT
// For a device its argument is not even compiled, and shipped kernels name things there that do not exist.
#ifdef ASCENDC_CPU_DEBUG
#define ASSERT(...) ASCENDC_ASSERT((__VA_ARGS__), )
#else
#define ASSERT(...)
#endif
#endif

#define KERNEL_LOG(level, format, ...) ::PRINTF("[" #level "] " format "\n", ##__VA_ARGS__)

namespace AscendC {

// Shipped kernels name it in `using` declarations, and never call it.
template <typename... Arguments>
ASCSIM_API void InitDump(Arguments...) {
    ascsim_unsupported(ASCSIM_CALL("InitDump"), "InitDump");
}

}  // namespace AscendC
