"""What a user calls a thing does not change how it is built."""

import subprocess
from pathlib import Path

import pytest

from ascsim.build.compiler import find_compiler
from ascsim.build.functions import device_functions
from ascsim.build.kinds import kernel_kinds
from ascsim.build.options import BuildOptions
from ascsim.build.unit import compile_source, preprocess
from ascsim.run.sources import build_sources
from ascsim.source.tokens import Tokens

HEAD = '#include "kernel_operator.h"\n#include "lib/matmul_intf.h"\nusing namespace AscendC;\n'
VECTOR = "struct V { TBuf<TPosition::VECCALC> b; __aicore__ void Process() {} };"
CUBE = (
    "struct C { TBuf<TPosition::A1> b; __aicore__ void Process(); }; __aicore__ void C::Process() { Mmad(c, a, b, p); }"
)


@pytest.mark.parametrize(
    ("before", "body", "kind"),
    [
        ("struct S { bool Iterate(); };", "S s; s.Iterate();", "Undeclared"),
        ("", "auto Iterate = [] {}; Iterate(); float mad = 0; int Fixpipe;", "Undeclared"),
        ("constexpr int mad(int a) { return a; }", "mad(1);", "Undeclared"),
        ("__aicore__ void serveMatmuls() {}", "serveMatmuls();", "Undeclared"),
        ("enum class Hardware { L1 }; enum Cell { A1 };", "f(Hardware::L1, Cell::A1);", "Undeclared"),
        (CUBE + "enum class Bound { LB, UB };", "C().Process(); f(Bound::UB);", "Cube"),
        (CUBE + VECTOR, "C().Process();", "Cube"),
        (CUBE + VECTOR, "V().Process();", "Undeclared"),
        (CUBE + VECTOR, "V().Process(); C().Process();", "Mix1To2"),
        (CUBE + VECTOR + "using Both = Pair<C, V>;", "Both().Process();", "Mix1To2"),
        (CUBE + VECTOR + "C first; V second;", "first.Process(); second.Process();", "Mix1To2"),
        (CUBE + "using P = TPosition; constexpr P in = P::VECIN;", "C().Process(); TQue<in, 1> q;", "Mix1To2"),
        ("struct F { __aicore__ void operator()() { Mmad(c, a, b, p); } };", "F{}();", "Cube"),
        ("__aicore__ void k(int) { Mmad(c, a, b, p); }", "k(1);", "Cube"),
        (VECTOR + "__aicore__ void Mmad() { AscendC::Mmad(c, a, b, p); }", "V v; Mmad();", "Mix1To2"),
        (
            VECTOR + "__aicore__ void LoadData() { TBuf<TPosition::A1> b; LoadData(a, b, p); }",
            "V v; LoadData();",
            "Mix1To2",
        ),
        (VECTOR + "__aicore__ void LoadData() {}", "V v; LoadData();", "Undeclared"),
        ("", "MatmulImpl<A, B, C> m; m.template IterateAll<true>(c);", "Cube"),
        ("", "REGIST_MATMUL_OBJ(&pipe, w, m);", "Mix1To2"),
    ],
)
def test_the_cores_follow_from_the_api_that_a_kernel_reaches(tmp_path, before, body, kind):
    (tmp_path / "k.asc").write_text(f"{HEAD}{before}\n__global__ __aicore__ void k() {{ {body} }}\n")
    tokens = Tokens(preprocess(tmp_path / "k.asc", find_compiler(None), BuildOptions()))
    assert list(kernel_kinds(tokens, device_functions(tokens), BuildOptions()).values()) == [kind]


SIDES = """
#include "case.h"
#include "kernel_operator.h"
using namespace AscendC;

__aicore__ inline void useCube() {
#ifndef __DAV_VEC__
    TPipe pipe;
    TBuf<TPosition::A1> left;
    pipe.InitBuffer(left, 512);
#endif
}

__global__ __aicore__ void both(__gm__ int32_t* out) {
    useCube();
#ifdef __DAV_C220_CUBE__
    out[0] = 1;
#else
    out[16 + 16 * GetBlockIdx()] = 2;
#endif
}

__global__ __aicore__ void cube(__gm__ int32_t* out) { useCube(), out[16 * g_coreType] = 3; }

__global__ __aicore__ void vector(__gm__ int32_t* out) {
#ifdef __DAV_C220_VEC__
    out[16 * GetBlockIdx()] = 4;
#endif
}

int main() {
    Case test;
    for (auto kernel : {both, cube, vector}) {
        int32_t got[48], *out = (int32_t*)test.Input<int32_t>(48, [](int) { return 0; });
        kernel<<<1, nullptr, test.stream>>>(out);
        aclrtSynchronizeStream(test.stream);
        aclrtMemcpy(got, sizeof got, out, sizeof got, ACL_MEMCPY_DEVICE_TO_HOST);
        std::printf("%d%d%d ", got[0], got[16], got[32]);
    }
}
"""


