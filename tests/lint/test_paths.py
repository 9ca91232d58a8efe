"""A buffer that some path uses before InitBuffer, and correct code that looks like it."""

import pytest

INIT = "pipe.InitBuffer(b, 256);"
USE = "b.Get<float>();"
BAD = USE + " // error uninitialized-buffer\n"

FAULTY = {
    "never": BAD,
    "too late": BAD + INIT,
    "one branch": f"if (mode == 1) {INIT}\n{BAD}",
    "other branch": f"if (mode) {{ {INIT} }} else {{\n{BAD} }}",
    "wider condition": f"if (n > 8) {INIT}\nif (n >= 8) {BAD}",
    "flag": f"bool done = false; if (n % 32) {{ {INIT} done = true; }}\nif (!done) {BAD}",
    "switch": f"switch (mode) {{ case 0: {INIT} break; case 1: break; default: {INIT} }}\n{BAD}",
    "core": f"if (GetBlockIdx() == 0) {INIT}\n{BAD}",
    "in a loop": f"if (mode == 1) {INIT}\nfor (uint32_t i = 0; i < n; ++i) {{\n{BAD} }}",
    "first pass": f"for (int i = 0; i < 9; ++i) {{\n{BAD} if (i == 0) {INIT} }}",
    "later pass": f"for (uint32_t i = 0; i < n; ++i) {{ if (i > 0)\n{BAD} }}",
    "last pass": f"for (uint32_t i = 0; i < n; ++i) {{ if (i != 0 && i == n - 1)\n{BAD} }}",
    "queue": "q.AllocTensor<float>(); // error uninitialized-buffer",
    "wrong buffer": f"TBuf<> c; pipe.InitBuffer(c, 32);\n{BAD}",
    "pool": "TBufPool<TPosition::VECCALC> pool;\npool.InitBuffer(b, 32); // error uninitialized-buffer",
    "array": "TBuf<> a[3]; for (int i = 0; i < 2; ++i) pipe.InitBuffer(a[i], 32);\n"
    "a[1].Get<half>();\na[2].Get<half>(); // error uninitialized-buffer",
    "array at any index": "TBuf<> a[2];\na[n].Get<half>(); // error uninitialized-buffer",
    "reference": "auto& r = b;\nr.Get<half>(); // error uninitialized-buffer",
    "pointer": "auto* p = &b;\np->Get<half>(); // error uninitialized-buffer",
    "lambda": f"auto f = [&] {{\n{BAD} }}; f(); {INIT}",
    "short circuit": f"n > 4 && pipe.InitBuffer(b, 32);\n{BAD}",
    "tiling": f"GET_TILING_DATA(t, x); if (t.bias) {INIT}\n{BAD}",
    "tiling key": f"if (TILING_KEY_IS(1)) {INIT}\nif (TILING_KEY_IS(1) || TILING_KEY_IS(2)) {BAD}",
    "side": f"if ASCEND_IS_AIC {{ {INIT} }}\nif ASCEND_IS_AIV {{ {BAD} }}",
    "kept, then used": f"if (mode == 1) {INIT}\nauto t = b.Get<half>(); // error uninitialized-buffer\n"
    "if (mode != 0) Abs(t[16], t[16], 8);",
    "kept too early": f"auto t = b.Get<half>(); // error uninitialized-buffer\n{INIT} t.SetValue(0, 1);",
    "kept, and set up nowhere": "auto t = b.Get<half>(); // error uninitialized-buffer",
    "set up by value": f"auto f = [&](TBuf<> copy) {{ pipe.InitBuffer(copy, 32); }}; f(b);\n{BAD}",
    "other input": f"if (mode) {INIT}\nif (n > 3) {USE} // warning uninitialized-buffer",
}

