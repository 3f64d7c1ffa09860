"""Signs that a table of activities does not mean what it is taken to."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping

import numpy as np
import polars as pl

from elokit.formats.layouts.summaries import summary_names
from elokit.formats.tables.table import TextTable, quoted
from elokit.formats.vocabulary import header_key
from elokit.model.arrays import Flags
from elokit.model.errors import counted
from elokit.model.remedies import option

_STATUS_HEADERS = ("status", "state", "casestatus")
_CLOSED = ("closed", "resolved", "fixed", "done", "complete", "completed")
_OPEN = ("open", "reopened", "new", "pending", "inprogress", "assigned")
_WITHOUT_OFFSET = re.compile(r"\d:\d\d(?:[.,]\d+)?(?: ?[ap]\.?m\.?)?$", re.IGNORECASE)
_OFFSET = re.compile(r":\d\d(?:[.,]\d+)? ?(?:[ap]m )?(?:gmt|utc)? ?[-+]\d\d?:\d\d$", re.IGNORECASE)


def status_columns(table: TextTable) -> list[int]:
    return [column for column, title in enumerate(table.header) if header_key(title) in _STATUS_HEADERS]


def note_contrary_status(table: TextTable, closed: int, is_open: Flags) -> None:
    """Only the date of closing decides whether a case is closed."""
    for column in [column for column in status_columns(table) if column != closed][:1]:
        said_closed = table.test(column, lambda text: header_key(text) in _CLOSED)
        said_open = table.test(column, lambda text: header_key(text) in _OPEN)
        rows = np.flatnonzero(np.where(is_open, said_closed, said_open))
        cases = counted(len(rows), "case")
        table.note_rows(f"went by {table.title(closed)} in {cases} where {table.title(column)} says otherwise", rows)


def note_times_in_utc(table: TextTable, column: int, zone: str) -> None:
    if zone == "UTC" or table.from_pandas:  # Its zones are gone by now.
        return
    if any(_WITHOUT_OFFSET.search(text) and not _OFFSET.search(text) for text in table.sample(column, 20)):
        table.note(
            f"the times under {table.title(column)} have no offset, so they are taken as UTC, not as {zone} time. "
            "If they are local, add the offset, as in 19:30+02:00, or leave timezone unset."
        )


def without_totals(table: TextTable, rows: pl.DataFrame, labels: Mapping[str, pl.Series]) -> pl.DataFrame:
    """Without a "Total" whose figures are the sum of the others'. Any other such name stays, with a note."""
    figure = next((name for name in ("points", "amount") if name in rows), None)
    if figure is None or not (suspects := summary_names(labels["player"].to_list())):
        return rows
    others = rows.filter(~pl.col("player").is_in(list(suspects)))[figure].sum()
    for code in (code for code, kind in suspects.items() if kind != "par"):
        name, is_own = quoted(labels["player"][code]), pl.col("player") == code
        if others and math.isclose(rows.filter(is_own)[figure].sum(), others):
            table.note(f"left out {name}: the sum of the others, not a player.")
            rows = rows.filter(~is_own)
        else:
            table.note(f"{name} is counted as a player. If it is none, leave its rows out with {option(where=...)}.")
    return rows
