// What the driver adds to a kernel of an ascendc_library: its aclrtlaunch function, and the entry of a loaded binary.
#pragma once

#include "ascsim/core/system.h"
#include "ascsim/launch.h"
#include "ascsim/launch_arguments.h"

namespace ascsim {

// A pointer arrives as void*, and a struct by its address.
template <typename T>
using PassedAs = std::conditional_t<std::is_pointer_v<T> || std::is_class_v<T>, const void*, T>;

template <size_t index, typename First, typename... Others>
auto passedAt(void (*)(First, Others...)) {
    if constexpr (index == 0) {
        return PassedAs<First>{};
    } else {
        return passedAt<index - 1>(static_cast<void (*)(Others...)>(nullptr));
    }
}

template <typename Signature, size_t index>
using Passed = decltype(passedAt<index>(static_cast<Signature*>(nullptr)));

template <typename T>
struct Received {
    ASCSIM_UNCHECKED static T from(PassedAs<T> passed) {
        if constexpr (std::is_class_v<T>) {
            return *static_cast<const T*>(passed);
        } else {
            return (T)passed;
        }
    }

    ASCSIM_UNCHECKED static T from(Argument argument) {
        if constexpr (std::is_pointer_v<T> || std::is_class_v<T>) {
            return from(argument.address);
        } else if constexpr (std::is_enum_v<T>) {
            return static_cast<T>(argument.integer);
        } else {
            return argument.isReal ? static_cast<T>(argument.real) : static_cast<T>(argument.integer);
        }
    }
};

template <typename... Parameters, typename... Arguments>
ASCSIM_HELPER uint32_t launchFor(Call call, uint32_t blocks, void* stream, void (*kernel)(Parameters...),
                                 Arguments... arguments) {
    Launch launch(blocks, nullptr, stream);
    launch.call = call;
    kernel(Received<Parameters>::from(arguments)...);
    return static_cast<uint32_t>(launch.result);
}

// In an ascendc_library, <<<>>> takes and returns what the aclrtlaunch function does.
template <typename T>
struct LooseStruct {
    const T* address;

    LooseStruct(const T* pointer) : address(pointer) {}
    LooseStruct(const T& value) : address(&value) {}
    operator const void*() const { return address; }
};

template <typename... Parameters>
struct LooseKernel {
    void (*kernel)(Parameters...);

    template <typename T>
    using Taken = std::conditional_t<std::is_class_v<T>, LooseStruct<T>, PassedAs<T>>;

    // A real call, so that what its caller does with the code can be seen.
    ASCSIM_UNCHECKED __attribute__((noinline)) uint32_t operator()(Taken<Parameters>... arguments) const {
        (*ascsim_pending_launch())->call = {__builtin_return_address(0), "ACLRT_LAUNCH_KERNEL"};
        kernel(Received<Parameters>::from(static_cast<PassedAs<Parameters>>(arguments))...);
        return static_cast<uint32_t>((*ascsim_pending_launch())->result);
    }
};

template <typename... Parameters>
ASCSIM_HELPER LooseKernel<Parameters...> loosely(void (*kernel)(Parameters...)) {
    return {kernel};
}

template <typename... Parameters>
ASCSIM_HELPER void callWithZeros(void (*kernel)(Parameters...)) {
    alignas(64) static const unsigned char zeros[(sizeof(Parameters) + ... + 1)] = {};
    kernel(ParameterCopy<Parameters>{}.read(zeros, 0)...);
}

template <typename T>
constexpr char letterOf() {
    if constexpr (std::is_pointer_v<T>) {
        return std::is_const_v<std::remove_pointer_t<T>> ? 'c' : 'p';
    } else if constexpr (std::is_enum_v<T>) {
        return std::is_signed_v<std::underlying_type_t<T>> ? 'I' : 'U';
    } else if constexpr (std::is_integral_v<T>) {
        return std::is_same_v<T, bool> ? 'b' : std::is_signed_v<T> ? 'i' : 'u';
    }
    return std::is_class_v<T> ? 's' : 'f';
}

template <size_t capacity>
struct Description {
    char text[capacity] = {};

    constexpr void append(size_t& length, const char* more) {
        while (*more != '\0') text[length++] = *more++;
    }
    constexpr void append(size_t& length, size_t number) {
        if (number >= 10) append(length, number / 10);
        text[length++] = static_cast<char>('0' + number % 10);
    }
};

// Such as "ascsim-parameters add: p8 u4 s24". The driver reads it from the object file, to write the host's header.
template <size_t nameBytes, typename... Parameters>
constexpr auto describeParameters(const char (&name)[nameBytes], void (*)(Parameters...)) {
    Description<nameBytes + 20 + 12 * sizeof...(Parameters)> description;
    size_t length = 0;
    description.append(length, "ascsim-parameters ");
    description.append(length, name);
    description.append(length, ":");
    ((description.text[length++] = ' ', description.text[length++] = letterOf<Parameters>(),
      description.append(length, sizeof(Parameters))),
     ...);
    return description;
}

// With HAVE_WORKSPACE, the front of the workspace is the system's and the kernel is given the rest.
template <typename T>
ASCSIM_HELPER void splitWorkspace(T& workspace) {
    static_assert(std::is_pointer_v<T>,
                  "with HAVE_WORKSPACE a kernel's last parameter (with HAVE_TILING, the one before) is its workspace");
    if (workspace == nullptr) return;
    AscendC::SetSysWorkspaceForce((uint8_t*)workspace);
    const_cast<std::remove_const_t<T>&>(workspace) = (T)AscendC::GetUserWorkspace((uint8_t*)workspace);
}

}  // namespace ascsim