def test_code_under_a_sides_macro_counts(build):
    ran = build(SIDES).run()
    assert (ran.errors, ran.stdout) == ([], "122 030 400 ")


def test_a_sides_macro_alone_costs_no_second_compile(tmp_path):
    (tmp_path / "k.asc").write_text("__global__ __aicore__ void k(int* x) {\n#ifdef __DAV_VEC__\n*x = 1;\n#endif\n}\n")
    assert len(compile_source(tmp_path / "k.asc", find_compiler(None), BuildOptions())) == 1


SHARED = """
#include <iostream>
#include "kernel_operator.h"
struct Host { int x; };
struct Worker {
    __aicore__ Worker();
    __aicore__ int Init();
    int Init(Host);
    [[nodiscard]] __aicore__ int operator()(int);
    int side;
};
template <typename T> __aicore__ int Special();
template <> __aicore__ int Special<Host>();
extern "C" [aicore] int plain();
namespace mine { __aicore__ inline int puts() { return 0; } }
"""
DEVICE = """
__aicore__ Worker::Worker() : side(g_coreType == AscendC::AIC ? 1 : 2) {}
__aicore__ int Worker::Init() { return g_coreType == AscendC::AIC ? 1 : 2; }
__aicore__ int Worker::operator()(int) { return Init(); }
template <> __aicore__ int Special<Host>() { return Worker().side; }
extern "C" [aicore] int plain() { return Worker().side; }
"""
KERNEL = """
#include "case.h"
__global__ __mix__(1, 1) void k(__gm__ int32_t* out) {
    Worker worker;
    auto times = [&] __aicore__(int by) { return by * worker.side; };
    out[g_coreType == AscendC::AIC ? 0 : 16] =
        times(10000) + 1000 * worker.Init() + 100 * worker(mine::puts()) + 10 * Special<Host>() + plain();
}
int main() {
    Case test;
    int32_t got[32], *out = (int32_t*)test.Input<int32_t>(32, [](int) { return 0; });
    k<<<1, nullptr, test.stream>>>(out);
    aclrtSynchronizeStream(test.stream);
    aclrtMemcpy(got, sizeof got, out, sizeof got, ACL_MEMCPY_DEVICE_TO_HOST);
    std::cout << got[0] << " " << got[16] << " " << ((Worker*)got)->Init(Host{}) << std::flush;
    puts("");
}
"""
HOST = "struct Host { int x; }; struct Worker { int Init(Host); }; int Worker::Init(Host) { return 5; }"


def test_each_side_links_with_its_own_device_functions_and_no_others(tmp_path, compiler):
    files = {"kernel.asc": SHARED + KERNEL, "device.asc": SHARED + DEVICE, "host.cpp": HOST}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    options = BuildOptions(compiler=compiler, include_dirs=(str(Path(__file__).parents[1] / "cases"),))
    path, result = build_sources([tmp_path / name for name in files], options)
    assert path, result
    assert subprocess.run([path], capture_output=True, text=True).stdout == "11111 22222 5\n"


NESTED = """
#include "case.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __mix__(1, 1) void inner(GM_ADDR out, GM_ADDR workspace) {
    ((__gm__ int64_t*)out)[8 * g_coreType] = (int64_t)workspace;
    ((__gm__ int64_t*)out)[8 * g_coreType + 1] = (int64_t)GetSysWorkSpacePtr();
}
__global__ __mix__(1, 1) void outer(GM_ADDR out, GM_ADDR workspace) { inner(out, workspace); }
int main() {
    Case test;
    uint8_t *out = test.Input<int64_t>(32, [](int) { return 0; }), *workspace = test.Allocate(17 << 20), *got[32];
    for (auto kernel : {inner, outer}) {
        kernel<<<1, nullptr, test.stream>>>(out, workspace);
        aclrtSynchronizeStream(test.stream);
        aclrtMemcpy(got, sizeof got, out, sizeof got, ACL_MEMCPY_DEVICE_TO_HOST);
        for (int at : {8 * AIC, 8 * AIV}) std::printf("%td %td ", (got[at] - workspace) >> 20, got[at + 1] - workspace);
    }
}
"""


def test_the_system_workspace_is_skipped_once(build):
    assert build(NESTED, defines=["HAVE_WORKSPACE"]).run().stdout == "16 0 " * 4


