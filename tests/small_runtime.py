"""A small runtime repository that lacks nothing, in either language and in many styles. Parts can be left out."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Api:
    page: str
    prototype: str
    call: str

    name = property(lambda self: re.search(r"(\w+)\(", self.prototype)[1])
    declarations = property(lambda self: list(filter(None, self.prototype[:-1].partition("(")[2].split(", "))))
    parameters = property(lambda self: [re.search(r"\w+$", each)[0] for each in self.declarations])


_TENSOR = (
    "const int64_t *viewDims, uint64_t viewDimsNum, aclDataType dataType, const int64_t *stride, int64_t offset, "
    "aclFormat format, const int64_t *storageDims, uint64_t storageDimsNum, void *tensorData"
)
_FIRST_PHASE = (
    "const aclTensor *self, const aclTensor *other, const aclScalar *alpha, aclTensor *out, uint64_t *workspaceSize, "
    "aclOpExecutor **executor"
)
_ROWS = [
    ("init", "aclError aclInit(const char *configPath)", "nullptr"),
    ("device", "aclError aclrtSetDevice(int32_t deviceId)", "0"),
    ("stream", "aclError aclrtCreateStream(aclrtStream *stream)", "&stream"),
    ("memory", "aclError aclrtMalloc(void **devPtr, size_t size, aclrtMemMallocPolicy policy)", "&p, 32, policy"),
    (
        "memory",
        "aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind kind)",
        "p, 32, host, 32, kind",
    ),
    ("tensor", f"aclTensor *aclCreateTensor({_TENSOR})", "&n, 1, ACL_FLOAT, &one, 0, ACL_FORMAT_ND, &n, 1, p"),
    ("tensor", "aclScalar *aclCreateScalar(void *value, aclDataType dataType)", "host, ACL_FLOAT"),
    ("add", f"aclnnStatus aclnnAddGetWorkspaceSize({_FIRST_PHASE})", "x, x, alpha, x, &bytes, &executor"),
    (
        "add",
        "aclnnStatus aclnnAdd(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, aclrtStream stream)",
        "workspace, bytes, executor, stream",
    ),
    ("stream", "aclError aclrtSynchronizeStream(aclrtStream stream)", "stream"),
    ("tensor", "aclnnStatus aclDestroyTensor(const aclTensor *tensor)", "x"),
    ("tensor", "aclnnStatus aclDestroyScalar(const aclScalar *scalar)", "alpha"),
    ("memory", "aclError aclrtFree(void *devPtr)", "p"),
    ("stream", "aclError aclrtDestroyStream(aclrtStream stream)", "stream"),
    ("device", "aclError aclrtResetDevice(int32_t deviceId)", "0"),
    ("init", "aclError aclFinalize()", ""),
]
APIS = {api.name: api for api in (Api(*row) for row in _ROWS)}

WORDS = {
    "en": {
        "purpose": "Does one step of the work.",
        "meaning": "the value that this call works on",
        "parameters": "Parameters",
        "columns": ["Parameter", "Direction", "Description"],
        "in": "in",
        "returns": "Returns",
        "result": "0 if all went well, and otherwise a code.",
        "notes": "Restrictions",
        "restriction": "must be valid",
        "is": " is ",
        "colon": ": ",
    },
    "zh": {
        "purpose": "完成其中一步。",
        "meaning": "本次调用所处理的值",
        "parameters": "参数说明",
        "columns": ["参数名", "输入/输出", "说明"],
        "in": "输入",
        "returns": "返回值说明",
        "result": "0 表示正常，其他值为错误码。",
        "notes": "约束说明",
        "restriction": "必须有效",
        "is": "表示",
        "colon": "：",
    },
}
GUIDE = {
    "en": {
        "environment": "Run `source set_env.sh` first.",
        "runtime-header": "Include `acl/acl.h`.",
        "runtime-library": "Link `libascendcl.so`.",
        "operator-header": "Include `aclnnop/aclnn_add.h`.",
        "tensor-library": "Link `libnnopbase.so`.",
        "operator-library": "Link `libopapi.so`.",
        "error-codes": "Compare each code with `ACL_SUCCESS`.",
        "workspace": "If the workspace is not empty, allocate it on the device.",
        "release-order": "To clean up:\n\n1. Destroy the tensors.\n2. Free their memory.",
        "kernel-header": "A kernel includes `kernel_operator.h`.",
        "kernel-entry": "Mark it `__global__ __aicore__`.",
        "kernel-pointers": "Its pointers are `__gm__`.",
        "kernel-build": "Include `ascendc.cmake`, and build it with `ascendc_library`.",
        "launch": "Between `<<<` and `>>>` go the number of blocks, a null pointer and the stream.",
    },
    "zh": {
        "environment": "先执行`source set_env.sh`。",
        "runtime-header": "包含头文件acl/acl.h。",
        "runtime-library": "链接libascendcl.so。",
        "operator-header": "包含头文件aclnnop/aclnn\\_add.h。",
        "tensor-library": "链接libnnopbase.so。",
        "operator-library": "链接libopapi.so。",
        "error-codes": "将结果与ACL\\_SUCCESS比较。",
        "workspace": "workspace不为空时，由调用者在Device上申请。",
        "release-order": "先销毁Tensor，再释放其内存。",
        "kernel-header": "Kernel包含`kernel_operator.h`。",
        "kernel-entry": "入口用`__global__ __aicore__`修饰。",
        "kernel-pointers": "指针用`__gm__`修饰。",
        "kernel-build": "引入`ascendc.cmake`，用`ascendc_library`编译。",
        "launch": "`<<<`与`>>>`之间依次是核数、空指针和Stream。",
    },
}


def _fenced(code):
    return f"```c\n{code}\n```"


def _page(api, say, body, title="## {}", label="### {}"):
    """Its restrictions name each parameter, which must not pass for a description."""
    notes = "\n".join(f"- `{name}`{say['colon']}{say['restriction']}" for name in api.parameters)
    parts = [title.format(api.name), say["purpose"], _fenced(f"{api.prototype};")]
    parts += [label.format(say["parameters"]), body, label.format(say["returns"]), say["result"]]
    return "\n\n".join([*parts, label.format(say["notes"]), notes])


def _listed(entry, **layout):
    return lambda api, say, names: _page(api, say, "\n".join(entry.format(name, **say) for name in names), **layout)


def _table(api, say, names, **layout):
    rows = [say["columns"], ["---"] * 3, *([name, say["in"], say["meaning"]] for name in names)]
    return _page(api, say, "\n".join(f"| {' | '.join(row)} |" for row in rows), **layout)


def _blank_cells(api, say, names):
    rows = [say["columns"], ["---"] * 3]
    rows += [[f"`{name}`", say["in"], say["meaning"] if name in names else "TODO"] for name in api.parameters]
    return _page(api, say, "\n".join(f"| {' | '.join(row)} |" for row in rows))


def _html(api, say, names):
    head = "".join(f"<th>{each}</th>" for each in say["columns"])
    rows = "".join(f"<tr><td>{name}</td><td>{say['in']}</td><td><p>{say['meaning']}</p></td></tr>\n" for name in names)
    return _page(api, say, f"<table>\n<tr>{head}</tr>\n{rows}</table>")


def _typed(api, say, names):
    described = (each for each, name in zip(api.declarations, api.parameters, strict=True) if name in names)
    entries = "\n".join(f"* `{each}` - {say['meaning']}" for each in described)
    return f"### `{api.prototype}`\n\n{entries}\n\n{say['returns']}{say['colon']}{say['result']}"


def _unsigned(api, say, names):
    entries = "\n".join(f"- {name}{say['colon']}{say['meaning']}" for name in names)
    return f"## 1.2 {api.name} - {say['purpose']}\n\n{entries}\n\n{say['returns']}{say['colon']}{say['result']}"


def _doxygen(api, say, names, gap=" "):
    tags = "".join(f" * @param[in] {name}{gap}{say['meaning']}\n" for name in names)
    return f"/**\n * @brief {say['purpose']}\n{tags} * @return {say['result']}\n */\n{api.prototype};"


def _commented(api, say, names):
    lines = [
        f"    {each}{',' * (each != api.declarations[-1])}" + (f"  // {say['meaning']}" if name in names else "")
        for each, name in zip(api.declarations, api.parameters, strict=True)
    ]
    code = "\n".join([f"{api.prototype.partition('(')[0]}(", *lines, ");"])
    return f"{_fenced(code)}\n\n{say['returns']}{say['colon']}{say['result']}"


STYLES = {
    "table": _table,
    "blank cells": _blank_cells,
    "html": _html,
    "one heading level": lambda *given: _table(*given, label="## {}"),
    "bold for headings": lambda *given: _table(*given, title="**{}**", label="**{}**"),
    "list": _listed("- `{}`{colon}{meaning}", label="{}:"),
    "bold list": _listed("- **{}** ({in}) {meaning}"),
    "bare list": _listed("1. {} {meaning}"),
    "nested list": _listed("- {}\n  - {in}\n  - {meaning}"),
    "definition list": _listed("{}\n: {meaning}\n"),
    "headings": _listed("#### {}\n\n{meaning}\n"),
    "prose": _listed("`{}`{is}{meaning}. "),
    "signature as heading": _typed,
    "no signature": _unsigned,
    "doxygen": lambda api, *given: f"## {api.name}\n\n{_fenced(_doxygen(api, *given))}",
    "doxygen in one block": lambda *given: _doxygen(*given, gap="\n *     "),
    "doxygen in headers": _doxygen,
    "comments": _commented,
}


def files(language="en", style="table", without=()):
    """Each file's text. `without` has "page API", "row API PARAMETER", "call API" and "concept NAME"."""
    say, pages = WORDS[language], {}
    for api in APIS.values():
        names = [name for name in api.parameters if f"row {api.name} {name}" not in without]
        pages.setdefault(api.page, []).append("" if f"page {api.name}" in without else STYLES[style](api, say, names))
    suffix = ".h" if style == "doxygen in headers" else ".md"
    texts = {f"api/{page}{suffix}": "\n\n".join(parts) for page, parts in pages.items()}
    if style == "doxygen in one block":
        texts = {path: _fenced(text) for path, text in texts.items()}
    guide = (text for name, text in GUIDE[language].items() if f"concept {name}" not in without)
    texts["quick_start.md"] = "\n\n".join([*guide, "[hello](../example/hello/main.cpp)"])
    texts["README.md"] = "\n".join(f"- [{Path(path).stem}]({path})" for path in texts)
    calls = "".join(f"    {name}({api.call});\n" for name, api in APIS.items() if f"call {name}" not in without)
    constants = (
        "ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEMCPY_HOST_TO_DEVICE, ACL_MEMCPY_DEVICE_TO_HOST, ACL_FLOAT, ACL_FORMAT_ND"
    )
    return {
        **{f"docs/{path}": f"{text}\n" for path, text in texts.items()},
        "example/hello/main.cpp": f"int used[] = {{{constants}}};\naclrtStream stream;\nint main() {{\n{calls}}}\n",
        "include/acl.h": "".join(f"ACL_FUNC_VISIBILITY {api.prototype};\n" for api in APIS.values()),
    }


def write(root, texts, encoding="utf-8"):
    for path, text in texts.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
    return root
