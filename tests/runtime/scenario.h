// One program holds many scenarios, and its first argument chooses one. A failed CHECK ends it with status 1.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "acl/acl.h"

#define CHECK(condition) check(condition, #condition, __LINE__)
#define GIVES(code, call) check((call) == (code), #call " == " #code, __LINE__)
#define OK(call) GIVES(ACL_SUCCESS, call)
#define SCENARIO(name)                              \
    static void name();                             \
    static const Scenario name##Entry(#name, name); \
    static void name()

inline void check(bool holds, const char* text, int line) {
    if (holds) return;
    std::printf("line %d: %s fails; the last code is %d\n", line, text, aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL));
    std::exit(1);
}

struct Scenario {
    static inline const Scenario* last = nullptr;

    Scenario(const char* name, void (*body)()) : name(name), body(body), before(last) { last = this; }

    const char* name;
    void (*body)();
    const Scenario* before;
};

// Every scenario starts with two streams, and some words of zeros on the device.
constexpr size_t WORDS = 16, BYTES = WORDS * sizeof(int32_t);
inline aclrtStream first, second;
inline int32_t* words;
inline char** arguments;

inline int32_t wordAt(const int32_t* address) {
    int32_t value = -1;
    OK(aclrtMemcpy(&value, sizeof value, address, sizeof value, ACL_MEMCPY_DEVICE_TO_HOST));
    return value;
}

inline void setWord(void* address, int32_t value) {
    OK(aclrtMemcpy(address, sizeof value, &value, sizeof value, ACL_MEMCPY_HOST_TO_DEVICE));
}

inline int32_t* deviceWords(size_t bytes = BYTES) {
    void* address;
    OK(aclrtMalloc(&address, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    OK(aclrtMemset(address, bytes, 0, bytes));
    return static_cast<int32_t*>(address);
}

inline int32_t* pinnedWords(size_t bytes = BYTES) {
    void* address;
    OK(aclrtMallocHost(&address, bytes));
    return static_cast<int32_t*>(std::memset(address, 0, bytes));
}

int main(int, char** argv) {
    arguments = argv + 2;
    const Scenario* chosen = Scenario::last;
    while (std::strcmp(chosen->name, argv[1]) != 0) chosen = chosen->before;
    OK(aclInit(nullptr));
    OK(aclrtSetDevice(0));
    OK(aclrtCreateStream(&first));
    OK(aclrtCreateStream(&second));
    words = deviceWords();
    chosen->body();
    aclrtSynchronizeDevice();
    OK(aclrtFree(words));
    OK(aclrtDestroyStream(first));
    OK(aclrtDestroyStream(second));
    OK(aclrtResetDeviceForce(0));
    OK(aclFinalize());
    std::puts("passed");
}
