"""Invented leagues whose true strengths are known."""

import datetime
from itertools import permutations

import numpy as np

from elokit import Game


def league_season(random, teams=20, year=2025):
    """A double round robin in a random order, with Poisson goals. Gives the games and each team's points."""
    strength, points, games = random.normal(0, 0.2, teams), np.zeros(teams), []
    pairs = random.permutation(list(permutations(range(teams), 2))).tolist()
    for number, (home, away) in enumerate(pairs):
        lead = strength[home] - strength[away] + 0.12
        scored, conceded = random.poisson(1.35 * np.exp([lead, -lead])).tolist()
        points[[home, away]] += (1, 1) if scored == conceded else (3, 0) if scored > conceded else (0, 3)
        day = datetime.date(year, 1, 1) + datetime.timedelta(280 * number // len(pairs))
        games.append(Game.scored({f"T{home}": scored, f"T{away}": conceded}, home=f"T{home}", date=day))
    return games, {f"T{team}": total for team, total in enumerate(points.tolist())}
