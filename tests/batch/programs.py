"""Programs of each kind that a batch meets, with the verdict that each was written to get."""

import json
import random
from dataclasses import dataclass, field

# One build serves all these: the argument chooses the behaviour.
BEHAVIOURS = r"""
#include <signal.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "acl/acl.h"
#include "kernel_operator.h"
#include "../common/scale.h"
using namespace AscendC;

__global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, int count, int fault) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer((__gm__ float*)x);
    to.SetGlobalBuffer((__gm__ float*)y);
    pipe.InitBuffer(in, 1, count * sizeof(float));
    if (fault != 1) pipe.InitBuffer(out, 1, count * sizeof(float));
    LocalTensor<float> a = in.AllocTensor<float>(), b = out.AllocTensor<float>();
    DataCopy(a, from, count);
    if (fault != 2) in.EnQue(a), a = in.DeQue<float>();
    Scale(b, a, count);
    out.EnQue(b);
    b = out.DeQue<float>();
    DataCopy(to[fault == 3 ? 4096 : 0], b, count);
    if (fault == 4) *(volatile int*)(uintptr_t)(count * 8) = 1;
    for (volatile int turns = 0; fault == 5;) turns = turns + 1;
    if (fault == 6) WaitFlag<HardEvent::V_S>(EVENT_ID3);
    in.FreeTensor(a);
    out.FreeTensor(b);
}

int launch(int count, int fault) {
    float host[1024];
    for (int i = 0; i < count; ++i) host[i] = i;
    void *x, *y;
    const size_t bytes = count * sizeof(float);
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(&x, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&y, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    scale<<<1, nullptr, nullptr>>>((uint8_t*)x, (uint8_t*)y, count, fault);
    if (aclrtSynchronizeDevice() != 0) return 1;
    aclrtMemcpy(host, bytes, y, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(x);
    aclrtFree(y);
    aclrtResetDevice(0);
    aclFinalize();
    return host[count - 1] != 3 * (count - 1);
}

__attribute__((no_sanitize("thread"))) int misbehave(const std::string& what, int number) {
    static char block[1 << 16];
    if (what == "exit") return 1 + number % 200;
    if (what == "abort") abort();
    if (what == "wild") return *(volatile int*)(uintptr_t)(number * 8);
    if (what == "throw") throw what;
    if (what == "recurse") return misbehave(what, number + 1) + 1;
    if (what == "kill-group") kill(0, SIGKILL);
    if (what == "kill-parent") kill(getppid(), SIGKILL), pause();
    if (what == "stdin") return getchar() != EOF;
    if (what == "litter") return !fopen("left.txt", "wx") || system("mkdir -p a/b && chmod 0 a && mktemp") != 0;
    if (what == "daemon" && fork() == 0) setsid(), clearenv(), execl("/bin/sleep", "sleep", "86399", nullptr);
    if (what == "daemon") return 0;
    if (what == "deaf") signal(SIGTERM, SIG_IGN), signal(SIGINT, SIG_IGN);
    FILE* file = what == "disk" ? fopen("big.bin", "w") : what == "stderr" ? stderr : stdout;
    memset(block, what == "stderr" ? 0xFF : 'x', sizeof block);
    for (;;) {
        if (what == "hog") memset(malloc(1 << 24), 1, 1 << 24);
        if (what == "flood" || what == "stderr" || what == "disk") fwrite(block, 1, sizeof block, file);
        if (what == "deaf") pause();
    }
}

int main(int, char** words) {
    const int number = atoi(words[2]), count = 8 * (1 + number % 128);
    const char* faults[] = {"right", "no-buffer", "race", "overrun", "wild-kernel", "endless-kernel", "deadlock"};
    for (int fault = 0; fault < 7; ++fault) {
        if (strcmp(words[1], faults[fault]) == 0) return launch(count, fault);
    }
    if (strcmp(words[1], "race-then-flood") == 0) launch(count, 2), misbehave("flood", 0);
    return misbehave(words[1], number);
}
"""

