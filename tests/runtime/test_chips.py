"""What the host and a kernel see of each chip. The figures are those of the vendor's platform files."""

import pytest

from ascsim.spec.chips import all_chips

PROGRAM = """
#include <cstdio>
#include "acl/acl.h"
#include "kernel_operator.h"
#include "tiling/platform/platform_ascendc.h"

using namespace AscendC;
using namespace platform_ascendc;

__global__ __aicore__ void Pool() {
    TPipe pipe;
    TBufPool<TPosition::VECCALC> pool;
    pipe.InitBufPool(pool, 1024);
}

int main(int argc, char**) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    if (argc > 1) Pool<<<1, nullptr, nullptr>>>();
    aclrtSynchronizeDevice();
    const PlatformAscendC& platform = *PlatformAscendCManager::GetInstance();
    int64_t cubes;
    aclrtGetDeviceInfo(0, ACL_DEV_ATTR_CUBE_CORE_NUM, &cubes);
    std::printf("%s %u %ld %u", aclrtGetSocName(), platform.GetCoreNumAic(), cubes, platform.GetCoreNumAiv());
    for (const CoreMemType memory : {CoreMemType::UB, CoreMemType::L1, CoreMemType::L0_A, CoreMemType::L0_C}) {
        uint64_t bytes;
        platform.GetCoreMemSize(memory, bytes);
        std::printf(" %g", bytes / 1024.0);
    }
    std::printf(" %u %d", platform.CalcTschBlockDim(41, 20, 40), !PlatformAscendCManager::GetInstance("no chip"));
}
"""


@pytest.mark.parametrize(
    ("name", "cubes", "vectors", "kib"),
    [
        ("Ascend910B1", 24, 48, "191.75 512 64 128"),
        ("Ascend910B2", 24, 48, "191.75 512 64 128"),
        ("Ascend910B3", 20, 40, "191.75 512 64 128"),
        ("Ascend910B4", 20, 40, "191.75 512 64 128"),
        ("Ascend310P3", 8, 8, "256 1024 64 256"),
        ("Ascend310B1", 1, 1, "248 1024 64 128"),
    ],
)
def test_platform(build, name, cubes, vectors, kib):
    assert build(PROGRAM).run(chip=name).stdout == f"{name} {cubes} {cubes} {vectors} {kib} 21 1"


@pytest.mark.parametrize("chip", all_chips(), ids=lambda chip: chip.name)
def test_init_buf_pool_is_refused_on_two_families(build, chip):
    refused = chip.family_title in ("Atlas 200I/500 A2", "Atlas inference series, Vector Core")
    assert build(PROGRAM).run("pool", chip=chip.name).rules == (["not-on-device"] if refused else [])
