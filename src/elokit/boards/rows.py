"""Checks a table of activities row by row. Files, frames and single activities all come through here."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from elokit.boards.checks import note_contrary_status, note_times_in_utc
from elokit.boards.columns import in_seconds, instants, name_cells, require, time_columns, verdicts
from elokit.boards.days import Calendar
from elokit.boards.items import many_items
from elokit.formats.cells.numbers import numbers
from elokit.formats.cells.words import flags
from elokit.formats.tables.table import TextTable, quoted
from elokit.model.arrays import Flags
from elokit.model.errors import DataError, did_you_mean, listing
from elokit.model.names import FOLDED, Naming, fold
from elokit.model.remedies import option
from elokit.systems.boards.effort import Effort
from elokit.systems.boards.points import Points
from elokit.systems.boards.rules import BoardRules

NEVER = np.iinfo(np.int64).min  # When an open case was closed.
_ROWS_FOR_A_THREAD = 100


class Rows:
    """The table's `values` by role, and the `labels` of those that are codes. Faults are recorded in the table."""

    def __init__(
        self,
        rules: BoardRules,
        table: TextTable,
        roles: Mapping[str, int],
        aliases: Mapping[str, str] | None = None,
        date_order: str | None = None,
        naming: Naming = FOLDED,
    ) -> None:
        self._rules, self._table, self._roles, self._naming = rules, table, roles, naming
        self._aliases, self._order, self._calendar = aliases, date_order, Calendar(rules)
        self.values: dict[str, NDArray[Any]] = {}
        self.labels: dict[str, pl.Series] = {}
        with ThreadPoolExecutor(1) as beside:  # Coding the items takes as long as all the other columns.
            is_long = "item" in roles and len(table) >= _ROWS_FOR_A_THREAD
            self._items = beside.submit(many_items, table.columns[roles["item"]]) if is_long else None
            if isinstance(rules, Points):
                self._answers(rules)
            elif isinstance(rules, Effort):
                self._actions(rules)
            else:
                self._cases()
        if "struck" in roles:
            self.values["struck"] = flags(table, roles["struck"])

    def _answers(self, rules: Points) -> None:
        self._who_and_when()
        table, roles = self._table, self._roles
        if "correct" not in roles and "points" not in roles:
            raise self._lacking("correct", "points")
        self._number("seconds")
        if "seconds" in roles:
            self.values["seconds"] = in_seconds(table, roles["seconds"], self.values["seconds"])
        self._number("points", may_be_negative=True)
        unscored = np.isnan(self.values["points"]) if "points" in roles else np.ones(len(table), bool)
        if "correct" in roles:
            self.values["correct"] = verdicts(table, roles["correct"])
            if not unscored.all():
                table.note(f"rows with a number under {table.title(roles['points'])} earn just that, right or wrong.")
            elif rules.bonus and "seconds" not in roles:
                remedy = option(column={"seconds": "HEADER"})
                table.note(f"no column holds seconds, so there is no speed bonus. {remedy} names one.")
        else:
            require(table, roles["points"], unscored)
        self._item(unscored & rules.once_per_item & ("correct" in roles), "Without it a replay cannot be told.")

    def _actions(self, rules: Effort) -> None:
        self._who_and_when()
        self._action(rules)
        self._number("amount")
        codes, actions = self.values["action"], rules.actions.values()
        self._item(np.array([*(a.needs_item for a in actions), False])[codes], "This action is counted by its item.")
        measured = np.array([*(action.per_amount > 0 for action in actions), False])[codes]
        if measured.any():
            column = self._column("amount")
            require(self._table, column, measured & np.isnan(self.values["amount"]), "This action pays by amount.")
        elif "amount" in self._roles and not any(action.per_amount for action in actions):
            self._table.note(f"no action pays per_amount, so {self._table.title(self._roles['amount'])} earns nothing.")

    def _action(self, rules: Effort) -> None:
        table, known = self._table, list(rules.actions)
        self.labels["action"] = pl.Series(known)
        if len(known) == 1 and "action" not in self._roles:
            self.values["action"] = np.zeros(len(table), np.int32)
            return
        cells = table.texts(self._column("action"))
        by_key = {fold(name): code for code, name in enumerate(known)}
        codes = np.array([by_key.get(fold(text), -1) for text in cells.values], np.int32)[cells.codes]
        self.values["action"] = codes
        table.complain(
            np.flatnonzero(codes < 0),
            lambda row: (
                f"{quoted(cells[row])} is not an action of this board.{did_you_mean(cells[row][:60], known)} "
                f"Its actions are {listing(known, 20)}."
            ),
        )

    def _cases(self) -> None:
        table, calendar = self._table, self._calendar
        start, end = self._column("opened"), self._column("closed")
        self._name("area")
        opened, undated, _ = instants(table, start, calendar, self._order)
        require(table, start, undated)
        closed, is_open, bare = instants(table, end, calendar, self._order)
        same_day = np.flatnonzero(bare)[calendar.days(closed[bare]) == calendar.days(opened[bare])]
        closed[same_day] = opened[same_day]  # Opened at noon, and closed "that day".
        table.complain(
            np.flatnonzero((closed < opened) & ~is_open & ~undated),
            lambda row: (
                f"the case was closed ({quoted(table.cell(end, row))}) before it was opened "
                f"({quoted(table.cell(start, row))}). Correct one of the two."
            ),
        )
        note_times_in_utc(table, start, self._rules.timezone)
        note_contrary_status(table, end, is_open)
        closed[is_open] = NEVER
        self.values |= {"time": opened, "closed": closed}

    def _who_and_when(self) -> None:
        if "date" not in self._roles:
            self._column("time")
        self._name("player")
        column, clock = time_columns(self._table, self._roles)
        self.values["time"], undated, _ = instants(self._table, column, self._calendar, self._order, clock)
        require(self._table, column, undated)
        note_times_in_utc(self._table, column if clock is None else clock, self._rules.timezone)

    def _name(self, role: str) -> None:
        column = self._column(role)
        self.values[role], self.labels[role] = name_cells(self._table, column, self._aliases, self._naming)
        require(self._table, column, self.values[role] < 0)

    def _item(self, needed: Flags, why: str) -> None:
        if "item" in self._roles or needed.any():
            column = self._column("item")
            coded = self._items.result() if self._items else None
            self.values["item"], self.labels["item"] = coded or name_cells(self._table, column)
            require(self._table, column, needed & (self.values["item"] < 0), f"{why} Fill it in.")

    def _number(self, role: str, *, may_be_negative: bool = False) -> None:
        if role in self._roles:
            table, column = self._table, self._roles[role]
            self.values[role] = numbers(table, column)
            if not may_be_negative:
                table.complain(
                    np.flatnonzero(self.values[role] < 0),
                    lambda row: (
                        f"{quoted(table.cell(column, row))} under {table.title(column)} is negative. Give 0 or more."
                    ),
                )

    def _column(self, role: str) -> int:
        if role not in self._roles:
            raise self._lacking(role)
        return self._roles[role]

    def _lacking(self, *roles: str) -> DataError:
        headers = listing((repr(title) for title in self._table.header if title), 20) or "unnamed"
        return self._table.error(
            f"no column holds {' or '.join(map(repr, roles))}; the columns are {headers}. "
            f"The {self._rules.name or self._rules.system} board "
            f"reads {self._rules.schema.in_words}. "
            f"Name the column with {option(column={roles[0]: 'HEADER'})}, or choose other {option(rules=...)}."
        )
