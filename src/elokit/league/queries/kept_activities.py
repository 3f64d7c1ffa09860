"""The activities that an open league has read so far, so that a board need fetch only those that came since."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

import sqlalchemy as sa

from elokit.league.store.schema import log
from elokit.league.store.statements import Prepared
from elokit.league.store.transaction import Transaction
from elokit.league.writes import activities, results

if TYPE_CHECKING:
    import polars as pl

_HARMLESS = {action.name for action in (activities.ACTIVITY, *results.ACTIONS)}  # They change no earlier activity.
_SINCE = Prepared(sa.select(log.c.action).where(log.c.number > sa.bindparam("after")).distinct())
_MOST_CHUNKS = 64


class KeptActivities:
    """The log says whether they still hold, whichever process wrote to it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries = 0
        self._frame: pl.DataFrame | None = None

    def as_in(self, tx: Transaction) -> pl.DataFrame:
        with self._lock:
            if tx.head.entries < self._entries:  # An older view than another thread's.
                return activities.frame_of(tx)
            actions = set() if self._frame is None else {name for (name,) in tx.rows(_SINCE, after=self._entries)}
            if self._frame is None or not actions <= _HARMLESS:
                self._frame = activities.frame_of(tx)
            elif activities.ACTIVITY.name in actions:
                longer = self._frame.vstack(activities.frame_of(tx, after=self._entries))
                self._frame = longer.rechunk() if longer.n_chunks() > _MOST_CHUNKS else longer
            self._entries = tx.head.entries
            return self._frame.clone()
