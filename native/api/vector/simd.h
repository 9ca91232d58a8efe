// Compiles an element loop for wide registers as well, and picks the version at run time.
#pragma once

#define ASCSIM_LOOP __attribute__((always_inline)) inline

// A loop's destination is one of its sources or apart from them, so no iteration depends on another.
#ifdef __clang__
#define ASCSIM_INDEPENDENT
#else
#define ASCSIM_INDEPENDENT _Pragma("GCC ivdep")
#endif

#ifdef __x86_64__
#define ASCSIM_WIDE __attribute__((target("avx2,f16c")))
#else
#define ASCSIM_WIDE
#endif

namespace ascsim::vector {

// False without AVX2 and F16C, or when ASCSIM_PORTABLE_LOOPS is set.
bool hasWideRegisters();

template <auto loop>
struct Versions;

template <typename... Arguments, void (*loop)(Arguments...)>
struct Versions<loop> {
    static void portable(Arguments... arguments) { loop(arguments...); }
    ASCSIM_WIDE static void wide(Arguments... arguments) { loop(arguments...); }
};

template <auto loop>
auto fastest() {
    return hasWideRegisters() ? Versions<loop>::wide : Versions<loop>::portable;
}

}  // namespace ascsim::vector
