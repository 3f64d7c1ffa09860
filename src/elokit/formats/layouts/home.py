"""Which of two sides is at home."""

from __future__ import annotations

import numpy as np

from elokit.formats.cells.words import flag, flags
from elokit.formats.layouts.outcomes import DRAW, FIRST, SECOND, UNKNOWN, by_name
from elokit.formats.layouts.sheet import Sheet, give
from elokit.formats.layouts.sides import Group, Teams
from elokit.formats.tables.table import by_row, quoted
from elokit.formats.vocabulary import header_key, is_word
from elokit.model.arrays import Flags

_WITHOUT_HOME = ("outcome", "duel", "corner")


def tells_home(sheet: Sheet, column: int) -> bool:
    """A column such as `venue` does only if all it says is home, away or neutral."""
    if "home" in sheet.table.header[column].lower():
        return True
    values = sheet.table.sample(column)
    return bool(values) and all(any(is_word(kind, text) for kind in ("at_home", "away", "neutral")) for text in values)


def home_sides(sheet: Sheet, group: Group, teams: Teams) -> Flags | None:
    """[row, side]. Unless a column says otherwise, the first side is at home."""
    table = sheet.table
    home = np.zeros((len(table), 2), bool)
    if (column := sheet.column("home")) is not None:
        cells = sheet.names(column)
        headers = [header_key(table.header[columns[0]]) for columns in group.sides]
        side = by_row(np.array([_side(text, headers) for text in cells.values], np.int8), cells.codes)
        by_name(sheet, cells, teams, side)
        table.complain(
            np.flatnonzero(side == UNKNOWN),
            lambda row: (
                f"{quoted(cells[row])} under {table.title(column)} does not say who is at home. "
                f"Name that side, or write home, away or neutral; or give {give(home='none')}."
            ),
        )
        home[:, 0], home[:, 1] = side == FIRST, side == SECOND
    elif group.family in _WITHOUT_HOME or sheet.is_votes or "home" in sheet.given:
        return None
    else:
        home[:, 0] = True
    if (neutral := sheet.column("neutral")) is not None:
        home[flags(table, neutral)] = False
    return home


def _side(text: str, headers: list[str]) -> int:
    if (key := header_key(text)) in headers:
        return (FIRST, SECOND)[headers.index(key)]
    if flag(text) or is_word("at_home", text):
        return FIRST
    if is_word("away", text) or text == "2":
        return SECOND
    return DRAW if flag(text) is False or is_word("neutral", text) else UNKNOWN
