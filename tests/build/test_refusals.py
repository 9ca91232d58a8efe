from pathlib import Path

SOURCE = Path(__file__).with_name("refusals.asc")


def test_exactly_the_marked_lines_are_refused(build, compiler):
    findings = build(SOURCE, compiler=compiler).built.findings
    lines = enumerate(SOURCE.read_text().splitlines(), 1)
    marked = {number: line.partition("// <- ")[2] for number, line in lines if "// <- " in line}
    assert sorted(finding.location.line for finding in findings) == sorted(marked)
    for finding in findings:
        assert finding.rule == "not-on-device"
        assert marked[finding.location.line] in finding.message
        assert finding.severity == ("warning" if marked[finding.location.line] in ("recursion", "maths") else "error")


def test_exactly_the_marked_lines_of_register_functions_are_reported(build):
    source = SOURCE.with_name("register_refusals.asc")
    findings = build(source, chip="950").built.findings
    lines = enumerate(source.read_text().splitlines(), 1)
    marked = {number: line.partition("// <- ")[2].split(": ") for number, line in lines if "// <- " in line}
    assert sorted(finding.location.line for finding in findings) == sorted(marked)
    for finding in findings:
        severity, words = marked[finding.location.line]
        assert (finding.rule, finding.severity) == ("not-on-device", severity)
        assert words in finding.message


IN_A_HEADER = """
#include "kernel_operator.h"
__aicore__ inline half Doubled(half value) { return value + value; }
"""


def test_a_function_of_a_header_counts_only_if_a_kernel_reaches_it(build, tmp_path):
    (tmp_path / "helpers.h").write_text(IN_A_HEADER)
    kernel = (
        '#include "helpers.h"\n__global__ __vector__ void run(__gm__ half* x) { x[0] = %s(x[1]); }\nint main() {}\n'
    )
    assert build(kernel % "", include_dirs=[tmp_path]).built.findings == []
    (finding,) = build(kernel % "Doubled", include_dirs=[tmp_path]).built.findings
    assert (Path(finding.location.file).name, finding.location.line) == ("helpers.h", 3)


ONLY_FOR_GCC = """
#include "kernel_operator.h"
__global__ __vector__ void run(__gm__ int32_t* x) {
    x[0] = __builtin_has_attribute(x, cold);  // <- unread
}
int main() {}
"""


def test_a_file_that_cannot_be_read_by_types_says_so(build):
    program = build(ONLY_FOR_GCC, compiler="gcc")
    (finding,) = program.built.findings
    assert (finding.severity, finding.rule, finding.location.line) == (
        "warning",
        "unchecked",
        program.line_of("unread"),
    )
