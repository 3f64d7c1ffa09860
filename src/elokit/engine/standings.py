"""The leaderboard."""

from __future__ import annotations

import datetime
import math
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from elokit.engine.pool import PoolState
from elokit.model.arrays import Floats
from elokit.model.table import Columns
from elokit.model.times import day_of
from elokit.systems.base import RatingRules
from elokit.systems.kernel import DRAWS, EARLIER_RATING, GAMES, LAST_PLAYED, LOSSES, PEAK, RATING, WINS

_COUNTS = {"games": GAMES, "wins": WINS, "draws": DRAWS, "losses": LOSSES}


@dataclass(frozen=True, kw_only=True)
class Rating:
    """One row of the standings. `extra` holds the columns that are the system's own."""

    rank: int | None
    player: str
    rating: float  # NaN for a player whom the rules leave unrated.
    games: int
    wins: int
    draws: int
    losses: int
    peak: float | None
    change: float | None
    last_played: datetime.date | None
    status: str
    tier: str | None = None
    deviation: float | None = None
    lower: float | None = None
    upper: float | None = None
    extra: dict[str, Any] = field(default_factory=dict, hash=False)


def rating_from(row: dict[str, Any]) -> Rating:
    common = {f.name: row.pop(f.name) for f in fields(Rating) if f.name in row}
    if common["rating"] is None:
        common["rating"] = math.nan
    return Rating(**common, extra=row)


def standings(rules: RatingRules, state: PoolState, now: float) -> Columns:
    """Best first, with equal ratings sharing a rank. Players outside the ranking come last, with none."""
    key = np.round(np.nan_to_num(rules.ranked_by(state.rows), nan=-math.inf), 9)  # Noise breaks no tie.
    unranked = rules.unranked(state.rows, now)
    by_name = np.argsort(np.array([name.casefold() for name in state.names], object), kind="stable")
    order = by_name[np.lexsort((-key[by_name], unranked[by_name]))]
    ranked = -key[order[: len(order) - int(unranked.sum())]]
    ranks = (np.searchsorted(ranked, ranked) + 1).tolist()
    return {
        "rank": ranks + [None] * (len(order) - len(ranks)),
        "player": [state.names[code] for code in order.tolist()],
        **row_columns(rules, state.rows[order], now),
    }


def row_columns(rules: RatingRules, rows: Floats, now: float) -> Columns:
    """The standings' columns that come from players' rows alone."""
    columns: Columns = {"rating": _known(rows[:, RATING])}
    if rules.tiers:
        columns["tier"] = tiers(rules, rules.ranked_by(rows))
    columns |= {name: _known(values) for name, values in rules.measures(rows, now).items()}
    columns |= {name: rows[:, column].astype(np.int64).tolist() for name, column in _COUNTS.items()}
    marks = {
        "unrated": np.isnan(rows[:, RATING]),
        "provisional": rules.provisional(rows, now) & ~np.isnan(rows[:, RATING]),
        "inactive": rules.inactive(rows, now),
        **rules.remarks(rows, now),
    }
    status = [""] * len(rows)
    for word, marked in marks.items():
        for row in np.flatnonzero(marked).tolist():
            status[row] = f"{status[row]}, {word}" if status[row] else word
    times, time_codes = np.unique(rows[:, LAST_PLAYED], return_inverse=True)
    days = [day_of(time) for time in times.tolist()]
    return columns | {
        "peak": _known(rows[:, PEAK]),
        "change": _known(rows[:, RATING] - rows[:, EARLIER_RATING]),
        "last_played": [days[code] for code in time_codes.tolist()],
        "status": status,
    }


def tiers(rules: RatingRules, ratings: Floats) -> list[str | None]:
    names = sorted(rules.tiers, key=rules.tiers.__getitem__)
    bands = np.searchsorted([rules.tiers[name] for name in names[1:]], ratings, "right")
    return [None if math.isnan(r) else names[band] for r, band in zip(ratings.tolist(), bands.tolist(), strict=True)]


def _known(values: Floats) -> list[Any]:
    return [None if value != value else value for value in values.tolist()]
