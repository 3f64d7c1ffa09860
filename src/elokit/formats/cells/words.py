"""Columns of names, labels and yes-or-no."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from elokit.formats.cells.numbers import is_blank
from elokit.formats.tables.table import TEAM_JOINER, TextTable, quoted, recoded
from elokit.formats.vocabulary import is_word, tokens, words
from elokit.model.arrays import Flags, Labels
from elokit.model.names import are_plain, fold, fold_all, tidy

_GUARDED = ("'=", "'+", "'-", "'@")


def unguarded(text: str) -> str:
    """Without the apostrophe that our CSV puts before text that a spreadsheet would take for a formula."""
    return text[1:] if text.startswith("'") and f"'{text.lstrip(chr(39))[:1]}" in _GUARDED else text


def names(table: TextTable, column: int, aliases: Mapping[str, str] | None = None) -> Labels:
    """Tidied text; a blank cell is "". `aliases` maps folded names to the names that replace them."""
    cells = table.texts(column)
    every = "\n".join(cells.values)
    if TEAM_JOINER in every:
        texts = [TEAM_JOINER.join(map(tidy, text.split(TEAM_JOINER))) for text in cells.values]
    elif are_plain(cells.values):
        texts = list(cells.values)
    else:
        texts = list(map(tidy, cells.values))
    if table.separator and "'" in every:
        texts = list(map(unguarded, texts))
    if aliases:
        texts = [aliases.get(fold(text), text) for text in texts]
    return cells if texts == cells.values else recoded(cells, texts)


def folded(cells: Labels) -> Labels:
    """One code for all spellings of a text, shown as the first of them."""
    keys = fold_all(cells.values)
    if len(set(keys)) == len(keys):
        return cells
    first: dict[str, str] = {}
    return recoded(cells, [first.setdefault(key, text) for key, text in zip(keys, cells.values, strict=True)])


def flag(text: str) -> bool | None:
    if is_word("yes", text):
        return True
    return False if is_word("no", text) or is_blank(text) else None


def tells_forfeit(text: str) -> bool:
    """Whether a remark, such as "Walkover" or "won by forfeit", says that the game was not played."""
    said = set(tokens(text)) if len(text) < 60 else set()
    return is_word("forfeited", text) or bool(said & set(words("forfeited")) and not said & set(words("negation")))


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
