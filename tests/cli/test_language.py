"""Chinese: every text has a translation, and the commands use it."""

import importlib
import re
from pathlib import Path

import pytest
from babel.messages.catalog import Catalog

from ascsim.diagnose.explain import error_text, index_text, rule_text
from ascsim.language import chosen, retold
from ascsim.language.setting import display_width, wrap
from ascsim.spec.errors import all_errors
from ascsim.spec.rules import rule_pages

ROOT = Path(__file__).parents[2]
RACE = ["-DFAULT", ROOT / "tests/cases/missing_enque_deque.asc"]


def english_in(text):
    """Words that no sentence of English does without. Code is in backquotes, or indented."""
    prose = re.sub(r"`[^`]*`|(?m:^    .*)", "", text)
    return re.findall(r"(?<!-)\b(?:the|is|are|of|and|here|by|that|reads|writes|written|has)\b", prose)


@pytest.fixture
def chinese(monkeypatch):
    monkeypatch.setenv("ASCSIM_LANG", "zh")


@pytest.fixture
def translations(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return importlib.import_module("translations")


def test_every_text_has_a_translation(translations):
    assert translations.main(writes=False) == [], "see docs/translating.md"


def test_a_missing_or_wrong_translation_is_named(translations):
    source = "from ascsim.language import say\nprint(f\"{say('new')}\", say('{n} old'), say('right'))"
    texts = list(translations.marked_in(source, "a.py", say=1))
    old = Catalog("zh_Hans")
    old.add("{n} old", "{m} 旧")
    old.add("right", "对")
    assert sorted(translations.updated(texts, old)[1]) == [
        "'new' of a.py has no translation",
        "'{n} old' of a.py has other placeholders than its translation",
    ]
    with pytest.raises(ValueError, match="plain string"):
        list(translations.marked_in("from ascsim.language import say\nsay(f'{n} new')", "a.py", say=1))


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ("", "en"),
        ("LANG=zh_CN.UTF-8", "zh"),
        ("LANG=de_DE.UTF-8", "en"),
        ("LANG=zh_CN.UTF-8 LC_ALL=C", "en"),
        ("LANG=en_US.UTF-8 LC_MESSAGES=zh_CN.GBK", "zh"),
        ("LANG=en_US.UTF-8 LANGUAGE=fr:zh_CN:en", "zh"),
        ("LANG=C.UTF-8 LANGUAGE=zh_CN", "en"),
        ("LANG=zh_CN.UTF-8 ASCSIM_LANG=en", "en"),
        ("LC_ALL=C ASCSIM_LANG=zh", "zh"),
    ],
)
def test_the_locale_decides_unless_the_variable_does(monkeypatch, variables, language):
    for name in ("ASCSIM_LANG", "LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    for setting in variables.split():
        monkeypatch.setenv(*setting.split("="))
    assert chosen() == language


def test_a_finding_explains_its_terms_and_keeps_its_json(cli):
    english, chinese = (cli("run", "--lang", language, *RACE, result=True) for language in ("en", "zh"))
    for done, meanings in (
        (english, ["Unified Buffer", "copies data in", "vector core"]),
        (chinese, ["统一缓冲区", "搬入流水", "Vector 核"]),
    ):
        assert done.returncode == 1 and done.stderr.startswith("error[pipe-race]: ")
        for term, meaning in zip(("UB", "MTE2", "aiv0"), meanings, strict=True):
            assert re.search(rf"(?m)^  {term} .*{meaning}", done.stderr), done.stderr
    (first,), (second,) = english.result["findings"], chinese.result["findings"]
    assert list(first) == list(second)
    assert {key for key in first if first[key] != second[key]} == {"message", "help", "label", "related"}
    assert "二者之间没有同步" in second["message"]


def test_a_baseline_holds_in_the_other_language(cli):
    cli("run", "--lang", "zh", *RACE, "--baseline", "known.json", "--update-baseline")
    done = cli("run", *RACE, "--baseline", "known.json")
    assert "1 known from the baseline" in done.stderr


def test_a_terminal_without_chinese_gets_no_traceback(cli):
    done = cli("--lang", "zh", "explain", "UB", env={"PYTHONIOENCODING": "latin-1"})
    assert done.returncode == 0 and "Unified Buffer" in done.stdout


def test_an_unknown_language_is_refused(cli):
    done = cli("explain", "--lang", "fr")
    assert done.returncode == 2 and "'en', 'zh'" in done.stderr


# These four have the findings in which most words come from the library.
@pytest.mark.parametrize("name", ["core-race", "deadlock", "stream-race", "thread-race"])
def test_no_english_is_left_in_a_finding(build, chinese, name):
    rule = rule_pages()[name]
    (finding, *_) = build(rule.program(fixed=False), chip=rule.chip).run().findings
    texts = [finding.label, finding.help, *(each.label for each in finding.related)]
    assert english_in("\n".join([finding.message, *texts])) == [], finding


def test_no_english_is_left_in_the_pages(chinese):
    pages = [index_text(), *map(rule_text, rule_pages().values()), *map(error_text, all_errors())]
    assert [page for page in pages if english_in(page)] == []


@pytest.mark.parametrize(("topic", "said"), [("aiv17", "Vector 核"), ("流水", "MTE2"), ("507035", "常见原因")])
def test_explain(cli, topic, said):
    assert said in cli("explain", topic, env={"ASCSIM_LANG": "", "LC_ALL": "zh_CN.UTF-8", "LANGUAGE": ""}).stdout


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("written here by kernel add on stream 2", "在此被 Stream 2 上的核函数 add 写入"),
        ("the stream is destroyed, or was never created", "Stream 已销毁或从未创建"),
        # The user's own names stay, even those that are words of ours.
        ("`input` is null", "`input` 为空"),
        ("kernel output", "核函数 output"),
        ("the configuration file my input.json cannot be read", "无法读取配置文件 my input.json"),
        ("A sentence from another version.", "A sentence from another version."),
    ],
)
def test_the_librarys_english_is_retold(chinese, text, translation):
    assert retold(text) == translation


def test_chinese_wraps_by_columns_and_no_line_starts_with_a_stop():
    text = "先调用 aclrtSynchronizeStream，再读取结果。" * 4
    for width in range(26, 60):
        lines = wrap(text, width)
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
        assert all(display_width(line) <= width and line[0] not in "，。" for line in lines)


def test_a_stored_profile_is_reported_in_chinese(cli):
    done = cli("report", "--lang", "zh", "--input", ROOT / "tests/profile/stored/1")
    assert done.returncode == 0 and "预测总耗时" in done.stdout
