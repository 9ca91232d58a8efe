from ascsim.build.arguments import parse

SOURCE = """
#include "case.h"
#include "kernel_operator.h"
using namespace AscendC;

int constructions = 0;
struct Counted { Counted() { std::printf("constructed %d\\n", ++constructions); } } counted;

// One name, with a body for each side.
__aicore__ inline int32_t Side() {
#ifdef __DAV_C220_CUBE__
    return 100;
#else
    return 200;
#endif
}

template <int32_t base>
__global__ __mix__(1, 2) void mixed(__gm__ int32_t* out, int32_t reach) {
    if ASCEND_IS_AIC {
        CrossCoreWaitFlag(3);
        out[reach] = base + Side();  // <- cube
    } else {
        out[16 + 16 * GetBlockIdx()] = base + Side() + GetSubBlockIdx();
        CrossCoreSetFlag<2, PIPE_MTE3>(3);
    }
}

extern "C" __global__ __aicore__ void cube(__gm__ int32_t* out, int32_t) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    out[0] = Side() + g_coreType;
}

int main(int, char** words) {
    Case test;
    int32_t* out = (int32_t*)test.Input<int32_t>(48, [](int) { return 0; });
    for (auto kernel : {cube, mixed<10>, mixed<20>}) {
        int32_t got[48];
        kernel<<<1, nullptr, test.stream>>>(out, atoi(words[1]));
        if (aclrtSynchronizeStream(test.stream) != ACL_SUCCESS) return 1;
        aclrtMemcpy(got, sizeof got, out, sizeof got, ACL_MEMCPY_DEVICE_TO_HOST);
        std::printf("%d %d %d\\n", got[0], got[16], got[32]);
    }
}
"""


def test_each_side_runs_its_own_code(build, compiler):
    program = build(SOURCE, compiler=compiler)
    ran = program.run(0)
    assert ran.status == "ok", ran
    assert ran.stdout.splitlines() == ["constructed 1", "101 0 0", "110 210 211", "120 220 221"]
    error = program.run(1 << 20).errors[0]
    assert (error.core, error.location.line) == ("aic0", program.line_of("<- cube"))


CUBE_ONLY = """
#include "case.h"
#include "kernel_operator.h"

struct Tile {
#ifdef __DAV_CUBE__
    __aicore__ int32_t Side() { return 100; }
#elif defined(MIXED)
    __aicore__ int32_t Side() { return 200; }
#endif
};

#ifdef MIXED
__global__ __mix__(1, 1) void sides(__gm__ int32_t* out) { out[g_coreType == AscendC::AIC ? 0 : 16] = Tile{}.Side(); }
#else
__global__ __aicore__ void sides(__gm__ int32_t* out) { out[0] = Tile{}.Side(); }
#endif

int main() {
    Case test;
    int32_t got[32], *out = (int32_t*)test.Input<int32_t>(32, [](int) { return 0; });
    sides<<<1, nullptr, test.stream>>>(out);
    aclrtSynchronizeStream(test.stream);
    aclrtMemcpy(got, sizeof got, out, sizeof got, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%d %d", got[0], got[16]);
}
"""


def test_a_unit_for_cube_cores_alone_never_sees_the_vector_sides_macros(build):
    options = parse(["--cce-aicore-arch=dav-c220-cube"]).options
    ran = build(CUBE_ONLY, default_kind=options.default_kind, cube_only=options.cube_only).run()
    assert (ran.status, ran.stdout) == ("ok", "100 0"), ran


def test_a_kernel_that_asks_for_vector_cores_there_still_has_its_vector_side(build):
    ran = build(CUBE_ONLY, default_kind="Cube", cube_only=True, defines=["MIXED"]).run()
    assert (ran.status, ran.stdout) == ("ok", "100 200"), ran
