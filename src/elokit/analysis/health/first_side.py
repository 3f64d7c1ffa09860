"""Whether being listed first wins votes, as it does with a judge who favours the first answer."""

from __future__ import annotations

import math
import warnings
from dataclasses import replace

import numpy as np

from elokit.analysis.health.finding import Finding
from elokit.engine.pool import Pool, PoolState
from elokit.model.errors import DataError, ElokitWarning
from elokit.model.games import Games
from elokit.systems.bradley_terry import BradleyTerry

_FEWEST_GAMES = 50
_ERRORS_AWAY = 3.0
_WINNER_LISTED_FIRST = 0.95  # A higher share is only how the file is laid out.


def first_side_bias(games: Games) -> list[Finding]:
    """Where the games name a home side, its advantage is expected, and is no finding."""
    played = len(games) if games.count is None else games.count.sum()
    if played < _FEWEST_GAMES or not games.all_duels or games.home is not None:
        return []
    if abs(np.average(games.first_scores, weights=games.count) - 0.5) > _WINNER_LISTED_FIRST - 0.5:
        return []
    rules = replace(BradleyTerry(), control=("first",))
    try:
        with warnings.catch_warnings(action="ignore", category=ElokitWarning):
            (effect,) = rules.effects(Pool(rules, games, PoolState.empty(rules, (), games.naming)).solve().pool)
    except DataError:  # The order follows from the names, or there are too many players to tell.
        return []
    if not abs(effect.points) > _ERRORS_AWAY * effect.error > 0:
        return []
    detail = (
        f"Being listed {'first' if effect.points > 0 else 'second'} is worth {abs(effect.points):.0f} ± "
        f"{effect.error:.0f} points, whoever plays. If these are votes, the judge favours that answer: "
        "bradley-terry takes the bias out when its control setting has first."
    )
    chance = math.erfc(abs(effect.points) / effect.error / math.sqrt(2))
    return [Finding("position bias", detail, points=effect.points, chance=chance)]
