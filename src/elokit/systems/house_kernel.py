"""House rules, laid over any system's kernel: bots of a fixed rating, decay when idle, and the visible rank.

The kernel is wrapped only for rules that turn one of them on, so other replays pay nothing.
"""

from __future__ import annotations

import functools
import math
from dataclasses import replace
from typing import Any, NamedTuple

from elokit.model.times import DAY
from elokit.systems.kernel import (
    DEVIATION,
    ESTABLISHED,
    GAMES,
    LAST_PLAYED,
    RATING,
    Array,
    Flat,
    Kernel,
    State,
    has_left,
    jitable,
    time_of,
)
from elokit.systems.terms import Terms

MOVES = ("decay", "visible_before", "visible")  # What house rules leave behind for each seat.
DECAY, VISIBLE_BEFORE, VISIBLE_AFTER = range(len(MOVES))


class House(NamedTuple):
    """The constants of the house rules, as `s.house`. A field of a player's row is -1 where it is not kept."""

    bots: Array  # By player: their row of `bot_rows`, or -1. Empty if there are none.
    bot_rows: Array
    seen_field: int
    decay_days: float
    decay_rate: float
    decay_floor: float
    visible_field: int
    visible_margin: float
    caution: float  # The visible rank follows the rating less so many deviations.
    placement_games: int
    tiers: Array  # Where each tier above the lowest begins, falling.
    moves: Array  # [seat, MOVES]. Empty if they are not wanted.


@functools.cache
def with_house_rules(kernel: Kernel) -> Kernel:
    own_enter, own_step = kernel.enter, kernel.step

    @jitable
    def enter(c: Any, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
        if is_bot(s.house, player):
            reset_bot(s.house, s, player)
        elif s.house.seen_field >= 0:
            decay(s.house, g, s, game, player, terms)
        own_enter(c, g, s, game, player, terms)

    @jitable
    def step(c: Any, g: Flat, s: State, first: int, end: int, terms: Terms | None) -> None:
        h, base, top = s.house, g.seat_start[g.side_start[first]], g.seat_start[g.side_start[end]]
        own_step(c, g, s, first, end, terms)
        if h.visible_field >= 0:
            note_visible(h, g, s, base, top, VISIBLE_BEFORE)
            for game in range(first, end):
                follow_game(h, g, s, game, terms)
            note_visible(h, g, s, base, top, VISIBLE_AFTER)
        if len(h.bots):
            for seat in range(base, top):
                if is_bot(h, g.player[seat]):
                    hold_bot(h, s, g.player[seat], seat - base, terms)

    for function in (enter, step):  # Compiled code is found by name.
        function.__qualname__ += f"_{own_step.__module__.replace('.', '_')}"
    return replace(kernel, enter=enter, step=step, inner=kernel)


@jitable
def is_bot(h: House, player: int) -> bool:
    return len(h.bots) > 0 and bool(h.bots[player] >= 0)


@jitable
def reset_bot(h: House, s: State, player: int) -> None:
    for field in range(s.players.shape[1]):
        s.players[player, field] = h.bot_rows[h.bots[player], field]


@jitable
def hold_bot(h: House, s: State, player: int, seat_in_period: int, terms: Terms | None) -> None:
    reset_bot(h, s, player)
    s.counted[seat_in_period] = False
    if terms is not None:
        terms.by_player[player].clear()
        terms.add(player, "fixed", 0.0, rating=s.players[player, RATING])


@jitable
def decayed(rating: float, idle_days: float, days: float, rate: float, floor: float) -> float:
    """A rating after so many whole days without a game. NaN days, of undated games, cost nothing."""
    if idle_days > days and rating > floor:
        return max(rating - rate * (idle_days - days), floor)
    return rating


@jitable
def decay(h: House, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    """`seen` is the day of the latest game entered: within a period, `last_played` lags behind it."""
    time, seen, played = time_of(g, game), s.players[player, h.seen_field], s.players[player, LAST_PLAYED]
    if math.isnan(time):
        return
    today = time // DAY
    if math.isnan(seen) and not math.isnan(played):
        seen = played // DAY
    s.players[player, h.seen_field] = seen if seen > today else today
    was = s.players[player, RATING]
    now = decayed(was, today - seen, h.decay_days, h.decay_rate, h.decay_floor)
    if now < was:
        s.players[player, RATING] = now
        if h.visible_field >= 0:
            s.players[player, h.visible_field] += now - was
        if len(h.moves):
            for seat in range(g.seat_start[g.side_start[game]], g.seat_start[g.side_start[game + 1]]):
                if g.player[seat] == player:
                    h.moves[seat, DECAY] = now - was
        if terms is not None:
            terms.add(player, "decay", now - was, idle=today - seen, days=h.decay_days, rate=h.decay_rate)


@jitable
def note_visible(h: House, g: Flat, s: State, base: int, top: int, column: int) -> None:
    if len(h.moves):
        for seat in range(base, top):
            is_shown = not is_bot(h, g.player[seat])
            h.moves[seat, column] = s.players[g.player[seat], h.visible_field] if is_shown else math.nan


@jitable
def follow_game(h: House, g: Flat, s: State, game: int, terms: Terms | None) -> None:
    leaders, last = 0, 1
    for side in range(g.side_start[game], g.side_start[game + 1]):
        leaders, last = leaders + int(g.place[side] == 1), max(last, g.place[side])
    for side in range(g.side_start[game], g.side_start[game + 1]):
        for seat in range(g.seat_start[side], g.seat_start[side + 1]):
            won = leaders == 1 and g.place[side] == 1 and not has_left(g, seat)
            lost = (last > 1 and g.place[side] == last) or has_left(g, seat)
            follow(h, s, g.player[seat], won, lost, terms)


@jitable
def follow(h: House, s: State, player: int, won: bool, lost: bool, terms: Terms | None) -> None:
    """The visible number trails the rating, but holds on an outright win, and at the foot of its tier."""
    was, target = s.players[player, h.visible_field], s.players[player, RATING]
    if h.caution:
        target -= h.caution * s.players[player, DEVIATION]
    shown = max(was, target) if won else target
    if lost and h.caution:  # Any game narrows the interval, but last place should not look like a reward.
        shown = min(was, target)
    if s.players[player, GAMES] >= h.placement_games or s.players[player, ESTABLISHED]:
        for tier in range(len(h.tiers)):
            if was >= h.tiers[tier] and target > h.tiers[tier] - h.visible_margin:
                shown = max(shown, h.tiers[tier])
    s.players[player, h.visible_field] = shown
    if terms is not None:
        _record_visible(h, player, was, shown, target, terms)


def _record_visible(h: House, player: int, was: float, shown: float, target: float, terms: Terms) -> None:
    if shown != was:
        terms.add(player, "visible_moved", was=was, shown=shown)
    if shown != target and not any(term.kind == "visible" for term in terms.by_player[player]):
        hidden = "the cautious estimate" if h.caution else "the hidden rating"
        terms.add(player, "visible", shown=shown, hidden=hidden, rating=target)
