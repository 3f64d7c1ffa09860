"""Every point that entered or left the active pool."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain

import numpy as np

from elokit.analysis.health.careers import Careers
from elokit.analysis.health.finding import Finding
from elokit.engine.replay import Cursor, Replay
from elokit.model.arrays import Floats
from elokit.model.errors import counted
from elokit.systems.kernel import RATING
from elokit.systems.terms import Terms

NOTABLE_DRIFT = 15.0
_MOST_SEATS_ITEMISED = 200_000  # Naming the causes takes an interpreted replay.
_NOISE = 1e-4

# The causes that kernels record under a name of their own.
_CAUSES = {
    "floor": "floors",
    "own_floor": "floors",
    "rounding": "rounding",
    "protected": "protected matches",
    "performance": "newcomers rated by performance",
    "bonus": "bonus points",
}
_UNEQUAL = "unequal stakes (K, uncertainty or team size)"
_BETWEEN = "resets between games (new seasons or starting ratings)"
_LEAVERS = "players who left"


@dataclass(frozen=True)
class Account:
    """joined + sum(created) - left = held"""

    joiners: int
    joined: float
    created: dict[str, float]
    leavers: int
    left: float
    active: int
    held: float


def account(careers: Careers) -> Account:
    """Each player's rating is followed from nothing to its end, and each step along the way is booked once."""
    pool, output, seats = careers.pool, careers.output, careers.order
    player, period = pool.rated.player[seats], careers.game[seats]
    if len(pool.replay.bounds):
        period = np.searchsorted(pool.replay.bounds, period, "right")
    opens = (np.diff(player, prepend=-1) != 0) | (np.diff(period, prepend=-1) != 0)  # A period changes a rating once.
    player, before, after = player[opens], output.before[seats[opens]], output.after[seats[opens]]
    earlier = np.where(np.diff(player, prepend=-1) != 0, math.nan, np.roll(after, 1))
    final = np.full(len(careers.counts), math.nan)
    final[[pool.codes[key] for key in pool.state.codes]] = pool.state.rows[:, RATING]
    latest, closes = np.full(len(final), math.nan), np.diff(player, append=-1) != 0
    latest[player[closes]] = after[closes]
    active = np.where(careers.gone, math.nan, final)

    old, new = np.concatenate([before, earlier, latest, final]), np.concatenate([after, before, final, active])
    joined, left = new[np.isnan(old) & ~np.isnan(new)], old[~np.isnan(old) & np.isnan(new)]
    created = _itemised(pool.replay, _total((new - old)[: len(before)])) | {
        _BETWEEN: _total((new - old)[len(before) :])
    }
    return Account(
        joiners=len(joined),
        joined=_total(joined),
        created={cause: points for cause, points in created.items() if abs(points) > _NOISE},
        leavers=len(left),
        left=_total(left),
        active=int(np.count_nonzero(~np.isnan(active))),
        held=_total(active),
    )


def _total(values: Floats) -> float:
    return math.fsum(values[~np.isnan(values)].tolist())


def _itemised(replay: Replay, in_games: float) -> dict[str, float]:
    if abs(in_games) <= _NOISE:
        return {}
    if len(replay.games.player) > _MOST_SEATS_ITEMISED:
        return {"games (unequal stakes, floors and rounding together)": in_games}
    cursor, causes = Cursor(replay), defaultdict[str, float](float)
    for period in range(replay.period_count):
        cursor.advance(period + 1, terms=(terms := Terms()))
        for term in chain.from_iterable(terms.by_player.values()):
            if term.kind in _CAUSES and term.points is not None and math.isfinite(term.points):
                causes[_CAUSES[term.kind]] += term.points
    return {**causes, _UNEQUAL: in_games - math.fsum(causes.values())}


def drift(books: Account) -> list[Finding]:
    if not books.active:
        return []
    entry, mean = books.joined / books.joiners, books.held / books.active
    if abs(mean - entry) < NOTABLE_DRIFT:
        return []
    causes = books.created | {_LEAVERS: books.leavers * entry - books.left}
    shares = {cause: points / books.active for cause, points in causes.items()}
    named = [f"{cause} {shares[cause]:+.0f}" for cause in sorted(shares, key=lambda cause: -abs(shares[cause]))]
    detail = (
        f"Active players average {mean:.0f}, which is {abs(mean - entry):.0f} {'above' if mean > entry else 'below'} "
        f"the {entry:.0f} at which players joined: {'; '.join(n for n in named if not n.endswith(('+0', '-0')))}."
    )
    return [Finding("inflation" if mean > entry else "deflation", detail)]


def statement(books: Account) -> list[Finding]:
    """The points of the `account` lines add up to those of the `balance` line."""

    def averaging(points: float, players: int) -> str:
        return f", averaging {points / players:.1f}" if players else ""

    lines = [(f"{counted(books.joiners, 'player')} joined{averaging(books.joined, books.joiners)}.", books.joined)]
    lines += [
        (f"{'Added' if points > 0 else 'Removed'} by {cause}.", points) for cause, points in books.created.items()
    ]
    if books.leavers:
        lines.append((f"{counted(books.leavers, 'player')} left{averaging(books.left, books.leavers)}.", -books.left))
    held = f"Held by {counted(books.active, 'active player')}{averaging(books.held, books.active)}."
    return [
        *(Finding("account", text, points=points) for text, points in lines),
        Finding("balance", held, points=books.held),
    ]
