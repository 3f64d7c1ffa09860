"""The columns of a table of activities: which is which, and what their cells mean."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import polars as pl

from elokit.boards.days import DAY, Calendar, microseconds
from elokit.formats.cells import words
from elokit.formats.cells.dates import HAS_CLOCK, dates, moment, time_of_day
from elokit.formats.tables.table import TextTable, quoted
from elokit.formats.vocabulary import Vocabulary, phrases, tokens
from elokit.model.arrays import Flags, Floats, Ints, Labels
from elokit.model.errors import DataError
from elokit.model.names import FOLDED, Naming, fold, name_fault
from elokit.systems.boards.schema import Schema

_VERDICTS = dict.fromkeys(("correct", "right", "✓", "✔"), True) | dict.fromkeys(("incorrect", "wrong", "✗", "✘"), False)
_IN_A_SECOND = {"ms": 1000, "millis": 1000, "milliseconds": 1000, "min": 1 / 60, "mins": 1 / 60, "minutes": 1 / 60}
_PIECE = 2**17


@cache
def vocabulary_for(schema: Schema) -> Vocabulary:
    return Vocabulary({role: phrases(headers) for role, headers in schema.headers.items()})


def require(table: TextTable, column: int, missing: Flags, remedy: str = "Fill it in, or remove the row.") -> None:
    """Complain of empty cells, in rows with no other fault."""
    if missing.any():
        rows = np.flatnonzero(missing & table.sound())
        table.complain(rows, lambda _: f"there is nothing under {table.title(column)}. {remedy}")


def name_cells(
    table: TextTable, column: int, aliases: Mapping[str, str] | None = None, naming: Naming = FOLDED
) -> tuple[Ints, pl.Series]:
    """A code for each row, -1 if it is blank, and each code's name. Spellings of one name share a code."""
    cells = words.folded(words.names(table, column, aliases, naming), naming)
    codes = cells.codes.astype(np.int32)
    faults = {code: fault for code, name in enumerate(cells.values) if name and (fault := name_fault(name))}
    if faults:
        table.complain(np.flatnonzero(np.isin(codes, list(faults))), lambda row: faults[codes[row]])
    if "" in cells.values:
        codes[codes == cells.values.index("")] = -1
    names = ["" if code in faults else name for code, name in enumerate(cells.values)] if faults else cells.values
    return codes, pl.Series(names, dtype=pl.String)


def verdicts(table: TextTable, column: int) -> Flags:
    """Whether each answer was right. One left blank was not."""
    cells = table.texts(column)
    meanings = [_VERDICTS.get(fold(text), words.flag(text.strip().removesuffix(".0"))) for text in cells.values]
    if None in meanings:
        table.complain(
            np.flatnonzero(np.array([meaning is None for meaning in meanings])[cells.codes]),
            lambda row: (
                f"{quoted(cells[row])} under {table.title(column)} is neither right nor wrong. "
                "Write true or false, or 1 or 0."
            ),
        )
    return np.array(meanings, bool)[cells.codes]


def in_seconds(table: TextTable, column: int, durations: Floats) -> Floats:
    """A header such as 'Duration (ms)' gives the unit. A cell such as 1:30 is in seconds already."""
    unit = next((word for word in tokens(table.header[column]) if word in _IN_A_SECOND), None)
    if unit is None or any(":" in text for text in table.sample(column)):
        return durations
    table.note(f"read {table.title(column)} as {'milliseconds' if _IN_A_SECOND[unit] > 1 else 'minutes'}.")
    return durations / _IN_A_SECOND[unit]


def instants(
    table: TextTable, column: int, calendar: Calendar, order: str | None, clock: int | None = None
) -> tuple[Ints, Flags, Flags]:
    """Each row's instant, whether it has none, and whether it was a bare day: that begins at the board's midnight.

    `clock` is a column of times of day that goes with a column of dates.
    """
    cells = table.columns[column]
    micros, missing, at_midnight = _in_pieces(cells) or _exact(dates(table, column, order))
    bare = _bare_days(table, cells, at_midnight, missing)
    if clock is not None:
        of_day = _times_of_day(table, clock)
        micros[bare] += microseconds(of_day[bare])
        bare &= np.isnan(of_day)
    micros[bare] = calendar.midnights(micros[bare] // DAY)
    return micros, missing, bare


def time_columns(table: TextTable, roles: Mapping[str, int]) -> tuple[int, int | None]:
    """The column of dates, and that of times of day if the two stand apart."""
    if "date" not in roles or "time" not in roles:
        return roles.get("date", roles.get("time", 0)), None
    sample = table.sample(roles["time"])[:20]
    if any(time_of_day(text) is not None for text in sample):
        return roles["date"], roles["time"]
    if any(moment(text) is not None for text in sample):
        return roles["time"], None
    table.note(f"{table.title(roles['time'])} holds no times of day, so it is left out.")
    return roles["date"], None


def _exact(seconds: Floats) -> tuple[Ints, Flags, Flags]:
    """The instants, which of them are missing, and which are midnight in UTC."""
    micros, missing = microseconds(seconds), np.isnan(seconds)
    return micros, missing, (micros // DAY * DAY == micros) & ~missing


def _in_pieces(cells: Labels | pl.Series) -> tuple[Ints, Flags, Flags] | None:
    """`_exact` of a long column on every core, if it is all in a form that needs no look at the whole."""
    if isinstance(cells, Labels) or len(cells) <= _PIECE:
        return None
    whole = np.empty(len(cells), np.int64), np.empty(len(cells), bool), np.empty(len(cells), bool)

    def parse(start: int) -> bool:
        piece = cells.slice(start, _PIECE)
        table = TextTable("", [""], [piece], range(len(piece)))
        try:
            seconds = dates(table, 0)
        except DataError:
            return False
        for target, values in zip(whole, _exact(seconds), strict=True):
            target[start : start + _PIECE] = values
        return table.columns[0] is piece  # The readers code a column that they must parse cell by cell.

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return whole if parse(0) and all(pool.map(parse, range(_PIECE, len(cells), _PIECE))) else None


def _times_of_day(table: TextTable, column: int) -> Floats:
    cells = table.texts(column)
    seconds = np.array([time_of_day(text) for text in cells.values], np.float64)[cells.codes]
    table.complain(
        np.flatnonzero(np.isnan(seconds) & table.test(column, bool)),
        lambda row: f"{quoted(cells[row])} under {table.title(column)} is not a time of day. Write it as 19:30.",
    )
    return seconds


def _bare_days(table: TextTable, cells: Labels | pl.Series, at_midnight: Flags, missing: Flags) -> Flags:
    if isinstance(cells, pl.Series) and isinstance(cells.dtype, pl.Datetime):
        # pandas has no type for days: there, a column of nothing but midnights is one.
        return at_midnight & (cells.dtype.time_zone is None and (at_midnight | missing).all())
    rows = np.flatnonzero(at_midnight)
    if len(rows):
        only = cells.take(rows) if isinstance(cells, Labels) else cells.gather(rows)
        at_midnight[rows] = ~TextTable(table.name, [""], [only], rows).test(0, HAS_CLOCK.search)
    return at_midnight
