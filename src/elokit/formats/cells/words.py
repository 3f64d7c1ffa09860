"""Columns of names, labels and yes-or-no."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

import numpy as np

from elokit.formats.cells.numbers import is_blank
from elokit.formats.tables import TEAM_JOINER
from elokit.formats.tables.table import TextTable, quoted, recoded
from elokit.formats.vocabulary import is_word, tokens, words
from elokit.model.arrays import Flags, Labels
from elokit.model.names import FOLDED, Naming, are_plain, tidy

_ITEM = re.compile(r"""'([^']+)'|"([^"]+)\"""")
_LIST = re.compile(rf"[\[({{](?:(?:{_ITEM.pattern}),? ?)+[\])}}]|\[[^][,'\"]+(?:,[^][,'\"]+)+\]")
_GUARDED = ("'=", "'+", "'-", "'@")
_SHEET_ERROR = re.compile(r"#(REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|ERROR!|SPILL!)")


def unguarded(text: str) -> str:
    """Without the apostrophe that our CSV puts before text that a spreadsheet would take for a formula."""
    return text[1:] if text.startswith("'") and f"'{text.lstrip(chr(39))[:1]}" in _GUARDED else text


def names(table: TextTable, column: int, aliases: Mapping[str, str] | None = None, naming: Naming = FOLDED) -> Labels:
    """Tidied text; a blank cell is "". `aliases` maps players' keys to the names that replace them."""
    cells = table.texts(column)
    every = "\n".join(cells.values)
    if "[" in every or "('" in every or "{'" in every:  # A list, as Python or JSON writes it into a cell.
        lists = [TEAM_JOINER.join(_items(text)) if _LIST.fullmatch(text) else text for text in cells.values]
        cells, every = recoded(cells, lists), "\n".join(lists)
    if _SHEET_ERROR.search(every):
        table.complain(
            np.flatnonzero(table.test(column, _SHEET_ERROR.match) & table.sound()),
            lambda row: f"{quoted(cells[row])} under {table.title(column)} is a spreadsheet's error. Correct the cell.",
        )
    if TEAM_JOINER in every:
        texts = [TEAM_JOINER.join(map(tidy, text.split(TEAM_JOINER))) for text in cells.values]
    elif are_plain(cells.values):
        texts = list(cells.values)
    else:
        texts = list(map(tidy, cells.values))
    if table.separator and "'" in every:
        texts = list(map(unguarded, texts))
    if aliases:
        texts = [aliases.get(naming.key(text), text) for text in texts]
    return cells if texts == cells.values else recoded(cells, texts)


def _items(listed: str) -> list[str]:
    return [single or double for single, double in _ITEM.findall(listed)] or listed[1:-1].split(",")


def folded(cells: Labels, naming: Naming = FOLDED) -> Labels:
    """One code for all spellings of a text, shown as the first of them."""
    keys = naming.keys(cells.values)
    if len(set(keys)) == len(keys):
        return cells
    first: dict[str, str] = {}
    return recoded(cells, [first.setdefault(key, text) for key, text in zip(keys, cells.values, strict=True)])


def flag(text: str) -> bool | None:
    if is_word("yes", text):
        return True
    return False if is_word("no", text) or is_blank(text) else None


def verdict_initials(texts: Iterable[str]) -> dict[str, int]:
    """1, 0 and -1 for letters such as G, E and P, if the column holds one language's won and lost and no other word."""
    seen = {text.lower() for text in texts if not is_blank(text)}
    for won, drawn, lost in map(str.split, words("verdict_initials")):
        if {won, lost} <= seen <= {won, drawn, lost}:
            return {won: 1, drawn: 0, lost: -1}
    return {}


def remarks_of(table: TextTable, column: int, kind: str) -> Flags:
    """The rows whose remark, such as "Walkover" or "won by forfeit", holds a word of this kind and does not deny it."""

    def tells(text: str) -> bool:
        said = set(tokens(text)) if len(text) < 60 else set()
        return is_word(kind, text) or bool(said & set(words(kind)) and not said & set(words("negation")))

    every = "\n".join(table.texts(column).values).lower()
    return table.test(column, tells) if any(word in every for word in words(kind)) else np.zeros(len(table), bool)


def flags(table: TextTable, column: int) -> Flags:
    """Yes or no; blank is no. Anything else is recorded as a problem."""
    table.complain(
        np.flatnonzero(table.test(column, lambda text: flag(text) is None)),
        lambda row: (
            f"{quoted(table.cell(column, row))} under {table.title(column)} is neither yes nor no. "
            "Write true or false, or 1 or 0."
        ),
    )
    return table.test(column, flag)
