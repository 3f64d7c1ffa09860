"""Both sides in one cell, as in `Ann vs Bob` or `Ann 2-1 Bob`."""

from __future__ import annotations

import re
from dataclasses import replace

from elokit.formats.layouts.sheet import Sheet
from elokit.formats.tables.table import TextTable, recoded
from elokit.formats.vocabulary import words

_VERSUS = re.compile(rf"\s+(?:{'|'.join(map(re.escape, words('versus')))})\s+", re.IGNORECASE)
_DASH = re.compile(r"(?<=\S) [-–—] (?=.*[^\W\d])")
_SCORE = re.compile(r" (\d{1,3} ?[-–:] ?\d{1,3}) (?=.*[^\W\d])")


def with_pairing_split(sheet: Sheet) -> TextTable | None:
    """The table with such a column as two, if it has exactly one."""
    table = sheet.table
    dashed = sheet.candidates("pairing")  # Under any other header, a dash may join anything.

    def sides_in(column: int, text: str) -> list[str]:
        return _sides(text, by_dash=column in dashed)

    def holds_pairings(column: int) -> bool:
        return sheet.mostly(column, lambda text: len(sides_in(column, text)) == 2)

    found = list(filter(holds_pairings, sheet.free()))
    if len(found) != 1:
        return None
    cells = table.texts(column := found[0])
    parts = [sides if len(sides := sides_in(column, text)) == 2 else [text, ""] for text in cells.values]
    first, second = (recoded(cells, [sides[side] for sides in parts]) for side in (0, 1))
    scores = list(map(_score_between, cells.values))
    header, columns = [*table.header, "side 2"], [*table.columns, second]
    header[column], columns[column] = "side 1", first
    if any(scores):
        header, columns = [*header, "result"], [*columns, recoded(cells, scores)]
    table.note(f"split {table.title(column)} into 'side 1' and 'side 2'.")
    return replace(table, header=header, columns=columns)


def _score_between(text: str) -> str:
    text = " ".join(text[:1000].split())
    found = _SCORE.search(text)
    return found[1] if found and not _VERSUS.search(text) else ""


def _sides(text: str, *, by_dash: bool) -> list[str]:
    if len(text) >= 1000:
        return [text]
    text = " ".join(text.split())
    sides = _VERSUS.split(text)
    if len(sides) == 1:
        sides = _SCORE.split(text)[::2]
    return sides if len(sides) > 1 or not by_dash else _DASH.split(text)
