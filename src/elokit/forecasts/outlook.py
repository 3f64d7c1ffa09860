"""The chances of fixtures as one pool's ratings stand, and the fixtures played out from strengths drawn at random."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from elokit.engine.many_kick_offs import FittedKickOffs, SteppedKickOffs, kick_offs
from elokit.engine.memory import RatedPools
from elokit.engine.outcomes import draw_rate_of, duels_in
from elokit.engine.pool import PoolState
from elokit.engine.prediction import blended
from elokit.engine.queries import OVERALL
from elokit.model import progress
from elokit.model.arrays import Floats, Ints
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.table import Columns
from elokit.systems.base import RatingRules
from elokit.systems.kernel import DEVIATION, RATING
from elokit.systems.outcomes import Duels, with_draws

WIN, DRAW, LOSS = range(3)
_CELLS_AT_A_TIME = 250_000
_SUREST = 1e-12
# Gains at which the rules' curve is read, in deviations: close together near zero, and reaching very far.
_GAINS = np.sinh(np.linspace(-10, 10, 301)) / 2


class Outlook:
    """Fixtures of two sides, all rated in `pool`. Like `predict`, it takes each to be played now."""

    def __init__(self, rated: RatedPools, pool: str, fixtures: Games) -> None:
        rules, state = rated.rules_of(pool), _state_of(rated, pool)
        self.pool, self.fixtures = pool, fixtures
        time = None if math.isnan(rated.now) else np.full(len(fixtures), float(math.floor(rated.now)))
        now = replace(fixtures, time=time)
        if rules.duels_only:
            rules.refuse_crowds(fixtures)
        self._start, self._draw_rate = _kick_offs(rules, state, now), draw_rate_of(state)
        self._model = rules.outcome_model() if fixtures.all_duels else None
        self.known = state.names
        keys = zip(fixtures.names, fixtures.player_keys, strict=True)
        self.newcomers = [name for name, key in keys if key not in state.codes]
        self.expected = _with_own_pools(rated, now, self._start.expected)  # NaN where the rules have no rating.

    @cached_property
    def chances(self) -> Floats:
        """[fixture, 3]: the first side's win, draw and loss."""
        return self._model.chances(self._duels) if self._model else with_draws(self.expected, self._draw_rate)

    @property
    def seats(self) -> Floats:
        """[seat, 2]: the rating and its deviation."""
        return self._start.rows[:, [RATING, DEVIATION]]

    def own_columns(self) -> Columns:
        return self._model.columns(self._duels) if self._model else {}

    @property
    def has_doubt(self) -> bool:
        return self._model is not None or bool(self._deviations.any())

    @property
    def has_own_model(self) -> bool:
        return self._model is not None

    def batches(self, runs: int) -> Iterator[int]:
        """`runs` in parts that are small enough to stay in the processor's cache."""
        size = max(1, _CELLS_AT_A_TIME // max(len(self.fixtures), len(self.fixtures.names), 1))
        for done in range(0, runs, size):
            progress.report("Simulating", done, runs)
            yield min(size, runs - done)

    def drawn_expected(self, runs: int, random: np.random.Generator) -> Floats:
        """[run, fixture]. Each run draws everyone's strength once, and then takes it as certain."""
        if self._model:
            chances = self._model.chances(self._drawn_duels(runs, random))
            return chances[..., WIN] + chances[..., DRAW] / 2
        if not self.has_doubt:
            return np.broadcast_to(np.nan_to_num(self.expected, nan=0.5), (runs, len(self.fixtures)))
        fixtures = self.fixtures
        gains = (random.standard_normal((runs, len(fixtures.names))) * self._deviations)[:, fixtures.player]
        if not fixtures.all_duels:
            gains = np.add.reduceat(gains, fixtures.seat_start[:-1], axis=1) / np.diff(fixtures.seat_start)
        leads, log_odds, now = self._curve
        expected: Floats = 1 / (1 + np.exp(-np.interp(now + gains[:, ::2] - gains[:, 1::2], leads, log_odds)))
        return expected

    def played(self, runs: int, random: np.random.Generator) -> tuple[Ints, tuple[Ints, Ints] | None]:
        """[run, fixture]: the first side's WIN, DRAW or LOSS; and both sides' scores, if the rules forecast them."""
        if self._model:
            own, other = self._model.scores(self._drawn_duels(runs, random), random)
            return (own <= other).astype(np.int8) + (own < other), (own, other)
        chances = with_draws(self.drawn_expected(runs if self.has_doubt else 1, random), self._draw_rate)
        luck = random.random((runs, len(self.fixtures)))
        return (luck >= chances[..., WIN]).astype(np.int8) + (luck >= chances[..., WIN] + chances[..., DRAW]), None

    @cached_property
    def _duels(self) -> Duels:
        return duels_in(self.fixtures, self._start.rows, self._start.pools)

    @cached_property
    def _rows(self) -> Floats:
        """By player, as their first fixture finds them."""
        return self._start.rows[np.unique(self.fixtures.player, return_index=True)[1]]

    @cached_property
    def _deviations(self) -> Floats:
        return np.nan_to_num(self._rows[:, DEVIATION], posinf=0)

    def _drawn_duels(self, runs: int, random: np.random.Generator) -> Duels:
        assert self._model
        rows = self._model.drawn(self._rows, random.standard_normal((runs, len(self._rows), 2)))
        return self._duels._replace(rows=rows, first=self.fixtures.player[::2], second=self.fixtures.player[1::2])

    @cached_property
    def _curve(self) -> tuple[Floats, Floats, Floats]:
        """Leads, their log odds, and each fixture's lead. It is read off the rules, so any system will do."""
        certain = _log_odds(np.nan_to_num(self._start.certain(), nan=0.5))
        leads = _GAINS * self._deviations.max()
        evenest = int(np.nanargmin(np.abs(self._start.expected - 0.5)))
        log_odds, distinct = np.unique(_log_odds(self._start.curve(evenest, leads)), return_index=True)
        distinct[0] = distinct[1] - 1  # Of the flat stretch at the bottom, the end that joins the rest.
        return leads[distinct], log_odds, np.interp(certain, log_odds, leads[distinct])


def _log_odds(expected: Floats) -> Floats:
    expected = np.clip(expected, _SUREST, 1 - _SUREST)
    return np.log(expected / (1 - expected))


def _state_of(rated: RatedPools, pool: str) -> PoolState:
    found = next((each for name, each in rated.pools.items() if fold(name) == fold(pool)), None)
    return PoolState.empty(rated.rules_of(pool), (), rated.naming) if found is None else found.state


def _kick_offs(rules: RatingRules, state: PoolState, games: Games) -> SteppedKickOffs | FittedKickOffs:
    newcomer = rules.unfitted(state.rows)
    codes = [state.codes.get(key) for key in games.player_keys]
    rows = np.array([newcomer if code is None else state.rows[code] for code in codes])
    return kick_offs(rules, games, rows, state.pool)


def _with_own_pools(rated: RatedPools, games: Games, overall: Floats) -> Floats:
    """Where an overall rating is kept beside the pools, a fixture's own pool has its share in the forecast."""
    share, labels = rated.rules_of(None).pool_share(), rated.rules_of(None).pools(games)
    if share is None:
        return overall
    expected = overall.copy()
    pools = np.array([(labels[game] if labels else "") or rated.chosen or OVERALL for game in range(len(games))])
    for pool in set(pools.tolist()) - {OVERALL}:
        own = _kick_offs(rated.rules_of(pool), _state_of(rated, pool), games.take(pools == pool)).expected
        expected[pools == pool] = blended(overall[pools == pool], own, share)
    return expected
