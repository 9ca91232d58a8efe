// How a host passes arguments to an aclrtlaunch function without seeing the kernel's own types.
#pragma once

#include <type_traits>

#include "acl/acl_base.h"
#include "ascsim/abi.h"

#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
#endif

namespace ascsim {

// A struct, given by its address on the host or as itself. It is passed as a pointer is.
template <size_t bytes>
struct ByAddress {
    const void* address;

    ByAddress(const void* pointer) : address(pointer) {}
    template <typename T, typename std::enable_if<std::is_class<T>::value && sizeof(T) == bytes, int>::type = 0>
    ByAddress(const T& value) : address(&value) {}
};

// An enumerator. It is passed as its integer is.
template <typename Integer>
struct Enum {
    Integer number;

    template <typename T>
    Enum(T value) : number(static_cast<Integer>(value)) {}
};

// Any argument of a template kernel, whose types only the kernel's side knows.
struct Argument {
    const void* address = nullptr;
    int64_t integer = 0;
    double real = 0;
    bool isReal = false;

    Argument(decltype(nullptr)) {}
    Argument(const void* pointer) : address(pointer) {}
    template <typename T, typename std::enable_if<std::is_integral<T>::value || std::is_enum<T>::value, int>::type = 0>
    Argument(T value) : integer(static_cast<int64_t>(value)) {}
    template <typename T, typename std::enable_if<std::is_class<T>::value, int>::type = 0>
    Argument(const T& value) : address(&value) {}
    template <typename T, typename = decltype(static_cast<double>(T{})),
              typename std::enable_if<
                  !std::is_integral<T>::value && !std::is_enum<T>::value && !std::is_class<T>::value, int>::type = 0>
    Argument(T value) : real(static_cast<double>(value)), isReal(true) {}
};

}  // namespace ascsim
