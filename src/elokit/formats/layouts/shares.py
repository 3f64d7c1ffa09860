"""The columns `played` and `left`, in a file with a row for each player."""

from __future__ import annotations

import numpy as np

from elokit.formats.cells.numbers import is_blank, number, spread
from elokit.formats.cells.words import flag, flags
from elokit.formats.layouts.seats import Seats
from elokit.formats.layouts.sheet import Sheet, give
from elokit.formats.tables.table import quoted
from elokit.model.arrays import Flags


def find_shares(sheet: Sheet) -> None:
    sheet.find("played", lambda column: _holds_shares(sheet, column))
    sheet.find("left", lambda column: _holds_marks(sheet, column))
    if "played" not in sheet.roles and "played" not in sheet.given:
        for column in [each for each in sheet.candidates("played") if sheet.is_numeric(each)][:1]:
            if all((number(text) or 0) < 1000 for text in sheet.table.sample(column, 20)):  # Or they may be times.
                sheet.table.note(f"did not use {sheet.table.title(column)}: a share of a game runs from 0 to 1.")


def _share(text: str) -> float | None:
    """0.5, 50% or yes. A blank is the whole game."""
    if is_blank(text):
        return 1.0
    if (value := number(text.removesuffix("%").strip())) is None:
        return None if (mark := flag(text)) is None else float(mark)
    value /= 100 if text.endswith("%") else 1
    return value if 0 <= value <= 1 else None


def _holds_shares(sheet: Sheet, column: int) -> bool:
    """Whole numbers past 1 count games or minutes."""
    values = [number(text) for text in sheet.table.sample(column) if not is_blank(text) and not text.endswith("%")]
    is_count = any(value and value > 1 for value in values) and all(not (value or 0) % 1 for value in values)
    return not is_count and sheet.mostly(column, lambda text: _share(text) is not None)


def _holds_marks(sheet: Sheet, column: int) -> bool:
    """Not a count, such as of cards left."""
    is_count = any(number(text) not in (None, 0, 1) for text in sheet.table.sample(column))
    return not is_count and sheet.mostly(column, lambda text: flag(text) is not None)


def add_shares(sheet: Sheet, seats: Seats) -> Flags:
    """Fills in `played` and `left`, and gives the rows of those who have no result because they did not play."""
    table = sheet.table
    if (marks := sheet.column("left")) is not None:
        seats.left = flags(table, marks)
    if (column := sheet.column("played")) is None:
        return np.zeros(len(table), bool)
    cells = table.texts(column)
    shares, faulty = spread([_share(text) for text in cells.values], cells)
    table.complain(
        faulty,
        lambda row: (
            f"{quoted(cells[row])} under {table.title(column)} is not a share of the game. "
            f"Write it from 0 to 1, or as 50%; or give {give(played='none')}."
        ),
    )
    seats.played = np.nan_to_num(shares, nan=1.0)
    has_result = np.any([~np.isnan(values) for values in (seats.place, seats.score) if values is not None], axis=0)
    absent: Flags = (seats.played == 0) & ~has_result
    return absent if seats.left is None else absent & ~seats.left
