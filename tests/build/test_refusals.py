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
        assert finding.severity == (
            "warning" if marked[finding.location.line] in ("unsigned", "recursion", "maths") else "error"
        )
