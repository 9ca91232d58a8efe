// Objects that programs hold by handle. A handle is never used twice, so a stale one is always recognised.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "runtime/host_call.h"

namespace ascsim::runtime {

inline void* newHandle() {
    static uintptr_t next = 0xAC1000000000;
    return reinterpret_cast<void*>(next += 64);
}

// In order of creation. The table is never destroyed, because programs call ACL from static destructors.
template <typename T>
std::map<void*, std::shared_ptr<T>>& handles() {
    static auto& table = *new std::map<void*, std::shared_ptr<T>>;
    return table;
}

template <typename T>
std::shared_ptr<T> create() {
    auto object = std::make_shared<T>();
    object->handle = newHandle();
    return handles<T>()[object->handle] = object;
}

// Null if the handle is not that of a live T.
template <typename T>
std::shared_ptr<T> lookUp(const void* handle) {
    const auto found = handles<T>().find(const_cast<void*>(handle));
    return found == handles<T>().end() ? nullptr : found->second;
}

struct HandleKind {
    const char* noun;
    const char* destroyer;  // The call that the program owes for each one.
};

// A type that derives from this has `static constexpr HandleKind kind`.
struct Handle {
    void* handle = nullptr;
};

// The handles that the program has yet to destroy, with the calls that made them.
inline auto& owedHandles = *new std::map<void*, std::pair<Call, HandleKind>>;

// An object that is a leak unless it is destroyed.
template <typename T>
std::shared_ptr<T> create(Call call) {
    const auto object = create<T>();
    owedHandles[object->handle] = {call, T::kind};
    return object;
}

template <typename T>
void destroy(const T& object) {
    void* const handle = object.handle;
    owedHandles.erase(handle);
    handles<T>().erase(handle);
}

// Refuses the call if the handle is not that of a live T.
template <typename T>
std::shared_ptr<T> objectOf(Call call, const void* handle) {
    if (handle == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, format("the %s is null", T::kind.noun));
    const auto object = lookUp<T>(handle);
    if (object == nullptr) {
        refuse(call, ACL_ERROR_RT_INVALID_HANDLE, format("the %s is destroyed, or was never created", T::kind.noun));
    }
    return object;
}

}  // namespace ascsim::runtime
