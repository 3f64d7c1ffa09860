"""Tables for people: aligned text and Markdown."""

from __future__ import annotations

import re
from collections.abc import Mapping

from elokit.model.table import Columns
from elokit.report.cells import cell_text

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$]")


def printable(text: str) -> str:
    """Users' text must not drive the terminal: control characters are spelled out."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def text_table(columns: Columns, formats: Mapping[str, str]) -> str:
    """Nothing is cut short or wrapped. A column with nothing in it is left out."""
    cells = _cells(columns, formats)
    cells = {name: texts for name, texts in cells.items() if any(texts[1:])} or cells
    padded = [_padded(texts, right=_is_numeric(columns[name])) for name, texts in cells.items()]
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def markdown_table(columns: Columns, formats: Mapping[str, str]) -> str:
    escaped = [
        [_MARKDOWN.sub(r"\\\g<0>", head) if not head.isidentifier() else head]
        + ["---:" if _is_numeric(columns[name]) else "---"]
        + [_MARKDOWN.sub(r"\\\g<0>", text) for text in texts]
        for name, (head, *texts) in _cells(columns, formats).items()
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*escaped, strict=True))


def _cells(columns: Columns, formats: Mapping[str, str]) -> dict[str, list[str]]:
    return {
        name: [printable(text).replace("\n", " ") for text in (name, *(cell_text(name, v, formats) for v in values))]
        for name, values in columns.items()
    }


def _is_numeric(values: list[object]) -> bool:
    return any(isinstance(value, int | float) and not isinstance(value, bool) for value in values)


def _padded(texts: list[str], *, right: bool) -> list[str]:
    widths = [_width(text) for text in texts]
    most = max(widths)
    gaps = [" " * (most - width) for width in widths]
    return [gap + text if right else text + gap for text, gap in zip(texts, gaps, strict=True)]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
