"""What may sway a vote besides the players: the style of the answers, or which side came first."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from elokit.model.arrays import Floats
from elokit.model.games import Games
from elokit.model.names import detail_name
from elokit.systems.facts import NumericFact

FIRST = "first"


class Covariates(NamedTuple):
    values: Floats  # [battle, covariate]
    means: Floats  # What was subtracted from each, and what it was then divided by.
    scales: Floats


def style_counts(control: Sequence[str]) -> list[NumericFact]:
    """A style is a pair of columns, as `tokens` is `tokens_a` and `tokens_b`."""
    styles = [name for name in control if name != FIRST]
    return [NumericFact(detail_name(f"{name}_{side}"), at_least=0) for name in styles for side in "ab"]


def raw_value(duels: Games, name: str) -> Floats:
    """For `first`, 1 unless the games say who is at home. For a style, (a - b) / (a + b); NaN where one is missing."""
    if name == FIRST:
        return np.ones(len(duels)) if duels.home is None else duels.hosts
    a, b = (count.values_or_nan(duels) for count in style_counts([name]))
    return np.asarray((a - b) / np.where(a + b == 0, 1, a + b))


def standardised(duels: Games, control: Sequence[str]) -> Covariates:
    """Styles get a mean of 0 and a deviation of 1. `first` does not, which would turn a constant into 0."""
    values, means, scales = np.empty((len(duels), len(control)), order="F"), [], []
    for column, name in enumerate(control):
        raw = raw_value(duels, name)
        mean = 0.0 if name == FIRST else float(np.average(raw, weights=duels.count))
        scale = 1.0 if name == FIRST else float(np.sqrt(np.average((raw - mean) ** 2, weights=duels.count)))
        means.append(mean)
        scales.append(scale if scale > 1e-12 else 1.0)
        values[:, column] = (raw - mean) / scales[-1]
    return Covariates(values, np.array(means), np.array(scales))
