"""Maximum likelihood by Newton's method. Strengths are in log odds."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from elokit.model.arrays import Flags, Floats
from elokit.model.errors import DataError
from elokit.systems.bradley_terry.links import FEW_PLAYERS, Links, centred
from elokit.systems.bradley_terry.pairs import Pairs, chance

_MOST_STEPS = 200
_CONVERGED = 1e-9
_ROUNDING_NOISE = 1e-6  # With huge counts, steps can stop shrinking below this.
_SAFE_MOVE = 0.5  # The curvature changes so little within this that a Newton step must be an improvement.
_LONGEST_MOVE = 4.0
_WIDEST_BAND = 500
_LEAST_VARIANCE = 1e-12  # Keeps a hopeless pairing from making the equations singular.


def strengths(pairs: Pairs, links: Links, prior: float, guess: Floats | None = None) -> Floats:
    """The core is fitted to its own games alone; the others are then fitted round it, with the prior."""
    strength = np.zeros(pairs.size) if guess is None else guess
    outside = pairs.touching(~links.core)
    is_first = links.circle == np.arange(pairs.size)
    strength = _maximised(pairs.where(~outside), strength, held=is_first | ~links.core)
    centre = links.centre()
    if outside.any():
        leads_a_coreless_island = (links.island == np.arange(pairs.size)) & (centre > 0)
        others = links.with_prior(pairs, prior).where(outside)
        strength = centred(strength, links.island, centre)
        strength = _maximised(others, strength, held=links.core | leads_a_coreless_island)
    return centred(strength, links.island, centre)


def game_variance(expected: Floats) -> Floats:
    return np.maximum(expected * (1 - expected), _LEAST_VARIANCE)


def _maximised(pairs: Pairs, strength: Floats, held: Flags) -> Floats:
    """Only differences matter, so at least one player of each island is `held` where they are."""
    if held.all():
        return strength
    games, points = pairs.weight * pairs.games, pairs.weight * pairs.points

    def likelihood(lead: Floats) -> float:
        return float((points * lead - games * np.logaddexp(0, lead)).sum())

    last = math.inf
    for _ in range(_MOST_STEPS):
        lead = pairs.leads(strength)
        expected = chance(lead)
        surplus = points * chance(-lead) - (games - points) * expected  # In this form no digits cancel.
        gradient = pairs.totals(surplus, -1)
        step = solved(pairs, games * game_variance(expected), held, gradient[:, None])[:, 0]
        move = pairs.leads(step)
        longest = float(np.abs(move).max())
        if longest < _CONVERGED or last <= longest < _ROUNDING_NOISE:
            return strength + step
        last = longest
        share = min(1.0, _LONGEST_MOVE / longest)
        while share * longest > _SAFE_MOVE and likelihood(lead + share * move) < likelihood(lead):
            share /= 2
        strength = strength + share * step
    raise DataError(f"the Bradley-Terry fit did not settle in {_MOST_STEPS} steps. Check the counts, or raise prior.")


def laplacian(pairs: Pairs, by_pair: Floats) -> Floats:
    """The sum over pairs of value * x * x', where x is +1 at the first player and -1 at the second."""
    matrix = np.diag(pairs.totals(by_pair))
    matrix[pairs.first, pairs.second] = matrix[pairs.second, pairs.first] = -by_pair
    return matrix


def solved(pairs: Pairs, curvature: Floats, held: Flags, right: Floats, tolerance: float = 1e-5) -> Floats:
    """X with laplacian * X = right for the players who are free, and 0 for those held."""
    free, answer = ~held, np.zeros_like(right)
    if pairs.size <= FEW_PLAYERS:
        upper = np.zeros((pairs.size, pairs.size))
        upper[pairs.first, pairs.second] = curvature
    else:
        from scipy.sparse import csr_array

        upper = csr_array((curvature, (pairs.first, pairs.second)), shape=(pairs.size, pairs.size))
    neighbours = (upper + upper.T)[free]
    system = (neighbours.sum(axis=1), neighbours[:, free], right[free])
    found = None if pairs.size <= FEW_PLAYERS else _by_bands(*system)
    answer[free] = _by_conjugate_gradients(*system, tolerance) if found is None else found
    return answer


def _by_bands(diagonal: Floats, neighbours: Any, right: Floats) -> Floats | None:
    """Where players meet only their near equals, iterating is slow, but the matrix is a narrow band."""
    from scipy.linalg import solveh_banded
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    order = reverse_cuthill_mckee(neighbours, symmetric_mode=True)
    position, entries = np.argsort(order), neighbours.tocoo()
    column = position[entries.col]
    depth = position[entries.row] - column
    if depth.max(initial=0) > _WIDEST_BAND:
        return None
    bands = np.zeros((depth.max(initial=1) + 1, len(order)), order="F")
    bands[0], bands[depth[depth > 0], column[depth > 0]] = diagonal[order], -entries.data[depth > 0]
    try:
        return np.asarray(solveh_banded(bands, right[order], lower=True, overwrite_ab=True)[position])
    except (np.linalg.LinAlgError, ValueError):  # Too lopsided to factorise, or only one player is free.
        return None


def _by_conjugate_gradients(diagonal: Floats, neighbours: Any, right: Floats, tolerance: float) -> Floats:
    """Scaled by the diagonal, on all columns at once, which scipy's cannot do. It needs no threads."""
    scale, residual = diagonal[:, None], right.copy()
    found, direction = np.zeros_like(right), right / scale
    size = first_size = (residual * direction).sum(axis=0)
    for _ in range(2 * len(right) + 20):
        if (size <= tolerance * tolerance * first_size).all():
            break
        pushed = scale * direction - neighbours @ direction
        length = size / np.maximum((direction * pushed).sum(axis=0), 1e-300)
        found += length * direction
        residual -= length * pushed
        scaled = residual / scale
        size, last_size = (residual * scaled).sum(axis=0), size
        direction = scaled + size / np.maximum(last_size, 1e-300) * direction
    return found
