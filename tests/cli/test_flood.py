"""Thousands of findings stay readable, and none is lost."""

LINES = 2000


def test_the_text_is_capped_and_the_json_is_whole(cli, tmp_path):
    overruns = "".join(f"    Duplicate(data, 1.0f, {16 + line % 8});\n" for line in range(LINES))
    (tmp_path / "flood.asc").write_text(f"""#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void flood() {{
    LocalTensor<float> data(TPosition::VECCALC, 0, 8);
{overruns}    SetFlag<HardEvent::V_S>(0);
}}
int main() {{
    aclInit(nullptr);
    aclrtSetDevice(0);
    flood<<<1, nullptr, nullptr>>>();
}}
""")
    done = cli("run", "flood.asc", result=True)
    assert [each["location"]["line"] for each in done.result["findings"]] == list(range(6, 6 + LINES + 1))
    assert (done.stderr.count("error[out-of-bounds]"), done.stderr.count("error[flag-misuse]")) == (49, 1)
    assert f"Not shown: {LINES - 49} out-of-bounds." in done.stderr and f"{LINES + 1} errors" in done.stderr
