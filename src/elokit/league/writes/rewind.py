"""Brings ratings up to date with the facts: rewind to the earliest period touched, then replay.

Today's game is the case where nothing is rewound. Whenever a short rewind cannot be shown to be exact,
it goes further back: to the pool's beginning, or to the league's.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from elokit.engine.pool import Pool, PoolState
from elokit.league.store import codec, counts, derived, moves, people, seasons, stretches
from elokit.league.store.codec import STORED, Stored
from elokit.league.store.derived import Move, Result
from elokit.league.store.schema import games, results, seats, starts
from elokit.league.store.statements import SEVERAL, Prepared
from elokit.league.store.stretches import Point, Rated
from elokit.league.store.transaction import Transaction
from elokit.league.writes import knock_on, touched_periods
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.start import Start
from elokit.systems.base import RatingRules, Rewind
from elokit.systems.by_event import EventRules

_BEGINNING: Point = (-1e308, 0)

_place = sa.tuple_(results.c.at, results.c.game)
_point = sa.tuple_(sa.bindparam("from_at", type_=sa.Double), sa.bindparam("from_game", type_=sa.Integer))
_in_pool = results.c.pool == sa.bindparam("key")
_joined = results.join(games, games.c.number == results.c.game)
_in_order = sa.select(*STORED).select_from(_joined).where(_in_pool).order_by(results.c.at, results.c.game)
_IN_ORDER = Prepared(_in_order, Stored)
_LAST_RATED_BEFORE = Prepared(
    sa.select(games.c.time, results.c.period, results.c.at, results.c.game)
    .select_from(_joined)
    .where(_in_pool, _place < _point, results.c.seat_rows.is_not(None))
    .order_by(results.c.at.desc(), results.c.game.desc())
    .limit(1)
)
_PERIOD_START = Prepared(
    sa.select(results.c.at, results.c.game).where(
        _in_pool, results.c.period == sa.bindparam("first"), results.c.game == sa.bindparam("first")
    )
)
_SEATED = sa.select(seats.c.game).where(seats.c.player.in_(SEVERAL)).limit(1)
_START_BETWEEN = Prepared(
    sa.select(starts.c.time).where(starts.c.time > sa.bindparam("low"), starts.c.time <= sa.bindparam("high")).limit(1)
)


def rebuild(tx: Transaction) -> list[Move]:
    """Replay the whole league."""
    rows, (entrants, own_starts) = codec.live_rows(tx), codec.stored_starts(tx)
    played = replace(codec.decoded(tx, rows), entrants=entrants)
    at = {row.number: row.at for row in rows}
    before = {key: (pool.name, derived.stored_rows(tx, key)) for key, pool in derived.stored_pools(tx).items()}
    derived.clear(tx)
    for name, was in before.values():
        moves.note(tx, name, was, was, {})
    after = {}
    for name, pool in derived.pools_of(tx, played, own_starts).items():
        state, outcomes = derived.solved(tx, pool, at)
        tx.insert(results, outcomes)
        after[fold(name)] = derived.put(tx, name, state, {})
        before.setdefault(fold(name), (name, {}))
    moved = []
    for key, (name, was) in before.items():
        moved += derived.moves(tx, name, was, after.get(key, {}))
    tx.head.engine, tx.head.pool_label = tx.engine, tx.rules.pool_label(played)
    return moved


def catch_up(tx: Transaction, old: Sequence[Stored], new: Sequence[Stored], was_now: float) -> list[Move]:
    """The games in `old` have gone from the facts, and those in `new` have come. `was_now` is `tx.now` before."""
    rules, gone, come = tx.rules, codec.decoded(tx, old), codec.decoded(tx, new)
    is_same_now = was_now == tx.now or (math.isnan(was_now) and math.isnan(tx.now))
    if (
        tx.head.games <= len(new)
        or any(len(part) and rules.pool_label(part) != tx.head.pool_label for part in (gone, come))
        or (not is_same_now and _has_start_between(tx, was_now, tx.now))
        or any(each.carry != 1 and each.is_due(was_now) != each.is_due(tx.now) for each in seasons.stored_seasons(tx))
    ):
        return rebuild(tx)
    pools, gone_from, come_to = derived.stored_pools(tx), _by_pool(tx, gone), _by_pool(tx, come)
    moved: list[Move] = []
    for key in gone_from | come_to:
        loses, gains = _among(old, gone_from.get(key)), _among(new, come_to.get(key))
        change = _Change(tx, key, tx.rules_of(key), pools.get(key), loses, gains)
        found = change.refit() if change.rules.rewind is Rewind.REFIT else change.replay(gone_from.get(key))
        if found is None:  # The pool is left empty, and only the engine can say which pools there now are.
            return net([*moved, *rebuild(tx)])
        moved += found
    return moved


def after_starts(tx: Transaction, changed: Sequence[Start]) -> list[Move]:
    """Someone who has yet to play can be given a plain starting rating without touching anyone else."""
    if not changed:
        return []
    ids = set(people.find(tx, [start.player for start in changed]).values())
    changes = [_Change(tx, key, tx.rules_of(key), pool) for key, pool in derived.stored_pools(tx).items()]
    is_fit = any(change.rules.rewind is Rewind.REFIT for change in changes)
    if is_fit or any(start.pool or start.date for start in changed) or not tx.head.games or tx.rows_for(_SEATED, ids):
        return rebuild(tx)
    return [move for change in changes for move in change.seed(ids)]


def _by_pool(tx: Transaction, part: Games) -> dict[str, Pool]:
    pools = derived.pools_of(tx, part) if len(part) else {}
    return {fold(name): pool for name, pool in pools.items() if len(pool.entered)}


def net(moves: Iterable[Move]) -> list[Move]:
    """Each player's moves in a pool as one, from the first rating to the last."""
    found: dict[tuple[str, str], Move] = {}
    for move in moves:
        if (first := found.setdefault(move[:2], move)) is not move:
            found[move[:2]] = first._replace(after=move.after)
    return [move for move in found.values() if move.before != move.after]


