"""Host code is compiled without the device's macros, and device code with them."""

import pytest

SOURCE = """
#include "case.h"
#include "kernel_operator.h"
#ifndef __CCE_AICORE__
#include <bitset>
#endif

#ifdef __CCE_AICORE__
constexpr int32_t arch = __CCE_AICORE__;
#endif

constexpr int32_t Shared() {
#ifdef __NPU_ARCH__
    return 1;
#else
    return 0;
#endif
}

template <int32_t more>
__global__ KIND void store(__gm__ int32_t* out) {
#ifdef __CCE_AICORE__
    out[0] = arch + Shared() + more;
#endif
}

namespace host {
struct Names {
    static const char* Side() {
#if defined(__NPU_ARCH__)
        return "device";
#else
        return "host";
#endif
    }
};
}

#if !defined(__CCE_AICORE__)
int main() {
    Case test;
    int32_t got, *out = (int32_t*)test.Input<int32_t>(8, [](int) { return 0; });
    store<1000><<<1, nullptr, test.stream>>>(out);
    aclrtSynchronizeStream(test.stream);
    aclrtMemcpy(&got, 4, out, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%s %d %zu", host::Names::Side(), got, std::bitset<8>(7).count());
    store<0><<<1, nullptr, test.stream>>>(out + (1 << 20));
    aclrtSynchronizeStream(test.stream);
}
#endif
"""


@pytest.mark.parametrize("kind", ["__vector__", "__cube__"])
def test_each_sees_its_own_macros_and_keeps_its_lines(build, compiler, kind):
    source = SOURCE.replace("KIND", kind).replace("+ more;", "+ more;  // <- store")
    program = build(source, compiler=compiler)
    ran = program.run()
    assert ran.stdout == "host 1221 3", ran
    assert [(each.rule, each.location.line) for each in ran.errors] == [("out-of-bounds", program.line_of("<- store"))]


def test_declarations_that_clash_leave_the_devices_view(build):
    source = """
    #include "case.h"
    #include "kernel_operator.h"
    #ifndef __CCE_AICORE__
    struct Unit { int host; };
    #endif
    __global__ __vector__ void nothing() {}
    #ifdef __CCE_AICORE__
    struct Unit { int device; };
    #endif
    int main() { Case test; nothing<<<1, nullptr, test.stream>>>(); return aclrtSynchronizeStream(test.stream); }
    """
    assert build(source).run().status == "ok"
