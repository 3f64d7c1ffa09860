"""Finds the lowest point of a function on the unit cube, asking for many values at a time."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from elokit.model import progress
from elokit.model.arrays import Floats

_SAMPLES_A_DIMENSION = 16
_DESCENTS = 2
_MOST_STEPS = 60
_CLOSE_ENOUGH = 1e-7  # A step that gains a smaller share than this ends a descent.


def most_values(dimensions: int) -> int:
    """About how many values a search asks for."""
    return dimensions * (_SAMPLES_A_DIMENSION + _DESCENTS * _MOST_STEPS)


def lowest(values_at: Callable[[Floats], Floats], origin: Floats, steps: Floats, seed: int) -> Floats:
    """Survey the cube, then descend from the origin and from the best of the survey.

    `values_at` takes a point a row. Slopes are measured over `steps`, wide enough to see past small jumps.
    """
    from scipy.optimize import minimize

    best_point, best_value, asked = origin, np.inf, 0

    def visit(points: Floats) -> Floats:
        nonlocal best_point, best_value, asked
        values = values_at(points)
        if values.min() < best_value:
            best_point, best_value = points[values.argmin()].copy(), values.min()
        asked += len(points)
        progress.report("Tuning", asked, asked + max(most_values(len(origin)) - asked, asked / 20))
        return values

    def value_and_slope(point: Floats) -> tuple[float, Floats]:
        ahead, behind = np.minimum(point + np.diag(steps), 1), np.maximum(point - np.diag(steps), 0)
        values = visit(np.vstack([point, ahead, behind]))
        rises = values[1 : len(point) + 1] - values[len(point) + 1 :]
        return values[0], rises / np.diag(ahead - behind)

    survey = _latin_hypercube(_SAMPLES_A_DIMENSION * len(origin), len(origin), seed)
    promising = survey[np.argsort(visit(survey), kind="stable")[: _DESCENTS - 1]]
    options = {"maxfun": _MOST_STEPS, "ftol": _CLOSE_ENOUGH, "gtol": 1e-6, "maxls": 8}
    for point in (origin, *promising):
        minimize(value_and_slope, point, jac=True, method="L-BFGS-B", bounds=[(0, 1)] * len(origin), options=options)
    progress.report("Tuning", 1, 1)
    return best_point


def _latin_hypercube(count: int, dimensions: int, seed: int) -> Floats:
    """Points spread evenly along every axis. scipy's own would cost a second to import."""
    random = np.random.default_rng(seed)
    cells = random.permuted(np.tile(np.arange(count), (dimensions, 1)), axis=1).T
    points: Floats = (cells + random.random(cells.shape)) / count
    return points
