"""The all-time list: each player's highest rating, when it came, and whether it can be trusted."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from elokit.engine.history import seat_values
from elokit.engine.pool import Pool
from elokit.engine.standings import known_values
from elokit.model.arrays import Flags, Floats, Ints, offsets, owners
from elokit.model.errors import UsageError, warn
from elokit.model.games import Games
from elokit.model.remedies import option
from elokit.model.table import Columns
from elokit.model.times import DAY, day_of
from elokit.systems.bradley_terry.intervals import Fit, sandwich
from elokit.systems.bradley_terry.links import Links, group_sizes
from elokit.systems.bradley_terry.pairs import Pairs
from elokit.systems.kernel import GAMES, LN_10

_ERA = 4 * 365.25 * DAY  # A peak is judged by the games of its own era and of the two beside it.
_MOST_DOUBT = 50.0  # In points, about the level of a player's whole company. Our own choice.


def peaks(pool: Pool) -> Columns:
    """A row for each player, highest first. A peak that cannot be trusted has a status, and comes last with no rank."""
    if not pool.rules.has_past:
        raise UsageError(f"{pool.rules.name or pool.rules.system} has no past, so no peaks. Use {option(rules='whr')}.")
    games, values = pool.games, seat_values(pool)
    game = owners(games.first_seats)
    rating = values.after if pool.unrated is None else np.where(pool.unrated[game], math.nan, values.after)
    seats, played, is_provisional = _peak_seats(pool, rating)
    eras = np.zeros(len(games), int) if games.time is None else np.nan_to_num(games.time // _ERA).astype(int)
    is_loose, field = _company(games, eras, rating, seats)
    order = np.lexsort((-rating[seats], is_provisional | is_loose))
    seats, marks = seats[order], {"provisional": is_provisional[order], "barely linked": is_loose[order]}
    status = [", ".join(word for word, marked in marks.items() if marked[row]) for row in range(len(seats))]
    ranked = -rating[seats[: status.count("")]]
    _tell_of_eras(games, eras[game], rating)
    return {
        "rank": (np.searchsorted(ranked, ranked) + 1).tolist() + [None] * (len(seats) - len(ranked)),
        "player": [games.names[code] for code in games.player[seats].tolist()],
        "peak": rating[seats].tolist(),
        **({} if np.isnan(values.deviation).all() else {"deviation": known_values(values.deviation[seats])}),
        "date": [day_of(games.time_of(each)) for each in game[seats].tolist()],
        "games": played[order].astype(int).tolist(),
        "above_field": (rating[seats] - field[order]).tolist(),
        "status": status,
    }


def _peak_seats(pool: Pool, rating: Floats) -> tuple[Ints, Floats, Flags]:
    """Each player's best seat, by then no longer provisional if ever: with their games so far, and whether it was."""
    games, seats = pool.games, np.flatnonzero(~np.isnan(rating))
    seats = seats[np.argsort(games.player[seats], kind="stable")]
    player = games.player[seats]
    ends = offsets(np.bincount(player, minlength=len(games.names)))[1:]
    rows = pool.final_rows[player]
    rows[:, GAMES] -= ends[player] - 1 - np.arange(len(seats))  # As it stood after that game.
    is_provisional = pool.rules.provisional(rows, math.nan)
    order = np.lexsort((-rating[seats], is_provisional, player))
    best = order[np.diff(player[order], prepend=-1) > 0]
    return seats[best], rows[best, GAMES], is_provisional[best]


def _company(games: Games, eras: Ints, rating: Floats, seats: Ints) -> tuple[Flags, Floats]:
    """For each seat: whether its player was barely linked to the rest then, and the median rating of those playing."""
    is_loose, field = np.zeros(len(seats), bool), np.zeros(len(seats))
    era_of_seat = eras[owners(games.first_seats)]
    for era in np.unique(era_of_seat[seats]).tolist():
        peaked = era_of_seat[seats] == era
        doubt = _doubt_about_level(games.take(np.abs(eras - era) <= 1))
        is_loose[peaked] = doubt[games.player[seats[peaked]]] > _MOST_DOUBT
        field[peaked] = np.nanmedian(rating[era_of_seat == era])
    return is_loose, field


def _doubt_about_level(games: Games) -> Floats:
    """By player, in points: the error of their rating against the pool's mean, less what their own games explain.

    That depends only on who met whom, so every game is taken as a draw. Outside the largest group it is infinite.
    """
    present, player = np.unique(games.player, return_inverse=True)
    size, follows = len(present), np.diff(owners(games.first_seats)) == 0
    first, second = np.sort([player[:-1][follows], player[1:][follows]], axis=0)
    keys, count = np.unique(first * size + second, return_counts=True)
    pairs = Pairs(size, keys // size, keys % size, np.outer(count, (0.0, 1.0, 0.0)), np.ones(len(keys)))
    links = Links.of(pairs)
    variance = sandwich(Fit(pairs, links, 1.0, np.zeros(size), links.centre())) ** 2 - 4 / pairs.totals(pairs.games)
    sizes, doubt = group_sizes(links.island), np.full(len(games.names), math.inf)
    doubt[present] = np.where(sizes == sizes.max(), 400 / LN_10 * np.sqrt(np.maximum(variance, 0)), math.inf)
    return doubt


def _tell_of_eras(games: Games, era_of_seat: Ints, rating: Floats) -> None:
    eras: Sequence[int] = np.unique(era_of_seat[~np.isnan(rating)]).tolist()
    if len(eras) > 2:
        fields = {era: float(np.nanmedian(rating[era_of_seat == era])) for era in eras}
        low, high = (
            f"{fields[era]:.0f} around {1972 + 4 * era}"
            for era in (min(fields, key=fields.__getitem__), max(fields, key=fields.__getitem__))
        )
        warn(
            "Eras are linked only by the players who span them, so a peak shows dominance at the time, and not who "
            f"would win today. The median rating of those playing ranged from {low} to {high}: "
            "above_field measures each peak from the median of its own time."
        )
