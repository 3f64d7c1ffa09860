"""Boards that count: from a source and rules to standings, and the lines behind them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any

import polars as pl

from elokit.boards.activities import league_facts, read_facts
from elokit.boards.counting.actions import Actions
from elokit.boards.counting.answers import Answers
from elokit.boards.counting.cases import Cases
from elokit.boards.counting.results import Results, results_of
from elokit.boards.counting.tally import Facts, Tally
from elokit.boards.days import Calendar, date_of
from elokit.boards.league_table import LeagueTable
from elokit.boards.rules import WINDOWS, ActivityRules, BoardRules
from elokit.boards.selection import board_rules
from elokit.formats.inputs import AnySource, ledger_in, read
from elokit.model.errors import DataError, UnknownError, UsageError, counted, did_you_mean, warn
from elokit.model.names import fold
from elokit.model.reading import ReadOptions
from elokit.model.times import When
from elokit.systems.loader import RulesSource

_TALLIES: dict[str, type[Tally[Any]]] = {
    "points": Answers,
    "league-table": Results,
    "effort": Actions,
    "scorecard": Cases,
}


@dataclass(frozen=True, eq=False)
class Board:
    """A board over one window, from `first_day` (None for all time) to `last_day`. Make one with `elokit.board`."""

    rules: BoardRules
    window: str
    notes: tuple[str, ...]
    _tally: Tally[Any] = field(repr=False)

    def __post_init__(self) -> None:
        _check_window(self.window)
        if self.window != "all" and self._tally.rows["time"].has_nulls():
            raise DataError(f"some games have no date, so they are in no {self.window}. Date them, or count them all.")

    def __repr__(self) -> str:
        return (
            f"<Board: {self.rules.name or self.rules.system}, {counted(self._standings.height, self._tally.subject)}>"
        )

    @property
    def first_day(self) -> date | None:
        return None if self._start is None else date_of(self._start)

    @property
    def last_day(self) -> date | None:
        return None if self._tally.today is None else date_of(self._tally.today)

    def standings(self) -> pl.DataFrame:
        """Everyone with a counted line in the window, best first. Streaks, levels and badges go by all time."""
        return self._standings.clone()

    def most_improved(self) -> pl.DataFrame:
        """Those who have more points than in the window before, the greatest `gain` first."""
        table = self._standings
        if "gain" not in table or self._tally.subject != "player":
            return table.clear()
        table = table.filter(pl.col("gain") > 0).sort("gain", descending=True, maintain_order=True)
        return table.with_columns(rank=pl.col("gain").rank("min", descending=True).cast(pl.Int64))

    def lines(self) -> pl.DataFrame:
        """Every line of the window, oldest first: what it earned, whether it `counted`, and the `reason` if not."""
        return self._tally.lines(self._tally.since(self._start))

    def explain(self, player: str) -> pl.DataFrame:
        """The `lines` of one player, or of one area of a scorecard."""
        tally = self._tally
        names = tally.labels[tally.subject].to_list()
        key = fold(str(player))
        code = next((code for code, name in enumerate(names) if fold(name) == key), None)
        if code is None:
            raise UnknownError(f"there is no {tally.subject} {player!r}.{did_you_mean(str(player), names)}")
        return tally.lines(tally.since(self._start).filter(pl.col(tally.subject) == code))

    def over(self, window: str) -> Board:
        """The same board over another window, without reading or judging anything again."""
        return replace(self, window=window)

    @cached_property
    def _start(self) -> int | None:
        today = self._tally.today
        return None if self.window == "all" or today is None else self._tally.calendar.window_start(self.window, today)

    @cached_property
    def _standings(self) -> pl.DataFrame:
        previous = None if self._start is None else self._tally.calendar.window_start(self.window, self._start - 1)
        return self._tally.standings(self._start, previous)


def board(
    source: AnySource,
    rules: RulesSource | None = None,
    *,
    window: str = "all",
    as_of: When | None = None,
    **reading: Any,
) -> Board:
    """Count a file, a frame or a league by a board's rules: `points` unless told, or the league's only board.

    `window` is the "day", "week" or "month" that holds `as_of`, or "all". Without `as_of` it is the time of the
    latest activity. Further keywords are the options of `read`.
    """
    return board_for_call(source, rules, window=window, as_of=as_of, reading=reading)


def board_for_call(
    source: AnySource,
    rules: RulesSource | None,
    *,
    window: str = "all",
    as_of: When | None = None,
    settings: Mapping[str, Any] | None = None,
    reading: Mapping[str, Any],
) -> Board:
    """`board`, with settings changed in whichever rules turn out to apply."""
    _check_window(window)
    with ledger_in(source) as league:
        chosen = board_rules(rules, league).changed(settings or {})
        until = None if as_of is None else Calendar(chosen).end_of(as_of)
        facts = _facts(chosen, source, league, reading)
    result = Board(chosen, window, tuple(facts.notes), _TALLIES[chosen.system](chosen, facts, until))
    if chosen.system == "scorecard" and result.first_day and result._tally.since(result._start).is_empty():
        note = (
            f"no case was opened in the {window} from {result.first_day}, and a case belongs to the {window} "
            "in which it was opened. Choose another with --as-of DATE."
        )
        return replace(result, notes=(*result.notes, note))
    return result


def refusals(result: Board) -> dict[str, int]:
    """How many lines of the window did not count, for each reason."""
    tally = result._tally
    reasons = tally.since(result._start).filter(~pl.col("counted"))["reason"].value_counts()
    return dict(sorted((str(tally.reasons[code]), lines) for code, lines in reasons.iter_rows()))


def _facts(rules: BoardRules, source: AnySource, league: Any, reading: Mapping[str, Any]) -> Facts:
    if league is None:
        options = rules.read.updated(reading)
        if isinstance(rules, LeagueTable):
            return results_of(rules, read(source, **options.given()))
        if unused := [name for name in ("lower_wins", "dnf", "team_separator") if name in options.given()]:
            raise UsageError(f"{unused[0]} is an option for games, and this board counts activities. Leave it out.")
        facts = read_facts(rules, source, options)
        if isinstance(rules, ActivityRules) and rules.banned:
            _warn_of_idle_bans(rules.banned, facts.labels["player"].to_list())
        return facts
    if given := ReadOptions().updated(reading).given():
        raise UsageError(f"{next(iter(given))} is an option for files, not for a league. Leave it out.")
    return (
        results_of(rules, league.games())
        if isinstance(rules, LeagueTable)
        else league_facts(rules, league.activities())
    )


def _warn_of_idle_bans(banned: Sequence[str], players: list[str]) -> None:
    known = set(map(fold, players))
    for name in banned:
        if fold(name) not in known:
            warn(f"{name!r} is banned, but nobody has that name.{did_you_mean(name, players)}")


def _check_window(window: str) -> None:
    if window not in WINDOWS:
        raise UsageError(f"window is {window!r}. Choose one of: {', '.join(WINDOWS)}.")
