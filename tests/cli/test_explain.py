import re
from pathlib import Path

import pytest

from ascsim.diagnose.explain import error_text
from ascsim.spec.errors import all_errors, find_error
from ascsim.spec.rules import all_rules, rule_pages

each_rule = pytest.mark.parametrize("rule", rule_pages().values(), ids=rule_pages())


def test_every_finding_that_the_source_names_has_words():
    root = Path(__file__).parents[2]
    texts = (
        path.read_text() for pattern in ("native/**/*.cpp", "src/ascsim/lint/**/*.py") for path in root.glob(pattern)
    )
    named = {name for text in texts for name in re.findall(r'"([a-z-]+)/([a-z0-9-]+)"', text)}
    rules = rule_pages()
    assert len(named) > 150
    assert [name for name in named if name[0] not in rules or name[1] not in rules[name[0]].findings] == []


@each_rule
def test_the_faulty_example_breaks_its_rule(build, rule):
    program = build(rule.program(fixed=False), chip=rule.chip)
    ran = program.run(timeout=rule.timeout)
    assert (ran.findings[0].rule, ran.findings[0].severity) == (rule.name, rule.severity), ran
    line = program.source.read_text().splitlines()[ran.findings[0].location.line - 1]
    assert line.strip() in rule.excerpt(fixed=False)


@each_rule
def test_the_fixed_example_is_clean(build, rule):
    ran = build(rule.program(fixed=True), chip=rule.chip).run()
    assert (ran.status, ran.findings) == ("ok", []), ran


# From the vendor's list of ACL's codes.
DOCUMENTED = {
    100002: "ACL_ERROR_REPEAT_INITIALIZE",
    107000: "ACL_ERROR_RT_PARAM_INVALID",
    107002: "ACL_ERROR_RT_CONTEXT_NULL",
    207001: "ACL_ERROR_RT_MEMORY_ALLOCATION",
    507014: "ACL_ERROR_RT_AICORE_TIMEOUT",
    507015: "ACL_ERROR_RT_AICORE_EXCEPTION",
    507034: "ACL_ERROR_RT_VECTOR_CORE_TIMEOUT",
    507046: "ACL_ERROR_RT_STREAM_SYNC_TIMEOUT",
}


def test_a_code_has_its_documented_name_and_leads_only_to_real_rules():
    assert {code: error_text(find_error(code)).split()[1] for code in DOCUMENTED} == DOCUMENTED
    pages = "".join(map(error_text, all_errors()))
    named = {*re.findall(r"[\[(]([a-z]+(?:-[a-z]+)+)[\])]", pages)}
    assert "uninitialized-buffer" in named and named <= {*all_rules()}


@pytest.mark.parametrize("topic", ["507035", "0x7bc9b", "acl_error_rt_vector_core_exception"])
def test_a_code_leads_to_its_causes(cli, topic):
    done = cli("explain", topic)
    assert (done.returncode, done.stderr) == (0, "")
    assert "InitBuffer" in done.stdout
    assert "ascsim explain uninitialized-buffer" in done.stdout


@pytest.mark.parametrize("topic", ["pipe-race", "error[pipe-race]", "PIPE_RACE"])
def test_a_rule_shows_both_examples(cli, topic):
    faulty, fixed = cli("explain", topic).stdout.partition("Faulty:")[2].split("Fixed:")
    assert "SetFlag" not in faulty
    assert "SetFlag<HardEvent::MTE2_V>" in fixed


def test_a_printed_example_runs(cli, tmp_path):
    (tmp_path / "example.asc").write_text(cli("explain", "uninitialized-buffer", "--example", "faulty").stdout)
    done = cli("run", "example.asc", result=True)
    assert [(each["rule"], each["acl_error"]) for each in done.result["findings"]] == [("uninitialized-buffer", 507035)]


def test_with_no_argument_it_lists_the_rules(cli):
    listed = {line.split(" ")[0] for line in cli("explain").stdout.splitlines()}
    assert {*all_rules()} <= listed


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["pipe-rase"], "pipe-race"),
        (["race"], "core-race"),
        ([""], "lists the rules"),
        (["507035", "--example", "fixed"], "needs the name"),
    ],
)
def test_a_wrong_topic_gets_a_hint(cli, arguments, hint):
    done = cli("explain", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert hint in done.stderr
