"""`solve`, for games that come in batches."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from elokit.engine.islands import islands_in_words
from elokit.engine.job import Job, check_follows, resumed
from elokit.engine.pool import Pool
from elokit.engine.snapshot import SavedPool, Snapshot
from elokit.engine.streaming.checks import Checks
from elokit.engine.streaming.order import OutOfOrderError, WholeNeededError, in_date_order, sorted_on_disk
from elokit.engine.streaming.pools import CountingPool, GrowingPool, Pace, ReplayingPool
from elokit.model import progress
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.remarks import Remarks, held_warnings
from elokit.model.times import end_of
from elokit.systems.base import Rewind


class Batches(Protocol):
    def __iter__(self) -> Iterator[Games]:
        """Checked games in order of entry, from the first each time."""

    def games_expected(self) -> float:
        """A guess at the number in all."""


class Streamed(NamedTuple):
    """The pools' states are the true ones, but their games are only the last period's, or a fit's counts."""

    job: Job
    pools: dict[str, Pool]
    rated_games: dict[str, int]  # By pool.
    warnings: list[str]


def solve_in_batches(job: Job, batches: Batches, executor: Executor | None = None) -> Streamed:
    """What `solve` would find if the batches were `job.games`. Raises `WholeNeededError` if that cannot be done."""
    needs_order = job.rules.rewind is not Rewind.REFIT or job.as_of is not None
    try:
        run = _Run(job, batches)
        run.rate(in_date_order(run.checked) if needs_order else run.checked)
    except OutOfOrderError:
        run = _Run(job, batches)
        run.rate(sorted_on_disk(run.checked))
    return run.finished(executor)


class _Run:
    def __init__(self, job: Job, batches: Batches) -> None:
        self._job, self._checks, self._pace = job, Checks(job), Pace(batches.games_expected)
        self.checked = self._checks.passed(batches)
        self._saved = {fold(name): (name, pool) for name, pool in (job.earlier.pools if job.earlier else {}).items()}
        self._pools: dict[str, GrowingPool] = {}
        self._latest, self._on_resuming = math.nan, Remarks()

    def rate(self, batches: Iterable[Games]) -> None:
        end, is_past_end = math.inf if self._job.as_of is None else end_of(self._job.as_of), False
        for batch in batches:  # To the last, for its faults, and in case it holds early games.
            if is_past_end:
                continue
            is_past_end = batch.latest > end
            games = batch.until(end).compacted() if is_past_end else batch
            self._latest = float(np.fmax(self._latest, games.latest))
            with progress.only(progress.COMPILING), held_warnings() as warnings:
                for key, (name, part) in self._job.divided(games).items() if len(games) else ():
                    self._add(key, name, part)
            self._on_resuming.add(warnings)

    def _add(self, key: str, name: str, games: Games) -> None:
        name, saved = self._saved.get(key, (name, None))
        if key not in self._pools:
            rules, opening = self._job.rules, self._job.opening(name, games, saved)
            if opening.naming != games.naming:
                raise WholeNeededError
            is_fit = rules.rewind is Rewind.REFIT
            pool = CountingPool(rules, name, opening) if is_fit else ReplayingPool(rules, name, opening, self._pace)
            self._pools[key], games = pool, resumed(saved, games) if saved else games
        elif saved:
            check_follows(saved, games)
            is_among_saved = games.time is not None and (games.time < saved.open_games.latest).any()
            if is_among_saved and self._job.rules.rewind is not Rewind.REFIT:
                raise WholeNeededError
        self._pools[key].add(games)

    def finished(self, executor: Executor | None) -> Streamed:
        job, warnings = self._job, [*self._checks.warnings(), *self._on_resuming]
        if not self._pools:
            raise WholeNeededError
        idle = job.pools()  # As the job has no games: those that saved state and starts name.
        blank = next(iter(idle.values()))
        now = float(np.fmax(blank.now, self._latest))
        pools = {
            name: replace(pool, now=now)
            for name, pool in idle.items()
            if fold(name) not in self._pools and (name or "" in self._saved)
        }
        counts = {name: len(pool.rated) for name, pool in pools.items()}
        closed_at = {name: pool.closed_at for name, pool in self._saved.values()}
        for key in sorted(self._pools, key=lambda key: self._pools[key].name):
            grown = self._pools.pop(key)
            name = grown.name
            pool = pools[name] = Pool(job.rules, grown.open_games(), grown.closed(), name, now, clock=blank.clock)
            state = pool.solved["state"] = pool.solve(executor)
            counts[name] = grown.rated_games
            closed_at[name] = float(np.fmax(closed_at.get(name, math.nan), grown.closed_at))
            on_a_given_scale = grown.opening.names or len(grown.opening.starts) >= len(state.names)
            if not on_a_given_scale and len(groups := grown.islands()) > 1:
                warnings.append((f"In {name}, " if name else "") + islands_in_words(pool.entered, groups))
        # To `Ratings.save`, what has been replayed is like a saved state that the open games go on from.
        earlier = Snapshot(
            job.rules,
            {name: SavedPool(pools[name].opening, job.games, time) for name, time in closed_at.items()},
            job.earlier.starts if job.earlier else (),
        )
        return Streamed(replace(job, earlier=earlier), dict(sorted(pools.items())), counts, warnings)