HEADER = """
__aicore__ inline void Scale(AscendC::LocalTensor<float> to, AscendC::LocalTensor<float> from, int count) {
    AscendC::Muls(to, from, 3.0f, count);
}
"""


@dataclass(frozen=True)
class Expected:
    status: str
    rule: str | None = None
    limit: str | None = None
    weight: int = 4  # How common it is in a large batch.
    settings: dict = field(default_factory=dict)


SHORT = {"timeout": 0.5}
RUN = {
    "right": Expected("ok", weight=20),
    "stdin": Expected("ok"),
    "litter": Expected("ok"),
    "daemon": Expected("ok"),
    "no-buffer": Expected("findings", "uninitialized-buffer"),
    "race": Expected("findings", "pipe-race"),
    "overrun": Expected("findings", "out-of-bounds"),
    "wild-kernel": Expected("findings", "out-of-bounds"),
    "deadlock": Expected("findings", "deadlock"),
    "endless-kernel": Expected("findings", "timeout", "time", 1, SHORT),
    "race-then-flood": Expected("findings", "pipe-race", "output"),
    "exit": Expected("program-failed"),
    "abort": Expected("program-failed"),
    "wild": Expected("program-failed"),
    "throw": Expected("program-failed"),
    "recurse": Expected("program-failed"),
    "kill-group": Expected("program-failed"),
    "kill-parent": Expected("program-failed"),
    "endless": Expected("program-failed", None, "time", 1, SHORT),
    "deaf": Expected("program-failed", None, "time", 1, SHORT),
    "hog": Expected("program-failed", None, "memory", 2, {"max_memory": "200M"}),
    "flood": Expected("program-failed", None, "output"),
    "stderr": Expected("program-failed", None, "output"),
    "disk": Expected("program-failed", None, "disk", 1, {"max_disk": "8M"}),
}

_KERNEL = '#include "kernel_operator.h"\n__global__ __aicore__ void k() {{ {} }}\nint main() {{}}\n'
WRITTEN = {
    "invented": (Expected("build-error"), lambda n: _KERNEL.format(f"AscendC::VectorAdd{n}(1, 2);").encode()),
    "prose": (Expected("build-error"), lambda n: f"Here is kernel {n}:\n```cpp\nint main() {{\n```\n".encode()),
    "junk": (Expected("build-error"), lambda n: random.Random(n).randbytes(3000)),
    "zeros": (Expected("build-error"), lambda n: bytes(n + 64)),
    "lacked": (Expected("unsupported"), lambda n: f'#include "hccl/hccl.h"\nint main() {{ return {n}; }}\n'.encode()),
}


def write_batch(folder, count=None):
    """A manifest of `count` jobs, or of one of each kind. Returns it, and what is expected of each name."""
    kinds = RUN | {name: expected for name, (expected, _) in WRITTEN.items()}
    more = random.Random(0).choices([*kinds], [each.weight for each in kinds.values()], k=(count or 0) - len(kinds))
    for name, text in {"源 码/behaviours.asc": BEHAVIOURS, "common/scale.h": HEADER}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    jobs, expected = [], {}
    for number, kind in enumerate([*kinds, *more]):
        job = {"name": f"{kind}-{number}", "source": "源 码/behaviours.asc", "args": [kind, str(number)]}
        if kind in WRITTEN:
            job["source"] = f"源 码/{job['name']}.asc"
            (folder / job["source"]).write_bytes(WRITTEN[kind][1](number))
        jobs.append(job | kinds[kind].settings)
        expected[job["name"]] = kinds[kind]
    (folder / "jobs.jsonl").write_text("".join(f"{json.dumps(job)}\n" for job in jobs))
    return folder / "jobs.jsonl", expected


def lines_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def assert_verdicts(path, expected):
    """Each job has one line, with the verdict that it was written for."""
    lines = lines_in(path)
    assert sorted(line["name"] for line in lines) == sorted(expected)
    for line in lines:
        wanted = expected[line["name"]]
        rules = [each["rule"] for each in line["findings"] if each["severity"] == "error"]
        assert (line["status"], line["limit"]) == (wanted.status, wanted.limit), line
        assert wanted.rule is None or wanted.rule in rules, line
