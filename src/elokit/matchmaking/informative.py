"""The comparison that would teach the most: close enough to be in doubt, between players whose gap is least known."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from elokit.engine.pool import Pool
from elokit.model.arrays import Floats
from elokit.systems.bradley_terry.fit import game_variance, laplacian
from elokit.systems.bradley_terry.intervals import EXACT_PLAYERS
from elokit.systems.bradley_terry.pairs import Pairs, chance
from elokit.systems.kernel import GAMES, LN_10, RATING

_UNKNOWN = 4.0  # The variance, in log odds, of a player with no games: a deviation of about 350 points.


def most_informative(pool: Pool, names: Sequence[str], rows: Floats) -> tuple[int, int, float]:
    """Two indexes into `names`, and the first's expected score.

    One result shrinks the uncertainty of the whole board by a factor of 1 + p(1 - p) * variance of the gap.
    """
    unit = getattr(pool.rules, "scale", 400.0) / LN_10
    strength = rows[:, RATING] / unit
    if pool.rules.needs_whole_pool and len(pool.codes) <= EXACT_PLAYERS:
        covariance = _of_fit(pool, names, unit)
    else:
        variance = (pool.rules.deviations(rows, pool.now) / unit) ** 2
        covariance = np.diag(np.where(np.isnan(variance), 1 / (rows[:, GAMES] / 4 + 1 / _UNKNOWN), variance))
    expected, own = chance(strength[:, None] - strength), np.diag(covariance)
    gain = game_variance(expected) * (own[:, None] + own - 2 * covariance)
    first, second = np.triu_indices(len(names), 1)
    best = int(np.round(gain[first, second], 12).argmax())
    return int(first[best]), int(second[best]), float(expected[first[best], second[best]])


def _of_fit(pool: Pool, names: Sequence[str], unit: float) -> Floats:
    """The whole covariance, which shows gaps that no player's own interval does, such as that between islands."""
    codes = dict(pool.codes)
    wanted = [codes.setdefault(pool.key(name), len(codes)) for name in names]
    pairs = Pairs.of(pool.rated, np.arange(len(codes)), len(codes))
    curvature = pairs.games * game_variance(chance(pairs.leads(pool.final_rows[:, RATING] / unit)))
    return np.asarray(
        np.linalg.inv(laplacian(pairs, curvature) + np.eye(len(codes)) / _UNKNOWN)[np.ix_(wanted, wanted)]
    )
