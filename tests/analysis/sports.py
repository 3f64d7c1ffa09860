"""Invented sports with known strengths and very different scores."""

import datetime

import numpy as np

from elokit.model.game import Game, Side
from elokit.model.games import Games

# Each side's score, given the home side's lead in units of the luck of one game.
SCORING = {
    "goals": lambda random, lead: random.poisson([1.4 * np.exp(0.6 * lead), 1.4 * np.exp(-0.6 * lead)]),
    "baskets": lambda random, lead: np.round(100 + 6 * np.array([lead, -lead]) + random.normal(0, 8.5, 2)),
    "pinball": lambda random, lead: np.round(1e6 * np.exp(0.35 * np.array([lead, -lead]) + random.normal(0, 0.5, 2))),
}


def season_games(scoring, *, teams=16, seasons=6, rounds=30, home=0.3, spread=0.6, dated=True, seed=1):
    """A league in which strengths carry over in part. With no `scoring`, only the winner is known."""
    random, games = np.random.default_rng(seed), []
    strength = random.normal(0, spread, teams)
    for season in range(2015, 2015 + seasons):
        strength = 0.8 * strength + random.normal(0, 0.6 * spread, teams)
        for week in range(rounds):
            when = {"date": datetime.date(season, 1, 6) + datetime.timedelta(7 * week), "season": str(season)}
            for a, b in random.permutation(teams).reshape(-1, 2):
                lead = strength[a] - strength[b] + home
                if scoring:
                    results = [{"score": float(score)} for score in SCORING[scoring](random, lead)]
                else:
                    lost = int(lead + random.normal() < 0)
                    results = [{"place": 1 + lost}, {"place": 2 - lost}]
                sides = [Side(f"Team {a}", home=True, **results[0]), Side(f"Team {b}", **results[1])]
                games.append(Game(sides, **(when if dated else {})))
    return games


def league(scoring, **options):
    return Games.of(season_games(scoring, **options))


def as_csv(games, path):
    rows = [
        f"{g.date},{g.season},{a.players[0]},{b.players[0]},{a.score:g},{b.score:g}"
        for g in games
        for a, b in [g.sides]
    ]
    path.write_text("\n".join(["date,season,home_team,away_team,home_score,away_score", *rows]) + "\n")
    return path
