"""What the 950's projects count on from its compiler."""

import pytest

PROGRAM = """
#include "acl/acl.h"
#include "kernel_operator.h"
#include "c_api/asc_simd.h"
#include "lib/matmul_intf.h"
using namespace AscendC;

#ifdef __NPU_DEVICE__
__aicore__ inline int32_t Side(int32_t base) { return base + 1; }
#endif
int32_t Side(int32_t base) { return base + 2; }
__aicore__ inline int32_t Shift(int64_t base) { return base - 1; }
template <typename T>
T Shift(T base) { return base + 5; }
template <typename T>
inline T Align(T, T) { return 99; }
__host_aicore__ inline int32_t Shift(int32_t base, int32_t by) { return base + by; }

__simt_vf__ inline void Count(__gm__ int32_t* y) { y[block_idx * 32 + 1] = block_num; }

__global__ __vector__ void run(__gm__ int32_t* y) {
    LocalTensor<float> last(TPosition::VECCALC, 128 << 10, 32 << 10);  // <- placed
    Duplicate(last, 1.0f, 32 << 10);
    asc_vf_call<Count>(dim3(1), y + Shift(Side(Align(0, 8))));
}

int main() {
#if defined(__NPU_ARCH__) || defined(__NPU_DEVICE__)
    return 1;
#endif
    int32_t *y, seen[64];
    aclInit(nullptr), aclrtSetDevice(0);
    aclrtMalloc((void**)&y, sizeof seen, ACL_MEM_MALLOC_HUGE_FIRST), aclrtMemset(y, sizeof seen, 0, sizeof seen);
    run<<<2, nullptr, nullptr>>>(y);
    aclrtSynchronizeDevice();
    aclrtMemcpy(seen, sizeof seen, y, sizeof seen, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("%d %d %d", seen[1], seen[33], Shift(Shift(Side(0)), 1));
    aclrtFree(y), aclrtResetDevice(0), aclFinalize();
}
"""


@pytest.mark.parametrize("freed", [(), ("asc", "vf-stack")])
def test_twins_of_the_host_block_variables_in_threads_and_the_end_of_ub(build, freed):
    program = build(PROGRAM, chip="950", freed_ub=freed)
    ran = program.run()
    assert (ran.status, ran.output) == ("ok", b"2 2 8")
    found = [(each.severity, each.rule, each.location.line) for each in ran.findings]
    assert found == [("warning", "out-of-memory", program.line_of("placed"))] * (not freed)


SSBUFFER = """
#include "acl/acl.h"
#include "kernel_operator.h"

__global__ __vector__ void run(int32_t how) {
    if (how == 1) *reinterpret_cast<__ssbuf__ uint32_t*>(0) = 1;  // <- 1
    if (how == 2) *(__ssbuf__ uint32_t*)64 = 1;                   // <- 2
}

int main(int, char** words) {
    aclInit(nullptr), aclrtSetDevice(0);
    run<<<1, nullptr, nullptr>>>(words[1][0] - '0');
    aclrtSynchronizeDevice(), aclrtResetDevice(0), aclFinalize();
}
"""


def test_the_ssbuffer_is_unsupported_only_where_it_is_reached(build):
    program = build(SSBUFFER, chip="950")
    assert program.run(0).status == "ok"
    for how in (1, 2):
        ran = program.run(how)
        assert ran.status == "unsupported" and "SSBuffer" in ran.result.unsupported[0].name


NAMES = """
#include "acl/acl.h"
#include "kernel_operator.h"
#include "matmul/tiling.h"
using namespace AscendC;

namespace own {
typedef int32_t int4 __attribute__((ext_vector_type(4)));
typedef uint16_t Eight __attribute__((ext_vector_type(8)));
}
using namespace own;
static_assert(sizeof(int4) == 16 && sizeof(Eight) == 16 && TWO + FOUR == 6);
static_assert(IsSameType<Reg::TypeGet<float>::T, vector_f32>::value);

__simd_vf__ inline void Show(float first) {
    Reg::RegTensor<float> counted;
    Reg::Arange(counted, first);
    asc_dump_reg<float>(counted, 5, 3);
    asc_dump<float>(counted, 6, 65);  // <- too many
}

__global__ __vector__ void run() {
    TPipe pipe;
    TBuf<> all;
    pipe.InitBuffer(all, 256 << 10);  // <- whole
    asc_vf_call<Show>(ToFloat<bfloat16_t>(ToBfloat16(7)));
}

int main() {
    aclInit(nullptr), aclrtSetDevice(0);
    run<<<1, nullptr, nullptr>>>();
    aclrtSynchronizeDevice(), aclrtResetDevice(0), aclFinalize();
}
"""


def test_names_that_kernels_count_on_a_registers_dump_and_a_buffer_of_the_whole_ub(build, compiler):
    program = build(NAMES, chip="950", compiler=compiler)
    ran = program.run()
    assert "position=REG, dump_size=3\n[7.000000, 8.000000, 9.000000]" in ran.stdout
    assert {(each.rule, each.location.line) for each in ran.findings} == {
        ("out-of-memory", program.line_of("whole")),
        ("invalid-argument", program.line_of("too many")),
    }
    assert "out-of-memory" not in [each.rule for each in ran.errors]


HEADER = """
template <typename T>
__simt_vf__ inline void Square(__gm__ T* y, uint32_t side) { y[side * side] = 1; }
"""
USES_HEADER = """
#include "acl/acl.h"
#include "kernel_operator.h"
#include "square.h"

__global__ __vector__ void run(__gm__ float* y, uint32_t side) { asc_vf_call<Square<float>>(dim3(1), y, side); }

int main() {
    float* y;
    aclInit(nullptr), aclrtSetDevice(0), aclrtMalloc((void**)&y, 64, ACL_MEM_MALLOC_HUGE_FIRST);
    run<<<1, nullptr, nullptr>>>(y, 65536);
    aclrtSynchronizeDevice(), aclrtFree(y), aclrtResetDevice(0), aclFinalize();
}
"""


def test_a_template_of_threads_in_a_header_has_its_integers_checked(build, tmp_path):
    (tmp_path / "square.h").write_text(HEADER)
    assert build(USES_HEADER, chip="950", include_dirs=[tmp_path]).run().rules == ["integer-wrap"]
