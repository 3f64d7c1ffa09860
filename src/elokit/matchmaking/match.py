"""Who should play whom next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from elokit.engine.pool import Pool
from elokit.engine.queries import standings
from elokit.engine.ratings import Ratings, rated_pools
from elokit.matchmaking.arrange import MOST_PLAYERS, RECENT_GAMES, Arrangement, arrange
from elokit.matchmaking.informative import most_informative
from elokit.matchmaking.teams import EXACT_PLAYERS
from elokit.model.arrays import Floats, owners
from elokit.model.errors import UsageError, counted, did_you_mean, warn
from elokit.model.game import Team, team_names
from elokit.model.options import refuse_rating_options
from elokit.systems.house import fixed_ratings
from elokit.systems.kernel import RATING

_ROUNDS_RECALLED = 20  # To tell whose turn it is to sit out.
_HINTS = 5  # Each searches the pool's names.


def arranged(
    ratings: Ratings,
    players: Sequence[str],
    *,
    teams: int | None = None,
    size: int | None = None,
    together: Sequence[Team] = (),
    apart: Sequence[Team] = (),
    recent: int = RECENT_GAMES,
    informative: bool = False,
    **others: object,
) -> Arrangement:
    """`elokit.match`, on finished ratings. Any `others` are refused."""
    refuse_rating_options(others)
    names = list(team_names(players)) if len(players) else []
    pool = rated_pools(ratings).pool_of(*(name for name in names if name in ratings))
    if not names:
        table = standings(rated_pools(ratings)).table
        names = [name for name, rank in zip(table["player"], table["rank"], strict=True) if rank is not None]
    rows = _rows(pool, names)
    if informative:
        if teams is not None or size is not None or together or apart:
            raise UsageError("informative picks one pair. Leave out teams, size, together and apart.")
        found = _one_pair(pool, rows)
    else:
        found = arrange(
            {name: row[RATING] for name, row in rows.items()},
            games=_latest_games(pool, names, recent),
            team_count=teams,
            size=size,
            together=together,
            apart=apart,
            recent=recent,
            naming=pool.state.naming,
        )
    if teams is not None and not found.is_exact:
        warn(f"Above {EXACT_PLAYERS} players the split comes from a heuristic search, and is not proven the fairest.")
    return _with_newcomers_marked(found, pool)


def _with_newcomers_marked(found: Arrangement, pool: Pool) -> Arrangement:
    bots = fixed_ratings(pool.rules, pool.state.naming)
    notes = [
        note
        if pool.key(name) in pool.state.codes or pool.key(name) in bots
        else ", ".join(filter(None, ["newcomer", note]))
        for name, note in zip(found.table["player"], found.table["note"], strict=True)
    ]
    return replace(found, table=found.table | {"note": notes})


def _rows(pool: Pool, names: Sequence[str]) -> dict[str, Floats]:
    """Each player's row, under the name that the pool knows."""
    state, rows, seen, unknown = pool.state, {}, set(), count()
    for name in names:
        if pool.key(name) in seen:
            raise UsageError(f"{name!r} is named twice. Name each player once.")
        seen.add(pool.key(name))
        code = state.codes.get(pool.key(name))
        row = pool.rules.newcomer() if code is None else state.rows[code].copy()
        if pool.key(name) in (bots := fixed_ratings(pool.rules, pool.state.naming)):
            row[RATING] = bots[pool.key(name)]
        elif code is None or np.isnan(row[RATING]):
            row[RATING] = _newcomer_rating(pool)
            hint = did_you_mean(name, state.names) if code is None and next(unknown) < _HINTS else ""
            warn(f"{name!r} has no rating, and is taken as a newcomer at {row[RATING]:.0f}.{hint}")
        rows[name if code is None else state.names[code]] = row
    return rows


def _newcomer_rating(pool: Pool) -> float:
    """Where the rules give newcomers no rating, as FIDE's do not, the middle of the pool stands in."""
    start: float | None = pool.rules.start
    if start is not None:
        return start
    ratings = pool.state.rows[:, RATING]
    return 1500.0 if np.isnan(ratings).all() else float(np.nanmedian(ratings))


def _one_pair(pool: Pool, rows: dict[str, Floats]) -> Arrangement:
    if not 2 <= len(rows) <= MOST_PLAYERS:
        raise UsageError(f"cannot choose among {counted(len(rows), 'player')}. Name 2 to {MOST_PLAYERS:,}.")
    names = sorted(rows, key=lambda name: (-rows[name][RATING], pool.key(name)))
    first, second, expected = most_informative(pool, names, np.array([rows[name] for name in names]))
    pair = arrange({names[index]: rows[names[index]][RATING] for index in (first, second)}, naming=pool.state.naming)
    summary = f"This comparison would teach the most. {names[first]} is expected to score {expected:.0%}."
    return replace(pair, summary=summary)


def _latest_games(pool: Pool, names: Sequence[str], recent: int) -> Iterator[list[list[str]]]:
    """The last few games of each of these players, newest first. Counted results have no order, so none is recent."""
    games = pool.games if pool.games.forfeit is None else pool.games.take(~pool.games.forfeit)
    if pool.rules.takes_counts and games.count is not None:
        return
    codes = [pool.codes[key] for key in map(pool.key, names) if key in pool.codes]
    seats = np.flatnonzero(np.isin(games.player, codes))
    seats = seats[np.argsort(games.player[seats], kind="stable")]
    players = games.player[seats]
    is_recent = np.searchsorted(players, players, "right") - np.arange(len(seats)) <= max(recent, _ROUNDS_RECALLED)
    for game in np.unique(owners(games.first_seats)[seats[is_recent]])[::-1].tolist():
        yield [games.team(side) for side in games.sides(game)]
