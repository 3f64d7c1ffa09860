"""When a file stops: the readings that do work, found by trying them."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from elokit.formats.games_in_table import Understanding, by_plan, table_in
from elokit.formats.layouts.plan import plan_for
from elokit.formats.layouts.proposals import proposals
from elokit.formats.layouts.sheet import Sheet
from elokit.formats.tables.files import File
from elokit.formats.tables.table import TextTable
from elokit.model.errors import DataError, ElokitError, ElokitWarning, listing
from elokit.model.reading import Candidate, ReadingError, ReadOptions, RowsError
from elokit.model.remedies import reworded

Options = dict[str, Any]

_TRIED_BYTES, _TRIED_ROWS = 4 * 2**20, 20_000
_MOST_TRIALS, _MOST_ROWS_IN_ALL, _MOST_OFFERED, _ROWS_SHOWN = 40, 400_000, 4, 5


def with_offers(error: DataError, source: Any, options: ReadOptions, aliases: Mapping[str, str]) -> ReadingError:
    """The error, with the readings that work on this frame or opened file."""
    trials = _Trials(source, options, aliases)
    with warnings.catch_warnings(action="ignore", category=ElokitWarning):
        candidates = trials.candidates(error)
    stop = ReadingError(*error.problems)
    stop.candidates, stop.file = tuple(candidates), error.problems[0].file or ""
    stop.can_skip_rows = isinstance(error, RowsError)
    if table := next(iter(trials.tables.values()), None):
        columns = [table.head(column)[:_ROWS_SHOWN] for column in range(len(table.header))]
        stop.header, stop.rows = tuple(table.header), tuple(zip(*columns, strict=True))
    return stop


class _Trials:
    def __init__(self, source: Any, options: ReadOptions, aliases: Mapping[str, str]) -> None:
        self.source, self.options, self.aliases, self.is_whole = source, options, aliases, True
        self.tables: dict[str, TextTable] = {}
        if not isinstance(source, File):
            self.source, self.is_whole = (
                source.head(_TRIED_ROWS),
                hasattr(source, "shape") and len(source) <= _TRIED_ROWS,
            )
        elif source.size > _TRIED_BYTES and b"\0" not in source.head and not source.head.lstrip().startswith(b"["):
            source.stream.seek(0)
            start = source.stream.read(_TRIED_BYTES // 4).rpartition(b"\n")[0]
            self.source, self.is_whole = replace(source, stream=io.BytesIO(start), size=len(start)), False

    def candidates(self, error: DataError) -> list[Candidate]:
        """Each remedy that an error names is tried, and then those that its own error names."""
        found: list[Candidate] = []
        waiting = [*self._next_steps({}, error), *self._by_contents({})]
        tried: list[Options] = []
        while waiting and len(found) < _MOST_OFFERED and len(tried) < _MOST_TRIALS:
            if (more := waiting.pop(0)) in tried:
                continue
            if len(tried) * max(map(len, self.tables.values()), default=0) > _MOST_ROWS_IN_ALL:
                break
            tried.append(more)
            try:
                reading = self._read(more)
            except DataError as further:
                steps = self._next_steps(more, further)
                waiting[:0] = [*steps, *(self._by_contents(more) if more.keys() <= {"sheet", "no_header"} else [])]
            except ElokitError:
                continue
            else:
                found += [self._candidate(more, reading)] if len(reading.games) else []
        return found

    def _table(self, options: ReadOptions) -> TextTable:
        key = repr((options.sheet, options.no_header, options.where, options.encoding, options.dates))
        if key not in self.tables:
            if isinstance(self.source, File):
                self.source.stream.seek(0)
            self.tables[key] = table_in(self.source, options, self.aliases)
        return self.tables[key].copy()

    def _read(self, more: Options) -> Understanding:
        options = self.options.updated(more)
        table = self._table(options)
        return by_plan(table, plan_for(table, options, self.aliases) if len(table) else None, options, self.aliases)

    def _by_contents(self, more: Options) -> list[Options]:
        options = self.options.updated(more)
        try:
            sheet = Sheet(self._table(options), options, self.aliases)
        except ElokitError:
            return []
        return [more | proposal.options(sheet) for proposal in proposals(sheet)]

    def _next_steps(self, so_far: Options, error: DataError) -> Iterator[Options]:
        named: list[Options] = []
        for message in dict.fromkeys(problem.message for problem in error.problems[:5]):
            reworded(message, lambda options: str(named.append(options)))  # type: ignore[func-returns-value]
        current = self.options.updated(so_far)
        for step in [*named, *[{"skip_bad": True}] * isinstance(error, RowsError)]:
            columns = step.get("column", {})
            is_new = not step.keys() & current.given().keys() - {"column"} and ... not in step.values()
            if is_new and not columns.keys() & current.column.keys() and ... not in columns.values():
                yield so_far | step | ({"column": so_far.get("column", {}) | columns} if columns else {})

    def _candidate(self, more: Options, reading: Understanding) -> Candidate:
        games = reading.games
        description = f"{reading.layout}; the players include {listing(games.names[:3])}"
        description += "; the faulty rows are left out" * ("skip_bad" in more)
        return Candidate(more, description, len(games), len(games.names), reading.by_column, self.is_whole)
