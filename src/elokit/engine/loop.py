"""The one replay loop. It is kernel code: see `systems.kernel` for what that allows."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from elokit.model.times import DAY
from elokit.systems.kernel import (
    DEVIATION,
    DRAWS,
    DUELS,
    EARLIER_RATING,
    GAMES,
    LAST_PLAYED,
    LOSSES,
    PEAK,
    RATING,
    SAMPLED_CLOSENESS,
    SAMPLED_DRAWS,
    WINS,
    Array,
    Flat,
    Kernel,
    State,
    jitable,
    time_of,
)

# The tendency to draw needs an extra expectation, so past this many duels only one in 64 is sampled.
_DUELS_ALWAYS_SAMPLED = 20_000
_SEATS_AHEAD = 8


class ReplayOutput(NamedTuple):
    """What a replay leaves behind. Whatever is not wanted is empty."""

    before: Array  # By seat: the rating at the start of the period, after any reversion.
    expected: Array  # By seat: the mean expected score against the other sides.
    after: Array  # By seat: the rating at the end of the period.
    deviation: Array  # By seat, likewise.
    pair_start: Array  # By game: where its pairs begin.
    pairs: Array  # The expected score of side i against side j, for each i < j in turn.
    rows: Array  # By seat: the player's whole row as the period found it. Restoring these rewinds.
    pools: Array  # By game: the pool's row, likewise.
    entered_rows: Array  # By seat: the row at kick-off, after idle time and any new season.
    entered_pools: Array  # By game: the pool's row, likewise.
    moves: Array  # By seat: decay and the visible rank, as house rules write them.


@functools.cache
def loop_for(kernel: Kernel) -> Callable[..., None]:
    enter, expect, step = kernel.enter, kernel.expect, kernel.step

    def replay(
        c: Any, g: Flat, s: State, bounds: Array, first: int, end: int, output: ReplayOutput, terms: Any
    ) -> None:
        """Rate periods first..end-1. Period p is games bounds[p]..bounds[p+1]-1, or game p if there are no bounds."""
        for period in range(first, end):
            low = int(bounds[period]) if len(bounds) else period
            high = int(bounds[period + 1]) if len(bounds) else period + 1
            base, top = first_seat(g, low), first_seat(g, high)
            if top + _SEATS_AHEAD < len(g.player):
                for seat in range(base + _SEATS_AHEAD, top + _SEATS_AHEAD):
                    prefetch(s.players, g.player[seat])
            if len(output.rows):
                keep_rows(g, s, low, high, output.rows, output.pools)
            for game in range(low, high):
                for seat in range(first_seat(g, game), first_seat(g, game + 1)):
                    enter(c, g, s, game, g.player[seat], terms)
            if len(output.entered_pools):
                keep_rows(g, s, low, high, output.entered_rows, output.entered_pools)
            for seat in range(base, top):
                s.before[seat - base] = s.players[g.player[seat], RATING]
                s.counted[seat - base] = True

            for game in range(low, high):
                start, stop = g.side_start[game], g.side_start[game + 1]
                if stop - start == 2 and is_sampled(s):
                    sample_draw(g, s, start, expect(c, g, s, game, start, start + 1))
                if len(output.pairs):
                    pair = output.pair_start[game]
                    for side in range(start, stop):
                        for other in range(side + 1, stop):
                            output.pairs[pair] = expect(c, g, s, game, side, other)
                            pair += 1
                if len(output.expected):
                    for side in range(start, stop):
                        total = 0.0
                        for other in range(start, stop):
                            if other != side:
                                total += expect(c, g, s, game, side, other)
                        for seat in range(g.seat_start[side], g.seat_start[side + 1]):
                            output.expected[seat] = total / (stop - start - 1)

            step(c, g, s, low, high, terms)

            for game in range(low, high):
                tally(g, s, game, base)
            if len(output.after):
                for seat in range(base, top):
                    output.before[seat] = s.before[seat - base]
                    output.after[seat] = s.players[g.player[seat], RATING]
                    output.deviation[seat] = s.players[g.player[seat], DEVIATION]

    return replay


def prefetch(rows: Array, row: int) -> None:
    """Compiled, this asks the processor to fetch a row that will soon be read."""


@jitable
def first_seat(g: Flat, game: int) -> int:
    return g.seat_start[g.side_start[game]]  # type: ignore[no-any-return]


@jitable
def keep_rows(g: Flat, s: State, low: int, high: int, rows: Array, pools: Array) -> None:
    if len(rows):
        for seat in range(first_seat(g, low), first_seat(g, high)):
            for field in range(s.players.shape[1]):
                rows[seat, field] = s.players[g.player[seat], field]
    for game in range(low, high):
        for field in range(len(s.pool)):
            pools[game, field] = s.pool[field]


@jitable
def is_sampled(s: State) -> bool:
    s.pool[DUELS] += 1
    return bool(s.pool[DUELS] <= _DUELS_ALWAYS_SAMPLED or int(s.pool[DUELS]) & 63 == 0)


@jitable
def sample_draw(g: Flat, s: State, side: int, expected: float) -> None:
    if not math.isnan(expected):
        s.pool[SAMPLED_DRAWS] += int(g.place[side] == g.place[side + 1])
        s.pool[SAMPLED_CLOSENESS] += 4 * expected * (1 - expected)


@jitable
def tally(g: Flat, s: State, game: int, base: int) -> None:
    """What every system keeps. In a room, a win is first place alone and a draw a share of it. A leaver loses."""
    start, stop = g.side_start[game], g.side_start[game + 1]
    leaders = 0
    for side in range(start, stop):
        leaders += int(g.place[side] == 1)
    top_result = WINS if leaders == 1 else DRAWS
    time = time_of(g, game)
    rows, is_undated, has_leavers = s.players, math.isnan(time), len(g.left) > 0
    midnight = time if is_undated else math.floor(time / DAY) * DAY
    for side in range(start, stop):
        result = LOSSES + (top_result - LOSSES) * int(g.place[side] == 1)  # No branch: results are a coin toss.
        for seat in range(g.seat_start[side], g.seat_start[side + 1]):
            if s.counted[seat - base]:
                player = g.player[seat]
                rating, peak = rows[player, RATING], rows[player, PEAK]
                last, earlier = rows[player, LAST_PLAYED], rows[player, EARLIER_RATING]
                before = s.before[seat - base]
                rows[player, GAMES] += 1
                rows[player, PEAK] = rating if (rating > peak) | (peak != peak) else peak
                rows[player, EARLIER_RATING] = earlier if last >= midnight else before
                rows[player, LAST_PLAYED] = last if is_undated | (last > time) else time
                rows[player, LOSSES if has_leavers and g.left[seat] else result] += 1
