"""Activity that collapses at a career high.

People stop playing for many reasons, and some stop at a high by luck. So a stop is set against how many others
stopped, and against how rarely anyone in this pool stands on such a peak.
"""

from __future__ import annotations

import numpy as np

from elokit.analysis.health.careers import MISSED_GAMES, Careers
from elokit.analysis.health.finding import Finding, odds_in_words
from elokit.model.arrays import Floats, Ints
from elokit.model.errors import counted

LEVEL = 0.01
_LEAST_GAMES = 15
_COLLAPSE = 0.2  # Of the earlier rate of play.
_UNSEEN_STOPS = 0.2  # Where nobody else ever comes or goes, an innocent stop is still allowed for.
_OFF_PEAK_COST = 6.0


def sitters(careers: Careers) -> list[Finding]:
    after, examined = careers.output.after, careers.with_games(_LEAST_GAMES)
    moves = np.abs(after - careers.output.before)
    if not examined or np.isnan(moves).all():
        return []
    mean, slack = float(np.nanmean(after)), 1.5 * float(np.nanmean(moves))
    records = {player: seats[~np.isnan(after[seats])] for player in examined for seats in [careers.seats(player)]}
    records = {player: seats for player, seats in records.items() if len(seats) >= _LEAST_GAMES}
    heights = {player: _heights(after[seats], mean, slack) for player, seats in records.items()}
    rests = {player: rest for player, seats in records.items() if (rest := _rest(careers, seats))}
    suspects = [player for player in rests if heights[player][-1] > 0]
    if not suspects:
        return []
    moments = np.sort(np.concatenate(list(heights.values())))
    stopped = {player for player in records if careers.missed[1, player] >= MISSED_GAMES}
    came_or_went = set(np.flatnonzero(careers.missed.max(axis=0) >= MISSED_GAMES).tolist())
    own_stop = 1.0 if came_or_went - set(suspects) else _UNSEEN_STOPS
    findings = []
    for player in suspects:
        height, (peak, since, usual) = heights[player][-1], rests[player]
        rarity = 1 - np.searchsorted(moments, height) / len(moments)
        others = len(stopped - set(suspects)) + sum(heights[other][-1] < height for other in suspects) / 2
        chance = float((others + own_stop) * rarity)
        if chance <= LEVEL:
            detail = (
                f"Since a career high of {after[peak]:.0f} ({careers.when(peak)}) they have played "
                f"{counted(since, 'game')}, where their earlier pace would give {usual:.0f}. "
                f"{odds_in_words(chance, counted(len(records), 'player'))}"
            )
            findings.append(Finding("sitting on a peak", detail, careers.pool.rated.names[player], chance=chance))
    return findings


def _heights(ratings: Floats, mean: float, slack: float) -> Floats:
    """How much each moment of a career is worth sitting on: high in the pool, high for them, and at their peak."""
    usual = np.cumsum(ratings) / np.arange(1, len(ratings) + 1)
    shortfall = np.maximum.accumulate(ratings) - ratings
    height = (ratings - mean) + 2 * (ratings - usual) - _OFF_PEAK_COST * shortfall
    return np.where((shortfall <= slack) & (ratings > usual), height, -np.inf)[_LEAST_GAMES - 1 :]


def _rest(careers: Careers, seats: Ints) -> tuple[int, int, float] | None:
    """If play has collapsed since the peak: its seat, the games since, and how many there would have been."""
    top = len(seats) - 1 - int(careers.output.after[seats][::-1].argmax())
    first, at = careers.game[seats[[0, top]]]
    usual, since = top * (len(careers.pool.rated) - 1 - at) / max(at - first, 1), len(seats) - 1 - top
    has_collapsed = top + 1 >= _LEAST_GAMES and since <= _COLLAPSE * (usual - MISSED_GAMES)
    return (int(seats[top]), since, float(usual)) if has_collapsed else None
