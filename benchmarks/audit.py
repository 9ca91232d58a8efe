"""Times the audit's reading against a tenth of the documents, and against a bare Markdown parse of the same files.

The reading is all but the build of the verification package. The three take turns, and each figure is a ratio of
medians. Exits with 1 if one is over its limit.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from markdown_it import MarkdownIt

from ascsim.audit.audit import Request, run_audit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import small_runtime

GROWTH_LIMIT, PARSE_LIMIT = 13, 3
MARKDOWN_STYLES = [style for style in small_runtime.STYLES if style != "doxygen in headers"]


def repository(root: Path, pages: int) -> Path:
    """A complete repository with more pages and examples. Those define other APIs, and mention and call the path's."""
    files = small_runtime.files()
    for number in range(pages - sum(path.endswith(".md") for path in files)):
        theirs = small_runtime.files(("en", "zh")[number % 2], MARKDOWN_STYLES[number // 2 % len(MARKDOWN_STYLES)])
        text = theirs["docs/api/memory.md"].replace("aclrtM", f"aclrtPool{number}M").replace("Free", f"Free{number}")
        text += "\nSee [aclrtMalloc](../api/memory.md#aclrtmalloc).\n\n```cpp\nCHECK(aclrtSetDevice(0));\n```\n"
        files[f"docs/more/{number}.md"] = text
        files["docs/README.md"] += f"- [{number}](more/{number}.md)\n"
        if number % 4 == 0:
            files[f"example/{number}/main.cpp"] = theirs["example/hello/main.cpp"]
    return small_runtime.write(root, files)


def read(root: Path, output: Path) -> float:
    start = time.perf_counter()
    run_audit(Request(root, output, runs=False))
    return time.perf_counter() - start


def parse(root: Path) -> float:
    parser = MarkdownIt("commonmark").enable("table")
    start = time.perf_counter()
    for folder in ("docs", "example"):
        for page in (root / folder).rglob("*.md"):
            parser.parse(page.read_text(encoding="utf-8", errors="replace"))
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--repository", type=Path, help="compare this one with the bare parse too")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, output = Path(name), Path(name, "out")
        few, many = repository(folder / "few", 100), repository(folder / "many", 1000)
        read(few, output)
        rounds = [(read(few, output), read(many, output), parse(many)) for _ in range(given.rounds)]
        small, large, bare = map(statistics.median, zip(*rounds, strict=True))
        figures = [("1,000 pages, against 100", large, small, GROWTH_LIMIT)]
        figures += [("1,000 pages, against a bare parse", large, bare, PARSE_LIMIT)]
        if given.repository:
            rounds = [(read(given.repository, output), parse(given.repository)) for _ in range(given.rounds)]
            ours, bare = map(statistics.median, zip(*rounds, strict=True))
            figures += [(f"{given.repository}, against a bare parse", ours, bare, PARSE_LIMIT)]
    for title, ours, peer, limit in figures:
        print(f"{title}: {ours:.2f} s and {peer:.2f} s: {ours / peer:.1f} times (limit {limit})")
    return 0 if all(ours / peer <= limit for _, ours, peer, limit in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
