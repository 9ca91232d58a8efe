"""Chains of register calls, against the cycles that cann-samples publishes for sums of 78 rows of 256 floats."""

import pytest
from profiled import profiled

from ascsim.spec.chips import find_chip

SOURCE = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
using namespace AscendC::Reg;

template <int ways>
__simd_vf__ void SumColumns(__ubuf__ float* x) {
    RegTensor<float> sums[ways], row;
    MaskReg all = CreateMask<float>();
    for (uint16_t column = 0; column < 256; column += 64) {
        for (uint16_t way = 0; way < ways; ++way) Duplicate(sums[way], 0.0f);
        for (uint16_t i = 0; i < 78; ++i) {
            LoadAlign(row, x + i * 256 + column);
            Add(sums[i % ways], sums[i % ways], row, all);
        }
        for (uint16_t way = 1; way < ways; ++way) Add(sums[0], sums[0], sums[way], all);
        StoreAlign(x + 78 * 256 + column, sums[0], all);
    }
}

template <int ways>
__aicore__ inline void Time(LocalTensor<float> x) {
    PipeBarrier<PIPE_ALL>();
    const int64_t start = GetSystemCycle();
    for (int turn = 0; turn < 100; ++turn) asc_vf_call<SumColumns<ways>>((__ubuf__ float*)x.GetPhyAddr());
    PipeBarrier<PIPE_ALL>();
    AscendC::printf("%d ", static_cast<int32_t>(GetSystemCycle() - start));
}

__global__ __vector__ void run() {
    LocalTensor<float> x(TPosition::VECCALC, 0, 79 * 256);
    Duplicate(x, 1.0f, 79 * 256);
    Time<1>(x), Time<4>(x);
}

int main() {
    aclInit(nullptr), aclrtSetDevice(0);
    run<<<1, nullptr, nullptr>>>();
    aclrtSynchronizeDevice(), aclrtResetDevice(0), aclFinalize();
}
"""


def test_one_running_sum_waits_for_itself_and_four_do_not(build):
    chip = find_chip("950")
    ticks = profiled(build(SOURCE, chip="950")).stdout.split()
    cycles = [int(each) / 100 / chip.system_cycle_megahertz * chip.megahertz for each in ticks]
    assert cycles == pytest.approx([757, 364], rel=0.15)
