"""What threads wait for, by the rules of docs/timing-model.md."""

import pytest
from profiled import profiled

from ascsim.profile.times import launch_times
from ascsim.spec.chips import find_chip
from ascsim.spec.costs import costs_of

SOURCE = """
#include <cstdlib>
#include "acl/acl.h"
#include "kernel_operator.h"

__global__ void Halve(uint32_t* data, uint32_t busyThreads) {
    uint32_t value = threadIdx.x;
    for (uint32_t turn = 0; turn < 20000 && threadIdx.x < busyThreads; ++turn) value = value / 2 + turn;
    data[threadIdx.x] = value;
}

__global__ void Sum(uint32_t* data, uint32_t turns) {
    uint32_t sum = 0;
    for (uint32_t turn = 1; turn <= turns; ++turn) sum += data[turn * 64 + threadIdx.x];
    data[threadIdx.x] = sum;
}

int main() {
    uint32_t* data;
    aclInit(nullptr), aclrtSetDevice(0);
    aclrtMalloc((void**)&data, 1 << 20, ACL_MEM_MALLOC_HUGE_FIRST), aclrtMemset(data, 1 << 20, 0, 1 << 20);
    for (uint32_t busyThreads : {1, 32, 33}) Halve<<<1, 64, 0, nullptr>>>(data, busyThreads);
    for (uint32_t turns : {1000, 2000}) Sum<<<1, 64, 0, nullptr>>>(data, turns);
    aclrtSynchronizeDevice(), aclrtFree(data), aclrtResetDevice(0), aclFinalize();
}
"""


@pytest.fixture(scope="module")
def times(build):
    return [time for _, time in launch_times(profiled(build(SOURCE, chip="950")).result)]


def test_a_warp_takes_as_long_as_its_busiest_thread(times):
    one_thread, one_warp, two_warps = times[:3]
    assert one_thread == pytest.approx(one_warp, rel=0.01)
    assert two_warps == pytest.approx(2 * one_warp, rel=0.1)


def test_each_turn_of_a_loop_waits_for_its_load(times):
    chip = find_chip("950")
    assert times[4] - times[3] == pytest.approx(1000 * costs_of(chip)["thread_load_cycles"] / chip.megahertz, rel=0.05)
