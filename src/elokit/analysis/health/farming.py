"""One opponent who supplies an improbable share of a player's gains. Only duels are examined."""

from __future__ import annotations

import math

import numpy as np
from scipy.special import betainc, expit, log_ndtr

from elokit.analysis.health.careers import Careers
from elokit.analysis.health.finding import Finding, odds_in_words
from elokit.analysis.health.hindsight import Hindsight
from elokit.model.arrays import Floats, Ints
from elokit.model.errors import counted

LEVEL = 0.01
_LEAST_MEETINGS = 5
_LEAST_GAIN = 2.0  # In wins above what the ratings of the day expected.
_MOST_TESTED = 50
_EVEN_SHARE = 0.25  # Of the allowance for luck. The rest goes to pairings that fill much of the loser's record.
_GRID = np.linspace(-7, 7, 141)
_DENSITY = np.exp(-(_GRID**2) / 2) / np.exp(-(_GRID**2) / 2).sum()


def farmers(careers: Careers, hindsight: Hindsight) -> list[Finding]:
    games = careers.pool.rated
    firsts = games.first_seats[:-1][np.diff(games.first_seats) == 2]
    seats, facing = np.concatenate([firsts, firsts + 1]), np.concatenate([firsts + 1, firsts])
    keys = games.player[seats].astype(np.int64) * len(games.names) + games.player[facing]
    keys, pairing, meetings = np.unique(keys, return_inverse=True, return_counts=True)
    player, opponent = np.divmod(keys, len(games.names))
    examined = meetings >= _LEAST_MEETINGS
    if not examined.any():
        return []
    # Sharing out the allowance unevenly is fair, since it looks at who played and never at who won.
    suspicion = examined * (meetings * (meetings / careers.counts[opponent])) ** 2
    allowance = _EVEN_SHARE / examined.sum() + (1 - _EVEN_SHARE) * suspicion / suspicion.sum()
    regulars = hindsight.strength[careers.counts >= np.median(careers.counts[careers.counts > 0])]
    mean, spread = float(regulars.mean()), max(float(regulars.var()), 0.25)

    expected = expit(hindsight.lead)
    surplus, information = (hindsight.weight * v for v in (hindsight.score - expected, expected * (1 - expected)))
    shared, whole = np.bincount(pairing, information[seats]), np.bincount(games.player, information)
    doubt = sum(1 / (whole[each] - shared + 1 / spread) for each in (player, opponent))
    rough = log_ndtr(-np.bincount(pairing, surplus[seats]) * np.sqrt(1 / shared + doubt)) - np.log(allowance)

    findings = []
    for index in np.flatnonzero(examined)[np.argsort(rough[examined], kind="stable")[:_MOST_TESTED]].tolist():
        own, theirs = np.sort(seats[pairing == index]), facing[pairing == index]
        (up, own_doubt), (down, their_doubt) = (
            hindsight.shift(np.setdiff1d(careers.seats(each), met), mean - hindsight.strength[each], spread)
            for each, met in ((player[index], own), (opponent[index], theirs))
        )
        lead = hindsight.lead[own] + up - down
        chance = _chance_of_score(hindsight, own, lead, math.sqrt(own_doubt + their_doubt)) / allowance[index]
        scored, gain = hindsight.score[own].sum(), np.nansum(hindsight.score[own] - careers.output.expected[own])
        if chance <= LEVEL and gain >= _LEAST_GAIN:
            every = careers.seats(player[index])
            elsewhere = np.nansum(hindsight.score[every] - careers.output.expected[every]) - gain
            detail = (
                f"They scored {scored:g} of {len(own)} against {games.names[opponent[index]]}, where the other games "
                f"of both predict {expit(lead).sum():.1f}. That beat their rating by {gain:.1f} wins, against "
                f"{elsewhere:+.1f} from everyone else. {odds_in_words(chance, counted(examined.sum() // 2, 'pairing'))}"
            )
            findings.append(Finding("farming", detail, games.names[player[index]], chance=float(chance)))
    return findings


def _chance_of_score(hindsight: Hindsight, seats: Ints, lead: Floats, doubt: float) -> float:
    """Of scoring at least so much: a binomial tail, averaged over what the true gap may be."""
    tosses, scored = hindsight.weight[seats].sum(), hindsight.weight[seats] @ hindsight.score[seats]
    expected = expit(lead + doubt * _GRID[:, None]).mean(axis=1)
    return float(_DENSITY @ betainc(scored, tosses - scored + 1, expected)) if scored else 1.0
