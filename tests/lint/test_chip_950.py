"""The Ascend 950: its sizes and types, and tensors that reach registers and threads by their addresses."""

import pytest
from lint.test_faults import SOURCES as ON_A2

FUNCTIONS = """
__simd_vf__ inline void Read(__ubuf__ float* from) { Reg::RegTensor<float> r; Reg::LoadAlign(r, from); }
__simt_vf__ LAUNCH_BOUND(64) inline void Each(__ubuf__ float* to) { to[threadIdx.x] = 1; }
"""
POINTER = "pipe.InitBuffer(b, 320); auto p = (__ubuf__ float*)b.Get<float>().GetPhyAddr(); Reg::RegTensor<float> r;\n"
TAKEN = "pipe.InitBuffer(q, 1, 256); auto t = q.AllocTensor<float>(); auto p = (__ubuf__ float*)t.GetPhyAddr();\n"
TAIL = "uint32_t left = %d; for (int i = 0; i < 2; ++i) { auto m = Reg::UpdateMask<float>(left);\n"
STORE = "Reg::StoreAlign(p + i * 64, r, m); }"

SOURCES = {
    "UB just fits": "pipe.InitBuffer(b, 248 * 1024);",
    "the end that the compiler keeps": "pipe.InitBuffer(b, 256 * 1024); // warning out-of-memory",
    "past that end": "pipe.InitBuffer(b, 250 * 1024); // warning out-of-memory\n"
    "pipe.InitBuffer(q, 1, 7 * 1024); // error out-of-memory",
    "L0C": "TBuf<TPosition::CO1> c, d; pipe.InitBuffer(c, 256 * 1024);\npipe.InitBuffer(d, 1); // error out-of-memory",
    "room for threads": "pipe.InitBuffer(b, 216 * 1024); asc_vf_call<Each>(dim3(8), nullptr);",
    "no room for threads": "pipe.InitBuffer(b, 217 * 1024); asc_vf_call<Read>(nullptr);\n"
    "Simt::VF_CALL<Each>(Simt::Dim3{8}, nullptr); // warning out-of-memory",
    "8-bit reals": "pipe.InitBuffer(b, 64); auto t = b.Get<fp8_e5m2_t>(); Duplicate(t, 0, 64);\n"
    "Duplicate(t, 0, 65); // error out-of-bounds",
    "a register's width": "pipe.InitBuffer(b, GetVecLen());\nb.Get<float>(65); // error out-of-bounds",
    "never set up": "asc_vf_call<Read>((__ubuf__ float*)b.Get<float>().GetPhyAddr()); // error uninitialized-buffer",
    "freed before registers": TAKEN + "asc_vf_call<Read>(p); q.FreeTensor(t);\n"
    "__VEC_SCOPE__ { Reg::RegTensor<float> r; Reg::LoadAlign(r, p); } // error use-after-free",
    "freed before threads": TAKEN + "q.FreeTensor(t);\nasc_vf_call<Each>(dim3(8), p); // error use-after-free",
    "queues are still counted": TAKEN + "if ASC_IS_AIV { __VEC_SCOPE__ { asc_vf_call<Each>(dim3(8), p + 1); } }\n"
    "q.FreeTensor(t); q.DeQue<float>(); // error queue-misuse",
    "misaligned load": POINTER + "Reg::LoadAlign(r, p + 8);\nReg::LoadAlign(r, p + 3); // error misaligned",
    "a broadcast needs no alignment": POINTER + "Reg::LoadAlign<float, Reg::LoadDist::DIST_BRC_B32>(r, p + 3);",
    "a load may pass its data": POINTER + "Reg::LoadAlign(r, p + 64);",
    "an address that moves on": POINTER + "p += 3; Reg::StoreUnAlign(p, r, carry, 5); Reg::LoadAlign(r, p);",
    "a tail that fits": POINTER + TAIL % 80 + STORE,
    "a tail that does not": POINTER + TAIL % 81 + STORE + " // error out-of-bounds",
    "a whole register": POINTER + "auto m = Reg::CreateMask<float>(); Reg::StoreAlign(p + 16, r, m);\n"
    "Reg::StoreAlign(p + 24, r, m); // error out-of-bounds",
    "a mask that is computed": POINTER + "auto m = Reg::CreateMask<float>(); Reg::Compare(m, r, r, m);"
    "Reg::StoreAlign(p + 64, r, m);",
    "a flag of the C API": "asc_sync_notify(PIPE_V, PIPE_S, EVENT_ID0); WaitFlag<HardEvent::V_S>(0);",
}
# These are made for the size of A2's UB.
SIZED = ("UB is full", "branches may add up")


@pytest.mark.parametrize("name", SOURCES)
def test_finds_exactly_the_marked_faults(lint, name):
    lint(SOURCES[name], before=FUNCTIONS, chip="950")


@pytest.mark.parametrize("name", [name for name, text in ON_A2.items() if "//" in text and name not in SIZED])
def test_a_fault_of_a2_is_found_beside_registers_and_threads(lint, name):
    beside = "asc_vf_call<Read>(nullptr); asc_vf_call<Each>(dim3(8), nullptr); __VEC_SCOPE__ { Reg::MaskReg m; }\n"
    lint(beside + ON_A2[name], before=FUNCTIONS, chip="950")


def test_a_register_function_is_followed(lint):
    function = "template <typename T> __simd_vf__ void F(__ubuf__ T* p) {\nReg::RegTensor<T> r;\n"
    function += "Reg::LoadAlign(r, p + 1); // error misaligned\n}"
    lint(POINTER + "asc_vf_call<F<float>>(p);", before=function, chip="950")


def test_such_a_file_is_linted_for_the_950_unless_a_chip_is_named(cli, tmp_path):
    kernel = "__global__ void k() { TPipe p; TBuf<> b; p.InitBuffer(b, 200 * 1024); asc_vf_call<Read>(nullptr); }"
    (tmp_path / "k.asc").write_text(FUNCTIONS + kernel)
    assert (cli("lint", "k.asc").returncode, cli("lint", "k.asc", "--chip", "a2").returncode) == (0, 1)
