"""How sure a fit is: the sandwich formula, the bootstrap, and the ranks that the intervals allow."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from elokit.model.arrays import Flags, Floats, Ints
from elokit.systems.bradley_terry.fit import game_variance, laplacian, solved, strengths
from elokit.systems.bradley_terry.links import Links, centred
from elokit.systems.bradley_terry.pairs import Pairs, chance

EXACT_PLAYERS = 2_000  # The exact sandwich takes time cubic in players.
FEW_DECISIVE_GAMES = 20
_PROBES, _PROBES_AT_A_TIME = 64, 16
ARENA_RIDGE = 1e-5
_BATCHES = 10


@dataclass(frozen=True, eq=False)
class Fit:
    pairs: Pairs
    links: Links
    prior: float
    strength: Floats
    centre: Floats  # What each island is measured from: a mean, or all of it on the anchor.

    def thin(self) -> Flags:
        """Whose own results show too little of how they vary: someone who only ever drew would get no width."""
        return (self.pairs.totals(self.pairs.games - self.pairs.results[:, 1]) < FEW_DECISIVE_GAMES) | ~self.links.core


def sandwich(fit: Fit, *, as_arena_rank: bool = False) -> Floats:
    """Standard errors. Like its strengths, those of the core come from its own games."""
    pairs, links = fit.pairs, fit.links
    thin = ~links.core if as_arena_rank else fit.thin()
    is_reweighted = (pairs.weight != 1).any()
    ridge = as_arena_rank * ARENA_RIDGE * (1.0 if is_reweighted else float(pairs.games.sum()))
    variance = _variances(fit, links.with_prior(pairs, fit.prior), links.island, thin, ridge)
    measured_from_core = links.core & (np.bincount(links.island, fit.centre * ~links.core)[links.island] == 0)
    if measured_from_core.any() and not links.core.all():
        group = np.where(links.core, links.circle, np.arange(pairs.size))
        within = _variances(fit, pairs.where(~pairs.touching(~links.core)), group, thin, ridge)
        variance = np.where(measured_from_core, within, variance)
    return np.where(fit.centre == 1, 0.0, np.sqrt(np.maximum(variance, 0)))


def _variances(fit: Fit, pairs: Pairs, group: Ints, thin: Flags, ridge: float) -> Floats:
    """The diagonal of inverse(H) G inverse(H): H is the curvature, and G the scatter of the results."""
    p = chance(pairs.leads(fit.strength))
    wins, draws, losses = pairs.results.T
    modelled = pairs.games * game_variance(p)
    observed = wins * (1 - p) ** 2 + draws * (0.5 - p) ** 2 + losses * p**2
    curvature = pairs.weight * modelled
    scatter = pairs.weight**2 * np.where(pairs.touching(thin), modelled, observed)
    held = group == np.arange(pairs.size)
    if pairs.size > EXACT_PLAYERS:
        return _probed(pairs, curvature, scatter, held, group, fit.centre)
    free = np.ix_(*[np.flatnonzero(~held | (ridge > 0))] * 2)
    inverse = np.zeros((pairs.size, pairs.size))
    inverse[free] = np.linalg.inv((laplacian(pairs, curvature) + ridge * np.eye(pairs.size))[free])
    inverse = centred(inverse, group, fit.centre)
    return np.asarray(((inverse @ laplacian(pairs, scatter)) * inverse).sum(axis=1))


def _probed(pairs: Pairs, curvature: Floats, scatter: Floats, held: Flags, group: Ints, centre: Floats) -> Floats:
    """A player's own games give most of their variance, exactly. What opponents pass on is sampled."""
    random = np.random.default_rng(0)
    own_curvature = np.maximum(pairs.totals(curvature), 1e-100)
    variance, shake = pairs.totals(scatter) / own_curvature**2, np.sqrt(scatter)
    for _ in range(_PROBES // _PROBES_AT_A_TIME):
        signs = (random.integers(0, 2, len(shake), np.int8) * 2 - 1 for _ in range(_PROBES_AT_A_TIME))
        pushes = np.column_stack([pairs.totals(shake * sign, -1) for sign in signs])
        moves = centred(solved(pairs, curvature, held, pushes, tolerance=1e-3), group, centre)
        variance += ((moves - pushes / own_curvature[:, None]) ** 2).sum(axis=1) / _PROBES
    return np.asarray(variance)


def bootstrap(fit: Fit, resamples: int, seed: int, executor: Executor | None) -> Iterator[Floats]:
    """Batches of refits, as [resample, player]. Each has its own seed, so where it runs makes no difference."""
    batches = np.array_split(np.arange(resamples), min(_BATCHES, resamples))
    bare = replace(fit, pairs=replace(fit.pairs))  # Without the cached columns, as it may be sent away.
    run = map if executor is None else executor.map
    return iter(run(_refits, [bare] * len(batches), [seed] * len(batches), batches))


def _refits(fit: Fit, seed: int, numbers: Ints) -> Floats:
    cells = fit.pairs.results.ravel()
    used, total = np.flatnonzero(cells), cells.sum()
    refits = []
    for number in numbers.tolist():
        drawn = np.zeros(len(cells))
        drawn[used] = np.random.default_rng([seed, number]).multinomial(round(total), cells[used] / total)
        pairs = replace(fit.pairs, results=drawn.reshape(-1, 3))
        pairs = pairs.where(pairs.games > 0)
        links = Links.of(pairs)
        strength = strengths(pairs, links, fit.prior, fit.strength)
        strength += fit.strength - centred(fit.strength, links.island, links.centre())  # Whoever is cut off stays put.
        refits.append(centred(strength, fit.links.island, fit.centre))
    return np.round(refits, 7)  # The last bits of a matrix product differ between machines.


def rank_spread(lower: Floats, upper: Floats, island: Ints) -> tuple[Ints, Ints]:
    """The best and worst rank that the intervals allow. Nobody is surely above or below another island."""
    steps = np.unique(np.concatenate([lower, upper]), return_inverse=True)[1].reshape(2, -1)
    span = 2 * len(lower)
    low, high = steps + island * span  # Whole numbers in the same order, each island in a range of its own.
    lows, highs = np.sort(low), np.sort(high)
    above = np.searchsorted(lows, (island + 1) * span) - np.searchsorted(lows, high, "right")
    below = np.searchsorted(highs, low, "right") - np.searchsorted(highs, island * span)
    no_width = np.sort(low[low == high])  # Equal points, a player's own among them, are not below one another.
    below -= (low == high) * (np.searchsorted(no_width, low, "right") - np.searchsorted(no_width, low))
    return 1 + above, len(lower) - below
