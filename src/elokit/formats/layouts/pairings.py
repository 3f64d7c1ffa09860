"""Both sides in one cell, as in `Ann vs Bob` or `Ann 2-1 Bob`."""

from __future__ import annotations

import re
from dataclasses import replace

from elokit.formats.layouts.sheet import Sheet
from elokit.formats.tables.table import TextTable, recoded
from elokit.formats.vocabulary import words

_VERSUS = re.compile(rf"\s+(?:{'|'.join(map(re.escape, words('versus')))})\s+", re.IGNORECASE)
_SCORE = re.compile(r" (\d{1,3} ?[-–:] ?\d{1,3}) (?=.*[^\W\d])")


def with_pairing_split(sheet: Sheet) -> TextTable | None:
    """The table with such a column as two, if it has exactly one."""
    table = sheet.table
    found = [column for column in sheet.free() if sheet.mostly(column, lambda text: len(_sides(text)) == 2)]
    if len(found) != 1:
        return None
    cells = table.texts(column := found[0])
    parts = [sides if len(sides := _sides(text)) == 2 else [text, ""] for text in cells.values]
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


def _sides(text: str) -> list[str]:
    if len(text) >= 1000:
        return [text]
    text = " ".join(text.split())
    sides = _VERSUS.split(text)
    return sides if len(sides) > 1 else _SCORE.split(text)[::2]
