#include "api/vector/simd.h"

#include <cstdlib>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace ascsim::vector {

bool hasWideRegisters() {
#ifdef __x86_64__
    static const bool has = [] {
        unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
        __builtin_cpu_init();
        const bool convertsHalf = __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_F16C) != 0;
        return convertsHalf && __builtin_cpu_supports("avx2") && std::getenv("ASCSIM_PORTABLE_LOOPS") == nullptr;
    }();
    return has;
#else
    return false;
#endif
}

}  // namespace ascsim::vector
