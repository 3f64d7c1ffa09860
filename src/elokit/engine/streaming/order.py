"""Batches in order of date, as `Games.in_order` would put them all."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from elokit.engine.streaming.shelf import Shelf, trimmed
from elokit.model.games import Games

_MOST_BATCHES_HELD = 4
_PIECES_A_BATCH = 32


class WholeNeededError(Exception):
    """Batches would not give the answer that the games give whole."""


class OutOfOrderError(Exception):
    """A game is earlier than one that has been rated."""


def in_date_order(batches: Iterable[Games]) -> Iterator[Games]:
    """One batch is held back, so that games which are only a little late still find their places."""
    held, released, largest = None, -math.inf, 0
    for batch in batches:
        earliest = math.inf if batch.time is None else np.fmin.reduce(batch.time, initial=math.inf)
        largest = max(largest, len(batch))
        if earliest < released or (held is not None and len(held) > _MOST_BATCHES_HELD * largest):
            raise OutOfOrderError
        if held is not None and held.latest > earliest:
            both = Games.joined([held, batch]).in_order()
            assert both.time is not None
            held, batch = _split(both, int(np.argmax(both.time > earliest)))
        if held is not None and len(held):
            released = np.fmax(released, held.latest)
            yield held
        held = batch.in_order()
    if held is not None:
        yield held


def sorted_on_disk(batches: Iterable[Games]) -> Iterator[Games]:
    """A merge sort. Each batch is sorted and shelved in pieces, which come back in the order of their first games."""
    shelf, firsts, count, largest = Shelf(), [], 0, 0
    for batch in batches:
        if batch.time is None or np.isnan(batch.time).any():  # An undated game keeps its place among all the games.
            raise WholeNeededError
        run = replace(batch, number=np.arange(count, count + len(batch))).in_order()
        count, largest = count + len(run), max(largest, len(run))
        for piece in np.array_split(np.arange(len(run)), min(_PIECES_A_BATCH, len(run))):
            firsts.append((run.time_of(piece[0]), int(run.numbers()[piece[0]]), len(shelf)))
            shelf.add(trimmed(run.take(piece)))
    waiting: list[Games] = []
    enough = largest
    for time, number, index in sorted(firsts):
        if sum(map(len, waiting)) >= enough:
            ready, rest = _before(waiting, time, number)
            waiting, enough = [rest], max(largest, 2 * len(rest))
            yield ready
        waiting.append(shelf[index])
    if waiting:
        yield _before(waiting, math.inf, 0)[0]


def _before(pieces: Sequence[Games], time: float, number: int) -> tuple[Games, Games]:
    """The games that come before this one, in order, and the rest."""
    games = replace(Games.joined(pieces), number=np.concatenate([piece.numbers() for piece in pieces]))
    assert games.time is not None
    count = np.count_nonzero((games.time < time) | ((games.time == time) & (games.numbers() < number)))
    order = np.lexsort((games.numbers(), games.time))
    return games.take(order[:count]).compacted(), trimmed(games.take(order[count:]))


def _split(games: Games, count: int) -> tuple[Games, Games]:
    return games.take(np.arange(count)).compacted(), trimmed(games.take(np.arange(count, len(games))))
