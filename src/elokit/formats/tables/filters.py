"""Row filters: `season>=1979`, `status!=DNS,DNQ`, `tournament~World Cup`."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from elokit.formats.cells.dates import date_cells, moment
from elokit.formats.cells.numbers import number_cells, plain_number
from elokit.formats.tables.table import TextTable, quoted
from elokit.formats.vocabulary import find_column
from elokit.model.arrays import Flags
from elokit.model.errors import UsageError
from elokit.model.names import fold
from elokit.model.remedies import option
from elokit.model.times import DAY

_FILTER = re.compile(r"(.+?)(>=|<=|!=|==|!~|=|<|>|~)(.*)", re.DOTALL)
_ORDERS: dict[str, Callable[[Any, Any], Flags]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}


@dataclass(frozen=True)
class RowFilter:
    header: str
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str) -> RowFilter:
        if not (parts := _FILTER.fullmatch(text)):
            raise UsageError(
                f"the filter {text!r} has no comparison. Write it as 'season>=1979', in quotes; "
                "the signs are = != < <= > >= and ~ (contains)."
            )
        return cls(parts[1].strip(), parts[2], parts[3].strip().strip("'\""))

    def column(self, table: TextTable) -> int:
        return find_column(table, self.header, option(where=...))

    def holds(self, table: TextTable, order: str | None) -> Flags:
        column = self.column(table)
        if self.sign in _ORDERS:
            return self._compares(table, column, order)
        choices = {fold(choice) for choice in (self.value, *self.value.split(","))}
        numbers = {plain_number(choice) for choice in choices} - {None}
        if "~" in self.sign:
            found = table.test(column, lambda text: any(choice in fold(text) for choice in choices))
        elif re.fullmatch(r"\d{4}-\d\d-\d\d", self.value) and (day := moment(self.value)) is not None:
            found = date_cells(table, column, order)[0] // DAY == day // DAY
        else:
            found = table.test(column, lambda text: fold(text) in choices or plain_number(text) in numbers)
        return ~found if self.sign.startswith("!") else found

    def _compares(self, table: TextTable, column: int, order: str | None) -> Flags:
        bound = plain_number(self.value)
        day = moment(self.value) if len(self.value) >= 8 else None
        holds_dates = any(plain_number(text) is None and moment(text) is not None for text in table.sample(column)[:20])
        if bound is not None and not holds_dates:
            values, faulty = number_cells(table, column)
        elif day is not None or (bound is not None and len(self.value) == 4):
            values, faulty = date_cells(table, column, order)
            if day is None:  # A year, against dates.
                years = np.nan_to_num(values).astype("datetime64[s]").astype("datetime64[Y]").astype(float)
                values = np.where(np.isnan(values), np.nan, years + 1970)
            else:  # A bare day takes in all its hours.
                values, bound = (values if day % DAY else values // DAY * DAY), day
        else:
            raise UsageError(f"{self.sign} needs a number or a date such as 2026-03-01; got {self.value!r}.")
        table.complain(
            faulty,
            lambda row: (
                f"{quoted(table.cell(column, row))} under {table.title(column)} cannot be compared "
                f"with {self.value}. Correct it, or change the filter."
            ),
        )
        return _ORDERS[self.sign](values, bound)