CORRECT = {
    "plain": INIT + USE,
    "both branches": f"if (mode) {INIT} else {INIT} {USE}",
    "same condition": f"if (mode == 1) {INIT} if (1 == mode) {USE}",
    "narrower condition": f"if (mode != 0) {INIT} if (mode == 2 && n) {USE}",
    "negated": f"if (!(n < 8)) {INIT} if (n <= 7) return; {USE}",
    "early return": f"if (n == 0) return; {INIT} {USE}",
    "trap": f"if (n) {INIT} else Trap(); {USE}",
    "assertion": f"if (n) {INIT} assert(n > 0); {USE}",
    "flag": f"bool done = false; if (n % 32) {{ {INIT} done = true; }} if (done) {USE}",
    "derived": f"if (n > 0) {INIT} for (uint32_t i = 0; i < (n + 63) / 64; ++i) {USE}",
    "tail": f"uint32_t tail = n % 64; if (tail) {INIT} if (n / 64 * 64 != n) {USE}",
    "fall through": f"switch (mode) {{ case 0: case 1: n++; default: {INIT} }} {USE}",
    "switch twice": f"switch (mode) {{ case 3: {INIT} break; }} switch (mode) {{ case 1: break; case 3: {USE} }}",
    "first pass": f"for (uint32_t i = 0; i < n; ++i) {{ if (i == 0) {INIT} {USE} }}",
    "second pass": f"for (uint32_t i = 0; i < n; ++i) {{ if (i > 5) {USE} if (i == 5) {INIT} }}",
    "lazily": f"bool ready = false; while (n--) {{ if (!ready) {{ {INIT} ready = true; }} {USE} }}",
    "do": f"do {{ {INIT} }} while (false); {USE}",
    "dead": f"if (false) {USE} if (n > 2 && n < 2) {USE}",
    "array": "TBuf<> a[8]; for (auto& e : a) pipe.InitBuffer(e, 32); a[7].Get<half>(); a[n].Get<half>();",
    "array of any length": "TBuf<> a[8]; for (int i = 0; i < n; ++i) pipe.InitBuffer(a[i], 32); a[5].Get<half>();",
    "either": "TBuf<> c; pipe.InitBuffer(n ? b : c, 32); if (n) b.Get<half>();",
    "lambda": f"auto f = [&](int bytes) {{ pipe.InitBuffer(b, bytes); }}; f(32); {USE}",
    "global pipe": f"GetTPipePtr()->InitBuffer(b, 32); {USE}",
    "unread function": f"SetUpElsewhere(pipe, b); {USE}",
    "unread macro": f"SET_UP_ALL(); {USE}",
    "unread constants": f"if (mode != Mode::A) {INIT} if (mode == Mode::B) {USE}",
    "unreadable statement": f"FOR_EACH(i in 3) @ pipe.InitBuffer(b, 32); {USE}",
    "goto": f"goto start; again: {USE} return; start: {INIT} goto again;",
    "kept for a branch": f"if (mode) {INIT} auto t = b.Get<half>(); if (mode) Abs(t, t, 8);",
    "kept for a dead branch": f"if (false) {INIT} LocalTensor<half> t; t = b.Get<half>(); if (false) t(0) = 1;",
    "unused": "",
}


@pytest.mark.parametrize("name", FAULTY)
def test_finds_the_use(lint, name):
    lint(FAULTY[name])


@pytest.mark.parametrize("name", CORRECT)
def test_correct_code_is_silent(lint, name):
    lint(CORRECT[name])


def test_names_the_buffer_the_inputs_and_the_places(lint):
    (finding,) = lint(f"if (mode < 7) {INIT}\nif (mode < 8) {BAD}").result.findings
    assert "`b`" in finding.message
    assert "mode is 7" in finding.message
    assert [each.location.line for each in finding.related] == [finding.location.line - 2, finding.location.line - 1]


