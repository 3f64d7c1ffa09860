"""Numbers as people write them. Blank is NaN, never zero."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from elokit.formats.tables.table import TextTable, by_row, quoted
from elokit.formats.vocabulary import is_word
from elokit.model import limits
from elokit.model.arrays import Floats, Ints, Labels

if TYPE_CHECKING:
    import polars as pl

_FAULT = math.inf  # Stands in for a cell that is no number, until it is reported.
_PLAIN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?", re.ASCII)
_UNITS = re.compile(r"\b(?:eur|usd|gbp|chf|cad|aud|kr|zł|pts?|pkt|points?|punkte)\b\.?|(?<=\d)(?:pts?|pkt)$|%$")
_GROUPED = {
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+)(?:\.\d*)?"),
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?"),
}
_SPACED = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_COMMA_OR_DOTS = re.compile(r",|\.\d+\.")
_GROUP_OR_COMMA = re.compile(r",|\.\d{3}(?!\d)")
_FRACTION = re.compile(r"([-+]?)(?:(\d+) ?(?=[½¼¾])|(\d+) )?(½|¼|¾|1/2)")
_DURATION = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")
_THOUSANDTHS = re.compile(r"^(\d+:\d\d):(?=\d{3}$)")  # 1:41:250, as games show lap times.
_PLACE = re.compile(r"(?:t-?|=|#|p)? ?(\d{1,6})(?:st|nd|rd|th|er|re|ère|e|ème|º|°|ª|o|\.)? ?[=t]?")


def is_blank(text: str) -> bool:
    """Whether a cell that should hold a number, a date or a result says that there is none."""
    return not text.strip(" \t\xa0-–—?.") or is_word("blank", text)


def plain_number(text: str) -> float | None:
    return float(text) if len(text) < 60 and _PLAIN.fullmatch(text) else None


def number(text: str, decimal: str = "") -> float | None:
    """The value of one cell. Without the column's `decimal` mark, the cell's last mark is taken for it."""
    if decimal != "," and (value := plain_number(text)) is not None:
        return value
    text = _bare(text)
    if parts := _FRACTION.fullmatch(text):
        size = int(parts[2] or parts[3] or 0) + {"¼": 0.25, "¾": 0.75}.get(parts[4], 0.5)
        return -size if parts[1] == "-" else size
    if parts := _DURATION.fullmatch(_THOUSANDTHS.sub(r"\1.", text)):
        return int(parts[1] or 0) * 3600 + int(parts[2]) * 60 + float(parts[3].replace(",", "."))
    grouping = "," if (decimal or _decimal_mark(text) or ".") == "." else "."
    if _GROUPED[grouping].fullmatch(text):
        text = text.replace(grouping, "")
    return plain_number(text.replace(",", "."))


def place(text: str) -> float | None:
    """A finishing place: 3, 3rd, 3., T3 or =3."""
    parts = _PLACE.fullmatch(text.strip().lower().removeprefix("'"))
    return float(parts[1]) if parts else number(text)


def _bare(text: str) -> str:
    """Without currency signs, units, spaces between thousands and an accountant's brackets."""
    if len(text) > 60:
        return "?"
    kept = "".join(char for char in text.lower() if unicodedata.category(char) not in ("Sc", "Cf"))
    kept = _UNITS.sub("", " ".join(kept.split())).strip().removeprefix("'")
    kept = _SPACED.sub("", re.sub(r"^[-−–] ?", "-", kept))
    kept = re.sub(r"^([\d.,]+)-$", r"-\1", kept)
    if not kept.isascii():
        kept = "".join(str(unicodedata.decimal(char, char)) for char in kept)
    return f"-{kept[1:-1].strip()}" if kept.startswith("(") and kept.endswith(")") else kept


def _decimal_mark(text: str) -> str | None:
    """The decimal mark that this number proves. 1,234 proves neither."""
    last = max(text.rfind("."), text.rfind(","))
    if last < 0 or _EITHER.fullmatch(text) or not text[last + 1 :].isdigit():
        return None
    return text[last] if text.count(text[last]) == 1 else ",."[text[last] == ","]


