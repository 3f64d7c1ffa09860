"""The leaderboard."""

from __future__ import annotations

import datetime
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from elokit.engine.pool import PoolState
from elokit.model.arrays import Floats
from elokit.model.names import Naming
from elokit.model.table import Columns
from elokit.model.zones import day_in
from elokit.systems.base import RatingRules
from elokit.systems.kernel import DRAWS, EARLIER_RATING, GAMES, LAST_PLAYED, LOSSES, PEAK, RATING, WINS

_COUNTS = {"games": GAMES, "wins": WINS, "draws": DRAWS, "losses": LOSSES}


@dataclass(frozen=True, kw_only=True)
class Rating:
    """One player's row of the standings.

    Attributes:
        rank: 1 for the best, shared by equal ratings. None for someone inactive, unrated or in placement.
        rating: NaN for a player whom the rules leave unrated.
        games: The rated games played, of which `wins`, `draws` and `losses` are the record.
        peak: The highest rating held. None under a fit, which has no past.
        change: The movement on `last_played`, the player's last day of play. None under a fit.
        status: Words such as "provisional" or "inactive", joined by commas; usually empty.
        tier: The name of the player's band, if the rules have tiers.
        deviation: How unsure the rating is, if the rules say. `lower` and `upper` bound a 95% interval.
        extra: The columns that are the system's own, such as volatility.
    """

    rank: int | None
    player: str
    rating: float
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


def rating_from(row: Mapping[str, Any]) -> Rating:
    extra: dict[str, Any] = dict(row, rating=math.nan if row["rating"] is None else row["rating"])
    common = {name: extra.pop(name) for name in Rating.__annotations__ if name in extra}
    return Rating(**common, extra=extra)


def standings(rules: RatingRules, state: PoolState, now: float, zone: datetime.tzinfo = datetime.UTC) -> Columns:
    """Best first, with equal ratings sharing a rank. Players outside the ranking come last, with none."""
    key = merits_at(rules, state.rows, now)
    unranked = rules.unranked(state.rows, now)
    by_name = np.argsort(np.array([tie_breaker(name, state.naming) for name in state.names], object), kind="stable")
    order = by_name[np.lexsort((-key[by_name], unranked[by_name]))]
    ranked = -key[order[: len(order) - int(unranked.sum())]]
    ranks = (np.searchsorted(ranked, ranked) + 1).tolist()
    return {
        "rank": ranks + [None] * (len(order) - len(ranks)),
        "player": [state.names[code] for code in order.tolist()],
        **row_columns(rules, state.rows[order], now, zone),
    }


def merits_at(rules: RatingRules, rows: Floats, now: float) -> Floats:
    """What the standings are sorted by. It is rounded, so that noise breaks no tie."""
    merits = rules.ranked_at(rules.as_at(rows, now), now)
    rounded: Floats = np.where(np.isnan(merits), -math.inf, merits).round(9)
    return rounded


def tie_breaker(name: str, naming: Naming) -> str:
    """Equal merits are listed in the order of this. A league indexes it, so it is kept short."""
    return f"{name.casefold()}\0{name[:100]}" if naming.exact else name.casefold()


def row_columns(rules: RatingRules, rows: Floats, now: float, zone: datetime.tzinfo = datetime.UTC) -> Columns:
    """The standings' columns that come from players' rows alone."""
    change, played_to = rows[:, RATING] - rows[:, EARLIER_RATING], rows[:, RATING]
    rows = rules.as_at(rows, now)
    columns: Columns = {"rating": known_values(rows[:, RATING])}
    if rules.tiers:
        columns["tier"] = tiers_at(rules, rows, now)
    if "decay" in rules.moves():
        columns["decay"] = known_values(rows[:, RATING] - played_to)
    columns |= {name: known_values(values) for name, values in rules.measures(rows, now).items()}
    columns |= {name: rows[:, column].astype(np.int64).tolist() for name, column in _COUNTS.items()}
    times, time_codes = np.unique(rows[:, LAST_PLAYED], return_inverse=True)
    days = [day_in(time, zone) for time in times.tolist()]
    return columns | {
        "peak": known_values(rows[:, PEAK]),
        "change": known_values(change),
        "last_played": [days[code] for code in time_codes.tolist()],
        "status": _statuses(rules, rows, now),
    }


def _statuses(rules: RatingRules, rows: Floats, now: float) -> list[str]:
    marks = {
        "unrated": np.isnan(rows[:, RATING]),
        "placement": rules.in_placement(rows),
        "provisional": rules.provisional(rows, now) & ~np.isnan(rows[:, RATING]) & ~rules.in_placement(rows),
        "inactive": rules.inactive(rows, now),
        **rules.remarks(rows, now),
    }
    status = [""] * len(rows)
    for word, marked in marks.items():
        for row in np.flatnonzero(marked).tolist():
            status[row] = f"{status[row]}, {word}" if status[row] else word
    return status


def tiers_at(rules: RatingRules, rows: Floats, now: float) -> list[str | None]:
    """Of rows that `as_at` has brought up to `now`."""
    return tiers(rules, np.where(rules.in_placement(rows), math.nan, rules.ranked_at(rows, now)))


def tiers(rules: RatingRules, ratings: Floats) -> list[str | None]:
    names = sorted(rules.tiers, key=rules.tiers.__getitem__)
    bands = np.searchsorted([rules.tiers[name] for name in names[1:]], ratings, "right")
    return [None if math.isnan(r) else names[band] for r, band in zip(ratings.tolist(), bands.tolist(), strict=True)]


def known_values(values: Floats) -> list[Any]:
    """A column's cells, with None in place of NaN."""
    return [None if value != value else value for value in values.tolist()]