@pytest.mark.parametrize(
    "text",
    [
        'const char* a = "<<< __global__ __aicore__"; const char* b = R"(\n__global__ void k();\n)";',
        "template <class T> int operator<<(T, T); struct S { friend int operator<< <S>(S, S); };",
        '#include "kernel_operator.h"\nint my__aicore__count;',
    ],
)
def test_host_code_that_looks_like_ascend_c_is_not(tmp_path, text):
    (tmp_path / "kernel_operator.h").touch()
    (tmp_path / "host.cpp").write_text(text + "\n")
    (unit,) = compile_source(tmp_path / "host.cpp", find_compiler(None), BuildOptions(standard="c++14"))
    assert not unit.facts


def test_a_folder_named_as_the_standard_librarys_is_checked_and_own_names_are_not_refused(tmp_path):
    source = tmp_path / "include/c++/12/k.asc"
    source.parent.mkdir(parents=True)
    source.write_text("""#include "kernel_operator.h"
        int scale(int x) { return x; }
        struct Twice { __aicore__ int operator()(int x) const { return 2 * x; } };
        struct Op { Twice scale; __aicore__ int Run() { return scale(1); } };
        constexpr int free(int used, int all) { return all - used; }
        __global__ __vector__ void k(__gm__ int* out) {
            auto malloc = [](int x) { return x; };
            *out = malloc(free(1, 2)) + Op().Run();
            delete out;
        }
        int main() {}""")
    _, result = build_sources([source], BuildOptions())
    assert [(each.rule, each.location.line) for each in result.findings] == [("not-on-device", 9)], result


@pytest.mark.parametrize("name", ["torch/include/k.asc", "include/c++/k.asc", "lib/gcc/k.asc", "libtorch_ops.so.asc"])
def test_a_finding_has_its_line_wherever_the_file_lies(build, tmp_path, name):
    source = tmp_path / name
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text("""#include "case.h"
        __global__ __vector__ void k(GM_ADDR x) { x[1 << 16] = 1; }
        int main() { Case test; k<<<1, nullptr, test.stream>>>(test.Allocate(64)); aclrtSynchronizeDevice(); }""")
    assert build(source).run().errors[0].location.line == 2


FORMS = """
#include "kernel_operator.h"
template <typename T> struct Box {
    __aicore__ Box() = default;
    explicit __aicore__ Box(T given) : value(given) {}
    __aicore__ Box(const Box&) = delete;
    __aicore__ ~Box() {}
    __aicore__ operator T() const { return value; }
    __aicore__ T& operator[](int) { return value; }
    __aicore__ T operator*() const { return value; }
    friend __aicore__ bool operator==(const Box& a, const Box& b) { return a.value == b.value; }
    template <typename U> friend __aicore__ U peek(const Box<U>&);
    template <typename U> __aicore__ static auto twice(U u) -> U;
    T value;
};
template <typename T> __aicore__ Box(T) -> Box<T>;
template <typename U> __aicore__ U peek(const Box<U>& box) { return box.value; }
template <typename T> template <typename U> __aicore__ auto Box<T>::twice(U u) -> U { return 2 * u; }
template __aicore__ int peek<int>(const Box<int>&);
extern template __aicore__ long peek<long>(const Box<long>&);
namespace { __aicore__ int one() { return 1; } }
static __inline__ __attribute__((always_inline)) [host, aicore] int two() { return 2; }
int* __aicore__ same(int* p) { return p; }
Box<int> __aicore__ make() { return Box<int>(1); }
__aicore__ [[nodiscard]] inline int three() { return 3; }
__attribute__((visibility("default"))) __aicore__ int four();
__aicore__ int four() { return 4; }
#pragma GCC visibility push(hidden)
__aicore__ int five() { return 5; }
#pragma GCC visibility pop
constexpr int six() { return 6; }
__aicore__ constexpr int seven = six() + 1;
__global__ __cube__ void k(__gm__ int* out) {
    Box box(1);
    int (*pointer)() = five;
    auto late = [&]() __aicore__ { return box[0]; };
    *same(out) = peek(box) + Box<int>::twice(*box) + one() + two() + three() + four() + pointer() + seven + late();
}
"""


def test_device_functions_of_every_form_build_for_the_cube_side(tmp_path, compiler):
    (tmp_path / "k.asc").write_text(FORMS)
    (tmp_path / "empty.cpp").touch()
    path, result = build_sources(sorted(tmp_path.iterdir()), BuildOptions(compiler=compiler, shared=True))
    assert path, result
