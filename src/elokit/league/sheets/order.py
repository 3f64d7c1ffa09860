"""Putting a sheet's games in the sheet's order, among the league's others.

Games are ordered by `at`, then by number. `at` is the game's time, unless it has been lowered by the least that a float
can be, to put the game before one of the same time that was entered earlier.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from elokit.league.store.codec import Stored

BEFORE_ALL_DATES = -1e18


def in_order_of_play(games: Sequence[Stored]) -> list[Stored]:
    """As `Games.in_order` has it: by time, with an undated game keeping its place."""
    dated = iter(sorted((game for game in games if game.time is not None), key=lambda game: game.time or 0))
    return [game if game.time is None else next(dated) for game in games]


def arranged(live: Sequence[Stored], wanted: Sequence[Stored], settled: set[str]) -> dict[str, float]:
    """The new `at` of each game that must move for the games `wanted` to come in that order.

    `live` has all of the league's games, in order. Those of `wanted` that are `settled` share out the places that they
    hold; each of the rest goes before the next settled one, or else last.
    """
    ours, places = {game.id for game in wanted}, _times_of_places(live)
    runs: list[list[Stored]] = [[]]
    for game in wanted:
        runs[-1].append(game)
        runs += [[]] * (game.id in settled)
    following, placed = iter(runs), []
    for game, time in zip(live, places, strict=True):
        run = next(following) if game.id in settled else [] if game.id in ours else [game]
        placed += [(each, time) for each in run]
    placed += [(each, places[-1]) for each in next(following)]
    is_dated = 2 * sum(game.time is not None for game in wanted) > len(wanted)
    times, last = {}, BEFORE_ALL_DATES
    for game, place in placed:
        if game.id in ours:  # An undated row follows the row above it.
            last = place = game.time if game.time is not None else last if is_dated else max(last, place)
        times[game.id] = place
    return _places(sorted((game for game, _ in placed), key=lambda game: times[game.id]))


def _times_of_places(live: Sequence[Stored]) -> list[float]:
    """An undated game stands at the time of the dated one before it."""
    found = [BEFORE_ALL_DATES]
    for game in live:
        found.append(found[-1] if game.time is None else game.time)
    return found[1:]


def _places(games: Sequence[Stored]) -> dict[str, float]:
    """Changes to `at` that make these games sort as they stand."""
    at, floor = [], BEFORE_ALL_DATES
    for game in games:
        floor = floor if game.time is None else game.at
        at.append(game.at if floor == BEFORE_ALL_DATES else max(game.at, floor))
    for index in reversed(range(len(games) - 1)):
        limit = at[index + 1]
        is_earlier = games[index].number < games[index + 1].number
        at[index] = min(at[index], limit if is_earlier else math.nextafter(limit, -math.inf))
    return {game.id: place for game, place in zip(games, at, strict=True) if place != game.at}


def out_of_order(games: Sequence[Stored]) -> list[str]:
    """The fewest of these games that must move for the league to have them in this order."""
    ends: list[tuple[float, int]] = []
    by_length: dict[int, list[int]] = defaultdict(list)
    for index, game in enumerate(games):
        length = bisect_left(ends, game[:2])
        ends[length : length + 1] = [game[:2]]
        by_length[length].append(index)
    kept, limit = set(), len(games)
    for length in reversed(range(len(ends))):
        limit = by_length[length][bisect_left(by_length[length], limit) - 1]
        kept.add(limit)
    return [game.id for index, game in enumerate(games) if index not in kept]