CLASS = """
template <typename T, bool WIDE> class Base {
protected:
    __aicore__ inline void Prepare(TPipe* p, uint32_t count) { if constexpr (WIDE) p->InitBuffer(wide, count * 4); }
    TBuf<TPosition::VECCALC> wide;
};
template <typename T> class Op : public Base<T, %(wide)s> {
public:
    __aicore__ inline Op(TPipe& p) : pipe(&p) {}
    __aicore__ inline void Init(uint32_t count, bool bias = false);
    __aicore__ inline void Process() { for (uint32_t i = 0; i < tiles; ++i) Compute(); }
private:
    __aicore__ inline void Compute() {
        if constexpr (sizeof(T) == 2) this->wide.template Get<float>(); %(wide_mark)s
        if (hasBias) biasBuf.Get<T>(); %(bias_mark)s
    }
    TPipe* pipe; TBuf<> biasBuf; bool hasBias; uint32_t tiles;
};
template <typename U> __aicore__ inline void Op<U>::Init(uint32_t count, bool bias) {
    hasBias = bias; tiles = count / 64;
    this->Prepare(pipe, count);
    if (%(bias)s) return;
    pipe->InitBuffer(biasBuf, 32 * sizeof(U));
}
template <typename T> __global__ __vector__ void k(uint32_t n, bool bias) {
    TPipe pipe; Op<T> op(pipe); op.Init(n, bias); op.Process();
}
"""
FINE = {"wide": "!IsSameType<T, float>::value", "bias": "!bias", "wide_mark": "", "bias_mark": ""}


def test_follows_members_bases_templates_and_methods(lint):
    lint(CLASS % FINE)
    lint(CLASS % (FINE | {"bias": "!bias || count < 100", "bias_mark": "// error uninitialized-buffer"}))
    only_half = FINE | {"wide": "Std::is_same_v<T, half>"}
    lint(CLASS % only_half + "int main() { k<half><<<1>>>(1, true); k<float><<<1>>>(1, true); }")
    launch = "int main() { k<bfloat16_t><<<1>>>(64, true); }"
    lint(CLASS % (only_half | {"wide_mark": "// error uninitialized-buffer"}) + launch)


def test_each_object_has_its_own_buffers(lint):
    helper = "struct S { TBuf<> t; void Up(TPipe& p) { p.InitBuffer(t, 32); }\nvoid Use() { t.Get<half>(); } %s\n};"
    lint("S one, two; one.Up(pipe); two.Up(pipe); two.Use();", before=helper % "")
    lint("S one, two; one.Up(pipe); two.Use();", before=helper % "// error uninitialized-buffer")


def test_follows_free_functions_and_namespaces(lint):
    helpers = """namespace a { template <class B> void Up(TPipe& p, B& t) { p.InitBuffer(t, 32); } }
    namespace c { template <class B> void Up(TPipe&, B&) {} }
    int Depth(int n) { return n ? Depth(n - 1) : 0; }"""
    lint(f"Depth(n); a::Up(pipe, b); {USE}", before=helpers)
    lint(f"c::Up(pipe, b);\n{BAD}", before=helpers)


def test_a_headers_class_is_checked_without_a_kernel(lint):
    text = "class Op { TBuf<> b; public: void Init(TPipe* p) { %s }\nvoid Process() { b.Get<half>(); } %s\n};"
    lint(text % ("p->InitBuffer(b, 32);", ""), name="op.h")
    lint(text % ("", "// error uninitialized-buffer"), name="op.h")


def test_honours_macros(lint):
    text = "#if LEVEL > 1\n#define UP(t) pipe.InitBuffer(t, 32)\n#else\n#define UP(t)\n#endif\nUP(b);\n"
    lint(text + USE, defines=["LEVEL=2"])
    lint(text + BAD, defines=["LEVEL=1"])


def test_a_name_with_const_in_it_is_no_constant(lint):
    lint(
        "uint32_t bytes = 1 << 20; choose(bytes); pipe.InitBuffer(b, bytes);",
        before="__aicore__ void choose(uint32_t& constant_bytes);",
    )
