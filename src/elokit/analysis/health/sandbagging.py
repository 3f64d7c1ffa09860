"""Improbable losses that take a rating just under a prize limit, with better play afterwards."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import logit, logsumexp

from elokit.analysis.health.careers import Careers
from elokit.analysis.health.finding import Finding, odds_in_words
from elokit.analysis.health.hindsight import Hindsight, likelihood
from elokit.model.arrays import Flags, Floats, Ints
from elokit.model.errors import counted

LEVEL = 0.02  # Its chance is an upper bound, and a loose one.
_REACH_ABOVE, _REACH_BELOW = 400.0, 150.0  # Throwing games starts and ends within so many points of the limit.
_LEAST_LOSSES = 3
_GAMES_AFTER = 10
_THROWN = logit(0.03)  # The expected score of someone who is trying to lose.
_CASHING_IN = 1.0  # How much better they may play once under the limit, in log odds.
_STRENGTHS = np.linspace(-1.5, 3.0, 19)  # About the hindsight strength, which thrown games have dragged down.


def sandbaggers(careers: Careers, hindsight: Hindsight, limits: Sequence[float]) -> list[Finding]:
    games, before = careers.pool.rated, careers.output.before
    near = [
        (player, limit)
        for limit in limits
        for player in np.unique(games.player[(before >= limit) & (before <= limit + _REACH_ABOVE)]).tolist()
    ]
    findings: dict[int, Finding] = {}
    for player, limit in near:
        seats = careers.seats(player)
        if (fall := _worst_fall(careers, hindsight, seats, limit)) is None:
            continue
        chance = len(near) * math.exp(-max(_evidence(careers, hindsight, seats, limit), 0))
        later = seats[seats > fall[-1]][:_GAMES_AFTER]
        scored, expected = hindsight.score[later].sum(), np.nansum(careers.output.expected[later])
        stayed_down = len(later) >= _GAMES_AFTER / 2 and scored <= expected
        if chance <= LEVEL and not stayed_down and chance < (findings[player].chance or 0 if player in findings else 1):
            sequel = f", then scored {scored:g} of {len(later)} where that rating predicted {expected:.1f}"
            detail = (
                f"From {careers.when(fall[0])} they scored {hindsight.score[fall].sum():g} of {len(fall)} and fell "
                f"from {before[fall[0]]:.0f} to {careers.output.after[fall[-1]]:.0f}, under the limit of {limit:g}"
                f"{sequel if len(later) else ''}. "
                f"{odds_in_words(chance, counted(len({player for player, _ in near}), 'player'))}"
            )
            findings[player] = Finding("sandbagging", detail, games.names[player], chance=chance)
    return list(findings.values())


def _worst_fall(careers: Careers, hindsight: Hindsight, seats: Ints, limit: float) -> Ints | None:
    """The run of games that looks most thrown, of those that start above the limit and end just under it."""
    before, after, score = careers.output.before[seats], careers.output.after[seats], hindsight.score[seats]
    thrown = likelihood(np.full(len(seats), _THROWN), score) - likelihood(hindsight.lead[seats], score)
    total = np.concatenate([[0], np.cumsum(thrown)])
    at_start = np.where(before >= limit, total[:-1], math.inf)
    support = np.where(_just_under(after, limit), total[1:] - np.minimum.accumulate(at_start), -math.inf)
    end = int(support.argmax()) + 1
    fall = seats[int(at_start[:end].argmin()) : end]
    return fall if support.max() > 2 and (1 - hindsight.score[fall]).sum() >= _LEAST_LOSSES else None


def _just_under(rating: Floats, limit: float) -> Flags:
    return (rating < limit) & (rating >= limit - _REACH_BELOW)


def _evidence(careers: Careers, hindsight: Hindsight, seats: Ints, limit: float) -> float:
    """The log of how much likelier the record is from a sandbagger than from a player of any one strength.

    The sandbagger is a hidden Markov model: honest, then throwing games until under the limit, then perhaps
    cashing in, any number of times. Luck gives a ratio of r at most once in r (Ville's inequality).
    """
    before, after, score = careers.output.before[seats], careers.output.after[seats], hindsight.score[seats, None]
    lead = hindsight.lead[seats, None] + _STRENGTHS
    honest = likelihood(lead, score)
    thrown = np.exp(likelihood(np.full_like(lead, _THROWN), score) - honest)
    cashed = np.exp(likelihood(lead + _CASHING_IN, score) - honest)
    may_start = (before >= limit) & (before <= limit + _REACH_ABOVE)
    starts, stops = may_start / (may_start.sum() + 1), 0.5 * _just_under(after, limit)
    not_yet, throwing, cashing, done = np.outer((1, 0, 0, 0), np.ones(len(_STRENGTHS)))
    scale = np.zeros(len(_STRENGTHS))
    for game, (start, stop) in enumerate(zip(starts.tolist(), stops.tolist(), strict=True)):
        throwing = (
            (throwing + start * (not_yet + cashing + done)) * thrown[game] * (after[game] >= limit - _REACH_BELOW)
        )
        not_yet, cashing, done = (1 - start) * not_yet, (1 - start) * cashing * cashed[game], (1 - start) * done
        done = done + cashing / _GAMES_AFTER + stop * throwing / 2
        cashing = cashing * (1 - 1 / _GAMES_AFTER) + stop * throwing / 2
        total = not_yet + (1 - stop) * throwing + cashing + done
        not_yet, throwing, cashing, done = not_yet / total, (1 - stop) * throwing / total, cashing / total, done / total
        scale += np.log(total)
    by_strength = honest.sum(axis=0)
    return float(logsumexp(by_strength + scale + np.log(cashing + done + 1e-300)) - logsumexp(by_strength))
