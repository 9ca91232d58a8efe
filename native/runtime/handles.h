// Objects that programs hold by handle. A handle is never used twice, so a stale one is always recognised.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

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
std::shared_ptr<T> lookUp(void* handle) {
    const auto found = handles<T>().find(handle);
    return found == handles<T>().end() ? nullptr : found->second;
}

}  // namespace ascsim::runtime
