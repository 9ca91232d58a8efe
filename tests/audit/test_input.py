"""Repositories as people save them, and as nobody should."""

import os
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from small_runtime import files, write

from ascsim.audit import definitions, report
from ascsim.audit.audit import Request, run_audit
from ascsim.audit.files import AuditError
from ascsim.audit.repository import File

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *("aclrtFree", "aclError aclrtFree(void *devPtr)", "devPtr", "@param ", "Parameters", "Returns", "参数", "说明"),
    *("\n", "\n\n", "## ", "- ", "1. ", "  ", "|", "|-|-|\n", "```", "```c\n", "`", "**", "_", "\\", ":", ";", ","),
    *("(", ")", "[", "]", "{", "}", "<", ">", "/*", "*/", "//", '"', "'", "#if 0\n", "&amp;", "~~", "!", "=", "x"),
    *("<table>", "<tr>", "</tr>", "<td>", "<th>", "</td>", "<li>", "</li>", "<h2>", "</h2>", "<!--", "10. ", "> "),
]
DECLARED = "/** @param devPtr The memory. */\naclError aclrtFree(void *devPtr);"
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
quick = settings(max_examples=300, derandomize=True, deadline=None, database=None)


@quick
@given(texts)
@example(DECLARED)
def test_any_text_is_read_and_nothing_is_invented(text):
    found = [*definitions.in_page(File("a.md", text, True), "aclrtFree", ["devPtr"], ["x"])]
    found += definitions.in_source(File("a.h", text, True), "aclrtFree")
    assert found or text != DECLARED
    for each in found:
        assert "aclrtFree" in text and 1 <= each.line <= text.count("\n") + 1
        assert "devPtr" in text or "devPtr" not in each.described


@quick
@given(texts.filter(str.strip))
def test_text_stays_text(text):
    tokens = RENDERER.parse(f"- {report.text(text)}")
    (inline,) = [each for each in tokens if each.type == "inline"]
    assert len(tokens) == 7
    assert [(each.type, each.content) for each in inline.children] == [("text", " ".join(text.split()))]


@pytest.mark.parametrize("text", ["10. docs", "3) docs", "# docs", "- docs"])
def test_a_name_starts_no_list_or_heading(text):
    assert RENDERER.render(report.text(text)) == f"<p>{text}</p>\n"


def test_calls_that_never_close(audit):
    result = audit(files() | {"example/open.cpp": "aclrtFree(" * 20_000})
    assert result["apis"]["aclrtFree"]["examples"] == ["example/hello/main.cpp"]


def test_markup_in_a_repository_does_not_reach_the_reports(audit):
    texts = files() | {"docs/<img src=x>|`[a](b)`.md": "[x](<\\<script\\>|*y*.md>)"}
    output = audit(texts)["output"]
    for name in ("report.md", "todo.md"):
        page = RENDERER.render((output / name).read_text(encoding="utf-8"))
        assert "&lt;img src=x&gt;|`[a](b)`.md" in page and "&lt;script&gt;|*y*.md" in page
        assert not re.search("<(img|script|a|em)\\b", page)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_encodings_and_line_ends(audit, encoding):
    texts = {path: text.replace("\n", "\r\n") for path, text in files("zh", without=["row aclrtMalloc size"]).items()}
    texts["docs/内存 管理.md"] = texts.pop("docs/api/memory.md") + "\0"
    texts["docs/README.md"] = texts["docs/README.md"].replace("api/memory.md", "内存%20管理.md")
    assert audit(texts, encoding)["faults"] == {"api:aclrtMalloc": ["parameter size"]}


def test_files_that_cannot_be_read(audit, tmp_path):
    root = write(tmp_path / "runtime", files(without=["page aclrtFree"]) | {"example/huge.md": "x" * (5 << 20)})
    outside = write(tmp_path / "outside", files())
    (root / "docs/loop").symlink_to(root / "docs")
    (root / "docs/self.md").symlink_to("self.md")
    (root / "docs/out").symlink_to(outside / "docs")
    (root / "README.md").symlink_to(outside / "docs/api/memory.md")
    (root / "docs/binary.md").write_bytes(b"\0\1")
    os.mkfifo(root / "docs/pipe.md")
    result = audit(root)
    assert list(result["faults"]) == ["api:aclrtFree"]
    skipped = ["docs/binary.md", "docs/out", "docs/pipe.md", "docs/self.md", "example/huge.md"]
    assert [each["path"] for each in result["skipped"]] == skipped


def test_a_folder_with_no_docs(cli, tmp_path):
    (tmp_path / "empty").mkdir()
    done = cli("audit-docs", "empty", "--output", "out")
    assert (done.returncode, (tmp_path / "out").exists()) == (2, False)
    assert "empty has no docs to audit" in done.stderr


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("path", "steps = 3", r"Expected `array`.*steps"),
        ("path", "[[steps]]\ntitle = 'a'\napi = []", "unknown field `api`"),
        ("path", "[[steps]]\ntitle = 'a'\nconcepts = ['b']", "step 1 needs the concept 'b'"),
        ("path", "[[steps]]\ntitle = 'a'\nconcepts = ['b']\n[concepts.b]\ntitle = 'b'\nnamed = ['(']", "bad pattern"),
        ("path", "schema = 2", "format version 2"),
        ("baseline", "{", "is damaged"),
        ("baseline", '{"schema": 2}', "format version 2"),
        ("baseline", '{"schema": 1, "path": "x", "operator": null, "blockpoints": []}', "is of the path x"),
    ],
)
def test_a_bad_file(audit, tmp_path, option, content, message):
    (file := tmp_path / "given").write_text(content)
    with pytest.raises(AuditError, match=message):
        audit(files(), **{option: str(file) if option == "path" else file})


def test_the_output_may_not_be_among_the_docs(tmp_path):
    with pytest.raises(AuditError, match="among the files to audit"):
        run_audit(Request(write(tmp_path, files()), tmp_path / "docs/audit"))
