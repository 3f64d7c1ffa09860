"""Players who have grown stronger faster than their rating has followed."""

from __future__ import annotations

import math

import numpy as np
from scipy.special import expit

from elokit.analysis.health.careers import Careers
from elokit.analysis.health.finding import Finding, odds_in_words
from elokit.analysis.health.hindsight import Hindsight, likelihood, normal_tail
from elokit.model.arrays import Floats, Ints
from elokit.model.errors import counted

LEVEL = 0.01
_LEAST_GAMES = 20
_LATEST_SHARES = (1 / 2, 1 / 4)  # Beside a steady rise, a jump this far from the end of the record is tried.
_WORTH_TESTING = 2.0  # Standard errors.


def improvers(careers: Careers, hindsight: Hindsight) -> list[Finding]:
    examined, findings = careers.with_games(_LEAST_GAMES), []
    for player in examined:
        seats = careers.seats(player)
        progress = np.linspace(0, 1, len(seats))
        shapes = [progress, *((progress > 1 - share).astype(float) for share in _LATEST_SHARES)]
        tails = [_chance_of_rise(hindsight, seats, shape) for shape in shapes]
        chance = min(tails) * len(shapes) * len(examined)
        latest = seats[shapes[int(np.argmin(tails))] > 0.5]
        latest = latest[~np.isnan(careers.output.expected[latest])]
        scored, expected = hindsight.score[latest].sum(), careers.output.expected[latest].sum()
        if chance <= LEVEL and scored > expected:
            rise = hindsight.shift(latest, 0, 9)[0] - hindsight.shift(seats[seats < latest[0]], 0, 9)[0]
            detail = (
                f"Since {careers.when(latest[0])} they have played about {round(rise * 400 / math.log(10), -1):.0f} "
                f"points above their earlier level. {odds_in_words(chance, counted(len(examined), 'player'))} "
                f"Their rating has lagged: it predicted {expected:.1f} from those {counted(len(latest), 'game')}, "
                f"and they scored {scored:.1f}."
            )
            findings.append(Finding("improver", detail, careers.pool.rated.names[player], chance=chance))
    return findings


def _chance_of_rise(hindsight: Hindsight, seats: Ints, shape: Floats) -> float:
    """A likelihood-ratio test of a strength that rises in this shape, against one that stays level."""
    lead, score, weight = hindsight.lead[seats], hindsight.score[seats], hindsight.weight[seats]
    information = weight * expit(lead) * expit(-lead)
    shape = shape - information @ shape / information.sum()
    if (weight * shape) @ (score - expit(lead)) < _WORTH_TESTING * math.sqrt(information @ shape**2):
        return 1.0
    level = float(weight @ likelihood(lead + hindsight.shift(seats, 0, 100)[0], score))
    columns, shifts = np.column_stack([np.ones(len(seats)), shape]), np.zeros(2)
    for _ in range(20):
        expected = expit(lead + columns @ shifts)
        curvature = columns.T * (weight * expected * (1 - expected)) @ columns + 0.01 * np.eye(2)
        step = np.linalg.solve(curvature, columns.T @ (weight * (score - expected)) - 0.01 * shifts)
        shifts += step / max(1.0, np.abs(step).max())
    rising = float(weight @ likelihood(lead + columns @ shifts, score))
    return normal_tail(math.sqrt(2 * max(rising - level, 0)))