def number_cells(table: TextTable, column: int) -> tuple[Floats, Ints]:
    """The column's values, and the rows that hold something else (which are NaN too)."""
    cells = table.columns[column]
    if not isinstance(cells, Labels) and (cells.dtype.is_numeric() or cells.dtype.to_python() is str):
        cast = cells.cast(float, strict=False)
        blanks = cells.null_count() + (0 if cells.dtype.is_numeric() else int((cells == "").sum()))
        is_plain = (
            cast.null_count() == blanks and table.separator != ";" and (cast.abs() <= limits.LARGEST_NUMBER).all()
        )
        if is_plain and _column_mark(table, column, _witnesses(table, cells)) != ",":
            return cast.to_numpy(), np.empty(0, np.intp)
    cells = table.texts(column)
    return spread(_values(table, column, [text.strip() for text in cells.values]), cells)


def _witnesses(table: TextTable, cells: pl.Series) -> list[str]:
    """Of many plain numbers, the few that settle what 98.164 means: its like, a sure decimal, and a large whole."""
    if not table.separator or not cells.str.contains(".", literal=True).any():
        return []
    doubtful = cells.str.contains(f"^{_EITHER.pattern}$")
    others = cells.filter(~doubtful)
    found = (cells.filter(doubtful), *(others.filter(others.str.contains(p)) for p in (r"\.\d+$", r"^-?0*[1-9]\d\d+$")))
    return [part[0] for part in found if len(part)]


def spread(values: Sequence[float | None], cells: Labels) -> tuple[Floats, Ints]:
    """Each row's value from each distinct text's, and the rows whose value is None or out of range."""
    distinct = np.array([_FAULT if value is None else value for value in values], np.float64)
    faulty = np.abs(distinct) > limits.LARGEST_NUMBER
    distinct[faulty] = np.nan
    return by_row(distinct, cells.codes), np.flatnonzero(faulty[cells.codes] if faulty.any() else [])


def numbers(table: TextTable, column: int) -> Floats:
    """The column's values. A cell that is no number is recorded as a problem."""
    values, faulty = number_cells(table, column)
    table.complain(faulty, lambda row: not_a_number(table, column, row))
    return values


def not_a_number(table: TextTable, column: int, row: int) -> str:
    return (
        f"{quoted(table.cell(column, row))} under {table.title(column)} is not a usable number. "
        "Correct it, or leave the cell empty."
    )


def _values(table: TextTable, column: int, texts: list[str]) -> list[float | None]:
    decimal = _column_mark(table, column, texts)
    values = [number(text, decimal) for text in texts]
    return [math.nan if value is None and is_blank(text) else value for text, value in zip(texts, values, strict=True)]


def _column_mark(table: TextTable, column: int, texts: list[str]) -> str:
    """The decimal mark, if the column holds numbers such as 1,234 that depend on it."""
    suspects = _GROUP_OR_COMMA if table.separator else _COMMA_OR_DOTS
    if not suspects.search("\n".join(texts)):
        return "."
    bare = [_bare(text) for text in texts]
    doubtful = [text for text in bare if _EITHER.fullmatch(text)]
    if not doubtful:
        return ""
    proven = {_decimal_mark(text) for text in bare} - {None}
    if len(proven) == 1:
        return proven.pop() or ""
    mark = doubtful[0][-4]
    whole = [abs(int(text)) for text in bare if re.fullmatch(r"-?[0-9]+", text)]
    if not proven and all(text[-4] == mark for text in doubtful):
        if mark == "." and table.separator != ";" and max(whole, default=0) < 100:
            return "."
        if table.separator != ";" and (mark == "," or table.separator != "\t"):
            table.note(f"read {doubtful[0]} under {table.title(column)} as {number(doubtful[0], '.'):g}.")
            return "."
        if max(whole, default=0) < 100:
            table.note(f"read {doubtful[0]} under {table.title(column)} as {number(doubtful[0], mark):g}.")
            return mark
    row = int(np.argmax(table.test(column, lambda text: _bare(text) == doubtful[0])))
    raise table.error(
        f"{doubtful[0]!r} under {table.title(column)} may have a decimal mark or a thousands mark. "
        "Save the numbers without thousands marks.",
        row,
    )
