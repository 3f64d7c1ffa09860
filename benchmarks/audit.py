"""How often the audit finds a planted case, and how often it accuses someone in an honest league.

    python benchmarks/audit.py [LEAGUES]        Twice as many honest leagues are tried.

Each `plant` function takes a seed, and gives a league, the audit's arguments, and the finding and player to expect.
"""

import sys
import warnings

import numpy as np
import polars as pl

import elokit
from elokit.analysis.simulate import scores

LIMITS = (1400, 1600, 1800)


class League:
    """A simulated league as arrays that can be tampered with."""

    def __init__(self, seed, **shape):
        games, truth = elokit.simulate(seed=seed, **shape)
        self.random = np.random.default_rng([seed, 1])
        self.truth = dict(truth.sort("strength").rows())
        self.a, self.b, self.score = (games[column].to_numpy().copy() for column in ("a", "b", "score"))
        self.kept = np.ones(len(games), bool)

    def near(self, strength):
        """The player closest to this strength, of the more active half."""
        counts = {name: len(self.games_of(name)) for name in self.truth}
        active = [name for name in counts if counts[name] >= np.median(list(counts.values()))]
        return min(active, key=lambda name: abs(self.truth[name] - strength))

    def games_of(self, name):
        return np.flatnonzero((self.a == name) | (self.b == name))

    def replay(self, name, games, boost):
        """Play these games again, with the player so many points stronger."""
        self.b[games] = np.where(self.a[games] == name, self.b[games], self.a[games])
        self.a[games] = name
        lead = self.truth[name] - np.array([self.truth[other] for other in self.b[games]])
        self.score[games] = scores(lead + boost, 0.1, self.random)

    def ratings_of(self, name):
        return elokit.rate(self.frame()).history(name)["after"].to_numpy()

    def frame(self):
        return pl.DataFrame({"a": list(self.a), "b": list(self.b), "score": self.score}).filter(self.kept)


def improver(seed, points):
    league = League(seed)
    games = league.games_of(name := league.near(1300))
    league.replay(name, games, np.linspace(0, points, len(games)))
    return league.frame(), {}, "improver", name


def sandbagger(seed, points, times=1):
    """Loses every game until under a limit so many points below their strength, then plays as well as ever."""
    league = League(seed)
    games = league.games_of(name := league.near(1750))
    limit = round(league.truth[name] - points)
    for start in len(games) * np.arange(1, times + 1) // (times + 1):
        honest = league.score.copy()
        league.score[games[start:]] = league.a[games[start:]] != name
        end = start + 1 + int(np.argmax(league.ratings_of(name)[start:] < limit))
        league.score[games[end:]] = honest[games[end:]]
    return league.frame(), {"limits": [limit]}, "sandbagging", name


def farmer(seed, wins, friend=None):
    """Wins so many extra games from an equal, or from a new account that plays nobody else."""
    league = League(seed)
    name = league.near(1500)
    friend = friend or sorted(league.truth, key=lambda other: abs(league.truth[other] - league.truth[name]))[1]
    games = league.random.choice(len(league.a), wins, replace=False)
    league.a[games], league.b[games], league.score[games] = name, friend, 1
    return league.frame(), {}, "farming", name


def sitter(seed, turnover=0.0, streak=0):
    """Stops at their highest rating in the middle third of the year, perhaps after a streak of wins."""
    league = League(seed, turnover=turnover)
    games = league.games_of(name := league.near(1750))
    middle = len(games) // 2
    league.replay(name, games[middle - streak : middle], 5000)
    league.kept[games[league.ratings_of(name)[: len(games) * 2 // 3].argmax() + 1 :]] = False
    return league.frame(), {}, "sitting on a peak", name


def two_clubs(seed, links):
    home = elokit.simulate(players=25, games=1500, seed=seed)[0]
    away = elokit.simulate(players=15, games=800, seed=seed + 1)[0].with_columns(pl.col("a", "b") + " away")
    visits = home[:links].with_columns(b=away["b"][:links])
    return pl.concat([home, away, visits]), {}, "thin bridge" if links else "islands", None


def floor(seed):
    return League(seed).frame(), {"rules": elokit.rules("elo", floor=1400)}, "inflation", None


def newcomer(seed):
    league = League(seed)
    league.a[-3:] = "Newcomer"
    return league.frame(), {}, "too few games", "Newcomer"


PLANTED = {
    "Two clubs that never meet": lambda seed: two_clubs(seed, 0),
    "Two clubs joined by 5 games": lambda seed: two_clubs(seed, 5),
    "A floor 100 points under the start": floor,
    "A player with 3 games": newcomer,
    "An improver who gains 600 points": lambda seed: improver(seed, 600),
    "An improver who gains 400 points": lambda seed: improver(seed, 400),
    "A sandbagger who sheds 300 points once": lambda seed: sandbagger(seed, 300),
    "A sandbagger who sheds 150 points once": lambda seed: sandbagger(seed, 150),
    "A sandbagger who sheds 150 points three times": lambda seed: sandbagger(seed, 150, 3),
    "A farmer given 30 wins by an equal": lambda seed: farmer(seed, 30),
    "A farmer given 15 wins by an equal": lambda seed: farmer(seed, 15),
    "A farmer given 30 wins by a dummy account": lambda seed: farmer(seed, 30, "Dummy"),
    "A player who stops at their peak": sitter,
    "The same, where 30% join late or leave early": lambda seed: sitter(seed, 0.3),
    "The same again, after 12 straight wins": lambda seed: sitter(seed, 0.3, 12),
}
HONEST = {
    "40 players, 3,000 games": {},
    "30% join late or leave early": {"turnover": 0.3},
    "5% join late or leave early": {"turnover": 0.05},
    "12 players, 300 games, no draws": {"players": 12, "games": 300, "draws": 0},
    "200 players, 10,000 games, many draws": {"players": 200, "games": 10_000, "draws": 0.4, "turnover": 0.2},
    "Rated by glicko2": {"rules": "glicko2"},
}


def is_found(plant, seed):
    games, arguments, finding, player = plant(seed)
    return (finding, player) in elokit.audit(games, **arguments).select("finding", "player").rows()


def accusations(seed, rules="elo", **shape):
    table = elokit.audit(elokit.simulate(seed=seed, **shape)[0], rules, limits=LIMITS)
    return table.filter(pl.col("chance").is_not_null())["finding"].to_list()


def main(leagues=100):
    warnings.simplefilter("ignore", elokit.ElokitWarning)
    print("| Planted | Found |\n|---|---:|")
    for case, plant in PLANTED.items():
        print(f"| {case} | {np.mean([is_found(plant, seed) for seed in range(leagues)]):.0%} |", flush=True)
    print("\n| Honest league | Someone is named |\n|---|---:|")
    for case, shape in HONEST.items():
        print(
            f"| {case} | {np.mean([bool(accusations(seed, **shape)) for seed in range(2 * leagues)]):.1%} |", flush=True
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
