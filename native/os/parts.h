// State that higher layers keep in an object of a lower one, by type. Each part is made when it is first asked for, and
// ends with its owner.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

namespace ascsim {

class Parts {
public:
    template <typename T>
    T* find() const {
        const size_t index = indexOf<T>();
        return index < held.size() ? static_cast<T*>(held[index].get()) : nullptr;
    }

    template <typename T>
    T& get() {
        T* found = find<T>();
        return found != nullptr ? *found : add<T>();
    }

    void clear() { held.clear(); }

private:
    template <typename T>
    static size_t indexOf() {
        static const size_t index = typeCount++;
        return index;
    }

    template <typename T>
    __attribute__((noinline)) T& add() {
        const auto part = std::make_shared<T>();
        if (held.size() <= indexOf<T>()) held.resize(indexOf<T>() + 1);
        held[indexOf<T>()] = part;
        return *part;
    }

    static inline std::atomic<size_t> typeCount = 0;
    std::vector<std::shared_ptr<void>> held;
};

}  // namespace ascsim
