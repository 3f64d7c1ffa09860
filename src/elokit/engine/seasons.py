"""Seasons: a pool cut down to one of them, its table, and what was carried from one to the next."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from elokit.engine.absentees import with_absentees_reverted
from elokit.engine.pool import Pool, PoolState
from elokit.engine.replay import Cursor
from elokit.engine.standings import known_values, row_columns, standings
from elokit.model.arrays import Floats, owners
from elokit.model.season import Season, Span, first_games, spans_of
from elokit.model.table import Columns, as_rows
from elokit.systems.base import RatingRules

RETIRED, ABSENT = "retired", "did not play"  # For the status column.


def in_season(pool: Pool, seasons: Sequence[Season], span: Span) -> Pool:
    """The pool as it stood at the end of `span`. `seasons` are all of its seasons, due or not."""
    place, games = spans_of(seasons).index(span), pool.entered
    first, end = [0, *first_games(seasons, games), len(games)][place : place + 2]
    has_ended = span.closing in pool.seasons
    games = games.take(np.arange(end)).compacted()
    span = span if has_ended else span._replace(closing=None)
    pool = replace(pool, now=games.latest, clock=None) if has_ended else pool
    return replace(pool, entered=games, seasons=seasons[:place], span=span, first_in_span=first, solved={})


def is_in_span(pool: Pool, numbers: Any) -> Any:
    """Which of these games of the pool are in the season that it was cut down to."""
    return np.isin(numbers, pool.entered.numbers()[pool.first_in_span :])


def table_of(pool: Pool, hidden: Collection[str]) -> Columns:
    """The pool's standings, or its season's. A final table keeps those who have retired since."""
    if pool.span and pool.span.closing:
        hidden = pool.span.closing.retired
    state = with_absentees_reverted(pool.rules, pool.state, pool.rated)
    if hidden:
        gone = set(state.naming.keys(list(hidden)))
        state = _part(state, np.array([key not in gone for key in state.codes], bool))
    return _season_table(pool, state) if pool.span else standings(pool.rules, state, pool.table_time, pool.entered.zone)


def retired_row(rules: RatingRules, name: str, row: Floats, now: float) -> dict[str, Any]:
    """What a hidden player's row of the standings would be, without a rank."""
    return {"rank": None, "player": name} | as_rows(row_columns(rules, row[None], now))[0] | {"status": RETIRED}


def _part(state: PoolState, kept: Any) -> PoolState:
    return replace(state, names=[state.names[code] for code in np.flatnonzero(kept).tolist()], rows=state.rows[kept])


def _season_table(pool: Pool, state: PoolState) -> Columns:
    """Only those who played are ranked. Whether a rating is provisional still goes by all of its games."""
    record = _record(pool)
    played = record["games"][[pool.codes[key] for key in state.codes]] > 0
    table, rest = (
        standings(pool.rules, _part(state, kept), pool.table_time, pool.entered.zone) for kept in (played, ~played)
    )
    blank = [None] * len(rest["player"])
    rest |= {"rank": blank, "change": blank, "status": [ABSENT] * len(blank)}
    columns = table if played.any() else rest
    table = {name: [*table.get(name, ()), *rest.get(name, blank)] for name in columns}
    codes = [pool.codes[pool.key(name)] for name in table["player"]]
    return table | {name: known_values(values[codes]) for name, values in record.items()}


def _record(pool: Pool) -> dict[str, Any]:
    """The season's own columns, by player. In a room, a win is first place alone and a draw is a share of it."""
    games, size = pool.rated, len(pool.games.names)
    side, game = owners(games.seat_start), owners(games.first_seats)
    leaders = np.bincount(owners(games.side_start), games.place == 1, len(games))[game]
    is_first, counts = games.place[side] == 1, is_in_span(pool, games.numbers())
    weight = (counts if games.count is None else counts * games.count)[game]
    kinds = {"games": True, "wins": is_first & (leaders == 1), "draws": is_first & (leaders > 1), "losses": ~is_first}
    record: dict[str, Any] = {
        name: np.bincount(games.player, weight * chosen, size).astype(np.int64) for name, chosen in kinds.items()
    }
    record["peak"] = np.full(size, math.nan)
    if pool.rules.changes_by_game:
        values, seats = pool.rated_seat_values(), counts[game]
        np.fmax.at(record["peak"], games.player[seats], np.fmax(values["before"], values["after"])[seats])
    return record


def carried(pool: Pool) -> list[dict[str, Any]]:
    """A row for each rating that a new season moved, with the index in `pool.games` of the game that follows."""
    if not pool.carries:
        return []
    cursor, rows = Cursor(pool.replay), []
    cursor.advance(pool.replay.period_count)
    cursor.apply_starts(until=pool.now)
    firsts = dict(zip(pool.seasons, first_games(pool.seasons, pool.games), strict=True))
    for season, before, after in cursor.carried:
        for code in np.flatnonzero(np.abs(after - before) > 0).tolist():
            was, now = float(before[code]), float(after[code])
            move = {"player": pool.games.names[code], "before": was, "after": now, "change": now - was}
            rows.append({"index": firsts[season], "game": f"season {season.name}", "date": season.day} | move)
    return [row for row in rows if not pool.span or row["game"] == f"season {pool.span.name}"]
