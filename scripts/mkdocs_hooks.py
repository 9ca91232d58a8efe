"""Makes the manual's site from pages that are written to be read in the repository.

The READMEs and the changelog lie outside docs/, and so do the sources that pages link to.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[1]
# Each page's place in the site, and its file in the repository.
OUTSIDE = {"index.md": "README.md", "zh/index.md": "README.zh.md", "changelog.md": "CHANGELOG.md"}
# Code is matched first, so that nothing in it is taken for a link.
CODE_OR_LINK = re.compile(
    r"^```.*?^```|`[^`\n]*`|\[(?P<text>[^\[\]]*)\]\((?!https?:|#)(?P<path>[^)#\s]+)(?P<anchor>[^)\s]*)\)",
    re.DOTALL | re.MULTILINE,
)


def origin_of(place: str) -> str:
    return OUTSIDE.get(place, f"docs/{place}")


def target_of(link: re.Match[str], place: str) -> str:
    """The path in the repository that a link on this page leads to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin_of(place)), link["path"]))


def place_of(path: str) -> str:
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return next((place for place, origin in OUTSIDE.items() if origin == path), f"source/{path}.txt")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for place, origin in OUTSIDE.items():
        files.append(File.generated(config, place, abs_src_path=str(ROOT / origin)))
    linked = {
        target_of(link, page.src_uri)
        for page in files.documentation_pages()
        for link in CODE_OR_LINK.finditer(page.content_string)
        if link["path"]
    }
    for path in sorted(linked):
        if (ROOT / path).is_file() and files.get_file_from_path(place_of(path)) is None:
            files.append(File.generated(config, place_of(path), abs_src_path=str(ROOT / path)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    here = page.file.src_uri

    def moved(link: re.Match[str]) -> str:
        if not link["path"]:
            return link[0]
        path = target_of(link, here)
        if (ROOT / path).is_dir():
            return link["text"]
        return f"[{link['text']}]({posixpath.relpath(place_of(path), posixpath.dirname(here) or '.')}{link['anchor']})"

    return CODE_OR_LINK.sub(moved, markdown)


def on_post_page(output: str, page: Page, **_: object) -> str:
    """A browser chooses the forms of Chinese characters by the page's language."""
    is_chinese = page.file.src_uri.startswith("zh/")
    return output.replace('<html lang="en"', '<html lang="zh-CN"', 1) if is_chinese else output
