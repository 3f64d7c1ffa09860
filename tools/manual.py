"""MkDocs hooks. They make the README the front page, fill the reference, and bring in the files that pages link to."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File
from reference import PAGES

ROOT = Path(__file__).parent.parent
_LINK = re.compile(r"(?<=\]\()(?!\w+:|#)[^)#\s]+")
_ROW_WITH_BAR = re.compile(r"^\|.*\\\|.*$", re.MULTILINE)


def _target(link: str, page: str) -> str:
    """Where a link leads, as a path in the repository."""
    folder = "" if page == "index.md" else posixpath.dirname(f"docs/{page}")
    return posixpath.normpath(posixpath.join(folder, link))


def _on_site(path: str) -> str:
    if path == "README.md":
        return "index.md"
    return path.removeprefix("docs/") if path.startswith("docs/") else f"files/{path}.txt"


def on_files(files, config):
    files.append(File.generated(config, "index.md", abs_src_path=str(ROOT / "README.md")))
    files.append(File.generated(config, "manual.css", abs_src_path=str(ROOT / "tools" / "manual.css")))
    pages = files.documentation_pages()
    linked = {_target(link, page.src_uri) for page in pages for link in _LINK.findall(page.content_string)}
    for path in sorted(linked):
        if _on_site(path).startswith("files/") and (ROOT / path).is_file():
            files.append(File.generated(config, _on_site(path), abs_src_path=str(ROOT / path)))
    return files


def on_page_markdown(markdown, page, **_):
    here = page.file.src_uri
    folder = posixpath.dirname(here) or "."
    markdown = _LINK.sub(lambda link: posixpath.relpath(_on_site(_target(link[0], here)), folder), markdown)
    if here in PAGES:  # The first paragraph says where to find the page when it is not built.
        markdown = "\n\n".join([markdown.partition("\n")[0], *filter(None, PAGES[here]())])
    return _ROW_WITH_BAR.sub(_with_bare_bars, markdown)


def _with_bare_bars(row: re.Match[str]) -> str:
    """In a table's code, GitHub needs `\\|` for a bar, and Python-Markdown would show the backslash."""
    return re.sub(r"`[^`]*`", lambda code: code[0].replace(r"\|", "|"), row[0])
