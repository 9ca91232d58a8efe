"""What is evidence of an API, and what only looks like it."""

import pytest
from small_runtime import files

NO_FREE = files(without=["page aclrtFree", "call aclrtFree"])
FREE = "```c\naclError aclrtFree(void *devPtr);\n```"
TABLE = "| Parameter | Description |\n|---|---|\n| devPtr | The memory. |"


def with_page(text):
    return NO_FREE | {"docs/api/extra/README.md": text}


@pytest.mark.parametrize(
    "text",
    [
        "Release it with `aclrtFree`, or with aclrtFree(...).",
        "用完后调用aclrtFree接口释放。",
        "| API | Purpose |\n|---|---|\n| aclrtFree | Frees memory. |",
        "## Why does aclrtFree fail?\n\nThe pointer is wrong.",
        f"## aclrtFreeHost\n\n```c\naclError aclrtFreeHost(void *devPtr);\n```\n\n{TABLE}\n\nSee aclrtFree.",
        f"<!--\n## aclrtFree\n\n{FREE}\n-->",
        "```cpp\n// aclrtFree(p);\n```",
        "```sh\naclrtFree(p)\n```",
    ],
)
def test_a_page_that_is_no_evidence(audit, text):
    assert audit(with_page(text))["apis"]["aclrtFree"]["can_write"] == "no"


@pytest.mark.parametrize(
    ("code", "is_call"),
    [
        ("// aclrtFree(p);", False),
        ("/* first\n aclrtFree(p); */", False),
        ("// continued \\\n aclrtFree(p);", False),
        ('puts("aclrtFree(p) failed");', False),
        ('puts(R"(\naclrtFree(p))");', False),
        ("#if 0\naclrtFree(p);\n#endif", False),
        ("aclrtFreeHost(p); my_aclrtFree(p); pool.aclrtFree(p);", False),
        ("aclError aclrtFree(void* p);", False),
        ("#define aclrtFree(p) 0", False),
        ("#if 0\n#else\naclrtFree(p);\n#endif", True),
        ('CHECK("http://x", aclrtFree(\n p));', True),
        ("if (c == '\"') return aclrtFree(p);", True),
        ("(void)::aclrtFree(p);", True),
    ],
)
def test_calls(audit, code, is_call):
    row = audit(NO_FREE | {"example/other.cpp": code})["apis"]["aclrtFree"]
    assert (row["examples"], row["can_write"]) == ((["example/other.cpp"], "guess") if is_call else ([], "no"))


@pytest.mark.parametrize(
    "text",
    [
        f"## Releasing memory\n\n{FREE}\n\n{TABLE}",
        f"## Releasing memory\n\n{FREE}\n\n### devPtr\n\nThe memory.",
        "`aclError aclrtFree(void *devPtr)`\n\n- `devPtr`: the memory.",
        "## aclrtFree(devPtr)\n\n- [in] devPtr: the memory.",
        "aclrtFree\n---------\n\n**Parameters:** `devPtr` \N{EN DASH} the memory.",
        "## aclrtFree接口\n\n参数：devPtr：待释放的内存。",
        "## aclrtFree\n\nFrees memory. The `devPtr` parameter is the address to free.",
        "## aclrtFree\n\n- **参数说明：**\n\n  - devPtr(void\\*，入参)：待释放的内存。",
        "## aclrtFree\n\n### Parameter `devPtr` (in)\n\n- Type: `void*`\n- Description: the memory.",
        "## aclrtFree\n\n| # | Name | Type | Meaning |\n|-|-|-|-|\n| 1 | `void *devPtr` | in | The memory. |",
        "## aclrtFree\n\n| Item | Text |\n|-|-|\n| Parameters | devPtr: the memory. |",
        "<h2>aclrtFree</h2>\n<dl><dt>devPtr</dt><dd>The memory.</dd></dl>",
        "## aclrtFree\n\n- devPtr：aclrtMalloc申请的内存。",
        "## aclrtFree\n\n@param devPtr [IN] the memory",
        "```cpp\n/// \\param devPtr the memory\naclError aclrtFree(void *devPtr);\n```",
        "```c\n// devPtr: the memory\naclError\naclrtFree(void *devPtr);\n```",
        "```c\naclError aclrtFree(void *devPtr /**< the memory */);\n```",
        "| API | Parameter | Description |\n|-|-|-|\n| aclrtFree | devPtr | The memory. |",
    ],
)
def test_a_description(audit, text):
    assert audit(with_page(text))["apis"]["aclrtFree"]["can_write"] == "yes"


@pytest.mark.parametrize(
    "rest",
    [
        "Pass `devPtr` only once.",
        "- `devPtr`: `void*`",
        "- devPtr (input)\n- other: the memory.",
        "### devPtr\n\n### Returns\n\nA code.",
        "| Parameter | Description |\n|-|-|\n\n`devPtr` is the thing to check.",
        "| Parameter | Type | Description |\n|-|-|-|\n| devPtr | pointer | |",
        "| Parameter | Description |\n|-|-|\n| devPtrs | Unlike devPtr, many. |",
        f"## aclrtFreeHost\n\n{TABLE}",
        f"### aclrtFreeHost\n\n{TABLE}",
        f"```c\naclError aclrtFreeHost(void *p);\n```\n\nFrees on the host.\n\n## Other\n\n{TABLE}",
    ],
)
def test_what_is_no_description(audit, rest):
    row = audit(with_page(f"## aclrtFree\n\n{FREE}\n\n{rest}"))["apis"]["aclrtFree"]
    assert (row["missing_parameters"], row["can_write"]) == (["devPtr"], "guess")