def _has_start_between(tx: Transaction, one: float, other: float) -> bool:
    """Whether a starting rating falls due between two times. Where either is unknown, any dated one may."""
    low, high = (_BEGINNING[0], -_BEGINNING[0]) if math.isnan(one + other) else sorted((one, other))
    return bool(tx.rows(_START_BETWEEN, low=low, high=high))


@dataclass
class _Change:
    """What one write does to one pool."""

    tx: Transaction
    key: str
    rules: RatingRules
    stored: Any  # Its `StoredPool`, or None if the pool is new.
    old: Sequence[Stored] = ()
    new: Sequence[Stored] = ()

    def replay(self, gone: Pool | None) -> list[Move] | None:
        """`gone` holds the games that the pool loses. None comes back if it is left empty."""
        moved = None
        if self.stored is not None and (gone is None or gone.unrated is None):
            moved = self._by_event(self.rules) if isinstance(self.rules, EventRules) else self._by_order()
        return self._whole() if moved is None else moved

    def seed(self, newcomers: set[int]) -> list[Move]:
        was = derived.stored_rows(self.tx, self.key, newcomers)
        pool = self._pool(
            Games.of([], exact_names=self.tx.naming.exact),
            derived.state_of(self.tx, self.key, {}, self.stored.state),
            newcomers,
        )
        return derived.store(self.tx, pool.name, pool.solve(), was, self.stored.players - len(was))

    def refit(self) -> list[Move] | None:
        """A fit has no order to rewind through, and leaves nothing by game but which pool it is in."""
        tx, key, rules = self.tx, self.key, self.rules
        stretches.drop(tx, key, [row.number for row in self.old])
        tx.insert(results, [Result(key, row.at, row.number) for row in self.new])
        if not self.old and (earlier := counts.stored(tx, key)):
            counted = counts.joined(tx, rules, earlier, counts.of_rows(tx, rules, sorted(self.new)))
        elif rows := tx.rows(_IN_ORDER, key=key):
            counted = counts.of_rows(tx, rules, rows)
        else:
            return None
        counts.store(tx, key, counted)
        pool = self._pool(counted.games, PoolState.empty(rules), None)
        return derived.store(tx, pool.name, pool.solve(), derived.stored_rows(tx, key))

    @property
    def _first_point(self) -> Point:
        return min((row.at, row.number) for row in (*self.old, *self.new))

    def _latest_exact_point(self) -> Point | None:
        """The latest place from which a replay gives what a whole one would, if there is one."""
        tx, point = self.tx, self._first_point
        if self.rules.rewind.has_periods:  # The change may join the period before it.
            for last in tx.rows(_LAST_RATED_BEFORE, **self._from(point)):
                (point,) = tx.rows(_PERIOD_START, key=self.key, first=last.period)
        for kept in tx.rows(_LAST_RATED_BEFORE, **self._from(point)):
            if self._may_cross_a_carry(kept):
                return None
            is_dated = kept.time is not None and all(row.time is not None for row in self.new)
            return None if _has_start_between(tx, kept.time if is_dated else math.nan, tx.now) else point
        return None

    def _may_cross_a_carry(self, kept: Any) -> bool:
        """Whether a season may begin after the game `kept`. It moves everyone, so the replay must then be whole."""
        carries = [each for each in seasons.due_seasons(self.tx, self.key) if each.carry != 1]
        if not carries or kept.time is not None:
            return not all(each.has_begun_by(kept.time) for each in carries)
        since: list[Rated | Stored] = [
            *stretches.from_point(self.tx, self.key, (kept.at, kept.game)),
            *self.old,
            *self.new,
        ]
        return not all(each.surely_holds(row.time, row.number) for each in carries for row in since)

    def _whole(self) -> list[Move] | None:
        """None if the pool is left empty."""
        tx, every = self.tx, stretches.from_point(self.tx, self.key, _BEGINNING)
        if not (rows := self._after_change(every)):
            return None
        pool = self._pool(codec.decoded(tx, rows), PoolState.empty(self.rules), None)
        state, outcomes = derived.solved(tx, pool, {row.number: row.at for row in rows})
        stretches.rewrite(tx, self.key, every, outcomes)
        return derived.store(tx, pool.name, state, derived.stored_rows(tx, self.key))

    def _by_order(self) -> list[Move] | None:
        """None, here and below, if it turns out that the replay must be whole."""
        if (point := self._latest_exact_point()) is None:
            return None
        tx, later = self.tx, stretches.from_point(self.tx, self.key, point)
        # A start may fall due just after an undated game. An amended one shows its old time only among the `old`.
        has_undated = any(row.time is None for row in later) or any(row.time is None for row in self.old)
        if has_undated and _has_start_between(tx, math.nan, math.nan):
            return None
        is_contained = knock_on.is_contained(self.rules)
        rewound = knock_on.reached(tx, self.rules, later, self.old, self.new) if is_contained else later
        return self._in_part(later, rewound, codec.decoded(tx, self._after_change(rewound)))

    def _by_event(self, rules: EventRules) -> list[Move] | None:
        tx = self.tx
        if not tx.rows(_LAST_RATED_BEFORE, **self._from(self._first_point)):
            return None
        if (periods := touched_periods.touched(tx, self.key, rules, self.old, self.new)) is None:
            return None
        concerned: list[Rated | Stored] = [*periods.stored, *self.old, *self.new]
        earliest = min(row.time or 0.0 for row in concerned)
        return None if _has_start_between(tx, earliest, tx.now) else self._in_part(periods.stored, *periods)

    def _in_part(self, later: Sequence[Rated], rewound: Sequence[Rated], played: Games) -> list[Move] | None:
        """Of the `later` results, take back the `rewound` ones, and rate `played` in their place."""
        tx, rated = self.tx, [row.seat_rows for row in rewound if row.seat_rows]
        restored, debuts = derived.rows_before(self.rules, rated) if rated else ({}, set())
        concerned = {*restored, *(tx.player_ids[name] for name in played.names)}
        was = derived.stored_rows(tx, self.key, concerned)
        rows = {player: row for player, row in (was | restored).items() if player not in debuts}
        pool_row = next((row.pool_row for row in later if row.pool_row), self.stored.state)
        pool = self._pool(played, derived.state_of(tx, self.key, rows, pool_row), concerned)
        if any(tx.naming.key(start.player) not in pool.codes for start in pool.opening.starts):
            return None  # Only the games before these can say whether that start gives a rating.
        at = {row.number: row.at for row in rewound} | {row.number: row.at for row in self.new}
        state, outcomes = derived.solved(tx, pool, at)
        if len(rewound) < len(later):
            taken = {row.number for row in rewound}
            outcomes += [stretches.result_of(self.key, row) for row in later if row.number not in taken]
            counted, outcomes = knock_on.recounted(tx, pool, outcomes, later, self.new, self.stored.state)
            state = replace(state, pool=counted)
        stretches.rewrite(tx, self.key, later, outcomes)
        return derived.store(tx, pool.name, state, was, self.stored.players - len(was))

    def _after_change(self, stored: Sequence[Rated]) -> list[Stored]:
        removed = {row.number for row in self.old}
        return sorted([*(codec.as_stored(row) for row in stored if row.number not in removed), *self.new])

    def _pool(self, played: Games, opening: PoolState, concerned: set[int] | None) -> Pool:
        """With nobody named as `concerned`, `played` is all of the pool's games."""
        entrants, own = codec.stored_starts(self.tx, concerned)
        due = [
            start
            for start in ([*entrants, *own] if self.rules.uses_entrants else own)
            if fold(start.pool or self.key) == self.key and self.tx.naming.key(start.player) not in opening.codes
        ]
        name = _by_pool(self.tx, played.take(np.arange(1)))[self.key].name if concerned is None else self.stored.name
        opening = replace(opening, starts=due, naming=self.tx.naming)
        begun = seasons.due_seasons(self.tx, self.key) if concerned is None else ()
        return Pool(self.rules, replace(played, entrants=entrants), opening, name, self.tx.now, seasons=begun)

    def _from(self, point: Point) -> dict[str, Any]:
        return {"key": self.key, "from_at": point[0], "from_game": point[1]}


def _among(rows: Sequence[Stored], pool: Pool | None) -> list[Stored]:
    numbers = set() if pool is None else set(pool.entered.numbers().tolist())
    return [row for row in rows if row.number in numbers]