def test_two_phases_under_one_heading(audit):
    texts = files(without=["page aclnnAdd", "page aclnnAddGetWorkspaceSize"])
    prototypes = "".join(line for line in texts["include/acl.h"].splitlines(keepends=True) if "aclnnAdd" in line)
    first, second = (
        "".join(f"- {name}: a value\n" for name in names.split())
        for names in ("self other alpha out workspaceSize executor", "workspace executor stream")
    )
    texts["docs/api/add.md"] = (
        f"# aclnnAdd\n\n```c\n{prototypes}```\n\nParameters of aclnnAddGetWorkspaceSize:\n\n{first}\n"
        f"Parameters of aclnnAdd:\n\n{second}"
    )
    rows = audit(texts)["apis"]
    assert rows["aclnnAddGetWorkspaceSize"]["missing_parameters"] == []
    assert rows["aclnnAdd"]["missing_parameters"] == ["workspaceSize"]


def test_return_codes(audit):
    texts = with_page(f"## aclrtFree\n\n{FREE}\n\n{TABLE}\n\n### Returns\n") | {"example/free.cpp": "x = aclrtFree(p);"}
    result = audit(texts)
    assert result["faults"] == {"api:aclrtFree": ["return codes"]}
    assert (result["blockpoints"][0]["impact"], result["completion"]["done"]) == ("minor", 12)
    texts["docs/quick_start.md"] += "\nEvery call returns 0 on success.\n"
    assert audit(texts)["faults"] == {}


@pytest.mark.parametrize(
    ("old", "new", "disagrees"),
    [
        ("size_t count, aclrtMemcpyKind kind", "size_t count", True),
        ("size_t count", "int count", True),
        ("size_t destMax, const void *src, size_t count", "size_t count, const void *src, size_t destMax", True),
        ("aclError aclrtMemcpy", "void aclrtMemcpy", True),
        ("const void *src, size_t count", "void const* src,\n  const size_t count", False),
    ],
)
def test_signatures_against_the_header(audit, old, new, disagrees):
    texts = files()
    texts["docs/api/memory.md"] = texts["docs/api/memory.md"].replace(old, new)
    result = audit(texts)
    assert result["faults"] == ({"api:aclrtMemcpy": ["signature"]} if disagrees else {})
    assert result["apis"]["aclrtMemcpy"]["can_write"] == ("guess" if disagrees else "yes")


def test_a_header_is_not_the_newcomers_to_read(audit):
    header = "/** @param devPtr the memory */\naclError aclrtFree(void *devPtr);"
    assert audit(NO_FREE | {"include/free.h": header})["apis"]["aclrtFree"]["can_write"] == "no"


def test_a_passing_word_does_not_explain_the_workspace(audit):
    texts = files("zh", without=["concept workspace"])
    texts["docs/quick_start.md"] += "\n- 大页按2M申请。它适合输入、输出和workspace。\n- 小页按4K申请。\n"
    assert list(audit(texts)["faults"]) == ["concept:workspace"]


@pytest.mark.parametrize(
    ("link", "is_dead"),
    [
        ("[a](nothing.md)", True),
        ("[a](api/memory.md#nothing)", True),
        ("![a](figure.png)", True),
        ('<a href="nothing.md">a</a>', True),
        ("[a][b]\n\n[b]: nothing.md", True),
        ("[a](../../outside.md)", True),
        ("[a](api/memory.md#aclrtmalloc)", False),
        ("[a](api/memory.md#parameters-1)", False),
        ("[a](/docs/api/memory.md) [b](api/) [c](api/memory.html) [d](api/m%65mory.md)", False),
        ("[a](https://example.invalid/a) [b](mailto:a@example.invalid) `[c](nothing.md)`", False),
    ],
)
def test_links(audit, link, is_dead):
    texts = files() | {"../outside.md": "Here."}
    texts["docs/quick_start.md"] += f"\n{link}\n"
    assert [(each["key"], each["type"]) for each in audit(texts)["blockpoints"]] == is_dead * [
        ("dead-links:", "experience")
    ]


def test_pages_that_nothing_links_to(audit):
    texts = files() | {"docs/more/lost.md": "[Itself](lost.md)"}
    assert audit(texts)["faults"] == {"orphans:": ["docs/more/lost.md"]}
    assert audit(texts | {"mkdocs.yml": "nav:\n  - Lost: more/lost.md"})["faults"] == {}
    assert audit(texts | {"README.md": "[More](docs/more)"})["faults"] == {}

    texts = files()
    texts["docs/README.md"] = texts["docs/README.md"].replace("(api/memory.md)", "")
    (lost,) = audit(texts)["blockpoints"]
    assert (lost["items"], lost["step"], lost["remedy"]["where"]) == (["docs/api/memory.md"], 4, "docs/README.md")
    # With no index at all, the list of files is the index.
    del texts["docs/README.md"]
    assert audit(texts)["faults"] == {}
