"""Glicko-2, the factor graph and Weng-Lin, each beside its fastest rival.

We are timed through `elokit.rate`. A rival gets its quickest input, prepared outside the timing, and fewer games,
so the comparison is of games a second. Each task is timed from games already read, which is what the rivals get,
and from a DataFrame of names, which adds reading and checking.
"""

import warnings

import numpy as np
import polars as pl
from harness import best_seconds, duels, names, row

import elokit

PLAYERS = 10_000


def seatings(games, size):
    """[game, seat]: distinct players, in finishing order."""
    random = np.random.default_rng(0)
    steps = np.cumsum(random.integers(1, PLAYERS // size, (games, size)), axis=1)
    return (random.integers(0, PLAYERS, (games, 1)) + steps) % PLAYERS


def rooms(games):
    """game, player and place: a row for each of eight players."""
    players = names(PLAYERS).gather(seatings(games, 8).ravel())
    return pl.DataFrame({"game": np.arange(games).repeat(8), "player": players, "place": np.tile(range(1, 9), games)})


def doubles(games):
    seats = zip(("winner1", "winner2", "loser1", "loser2"), seatings(games, 4).T, strict=True)
    return pl.DataFrame({header: names(PLAYERS).gather(players) for header, players in seats})


def riix_glicko2(frame):
    from riix.models.glicko2 import Glicko2
    from riix.utils.data_utils import MatchupDataset

    players, codes = np.unique(frame.select("a", "b").to_numpy(), return_inverse=True)
    periods = (np.arange(len(frame)) // 1000).astype(np.int32)
    dataset = MatchupDataset.init_from_arrays(periods, codes.reshape(-1, 2), frame["score"].to_numpy(), list(players))
    return lambda: Glicko2(list(players), update_method="iterative").fit_dataset(dataset)


def elote_duels(frame):
    from elote import TrueSkillCompetitor

    rows, players = frame.select("a", "b", "score").rows(), {*frame["a"], *frame["b"]}

    def run():
        rated = {name: TrueSkillCompetitor() for name in players}
        for a, b, score in rows:
            if score == 0.5:
                rated[a].tied(rated[b])
            else:
                winner, loser = (a, b) if score else (b, a)
                rated[winner].beat(rated[loser])

    return run


def elo_mmr_rooms(games):
    from elo_mmr_py import Contest, rate_latest

    contests = [
        Contest(standings=[(name, place, place) for place, (name,) in enumerate(room)], time_seconds=time)
        for time, room in enumerate(games.tolist())
    ]
    return lambda: rate_latest(contests, system="trueskill")


def openskill_games(seats):
    from openskill.models import PlackettLuce

    model, games, players = PlackettLuce(), seats.tolist(), set(seats.ravel())

    def run():
        rated = {name: model.rating() for name in players}
        for game in games:
            for team, after in zip(game, model.rate([[rated[name] for name in team] for team in game]), strict=True):
                rated.update(zip(team, after, strict=True))

    return run


def compare(task, frame, rules, rival_name, rival, rival_games, target):
    games = elokit.read(frame)
    *ours, theirs = best_seconds(lambda: elokit.rate(games, rules), lambda: elokit.rate(frame, rules), rival, repeat=3)
    their_rate = rival_games / theirs
    for source, seconds in zip(("games already read", "a DataFrame of names"), ours, strict=True):
        rate = len(games) / seconds
        shown = f"{rate:,.0f} games/s", f"{rival_name}: {their_rate:,.0f} games/s", f"{rate / their_rate:.1f}x"
        row(f"{task}, from {source}", *shown, f"{target}x", rate >= target * their_rate)


def one_game(calls=2_000):
    """One 2 v 2 call, from values to values, with the result given as places to both."""
    from openskill.models import PlackettLuce

    rater, model, players = elokit.Rater("weng-lin"), PlackettLuce(), [[(25, 8), (30, 4)], [(28, 3), (22, 6)]]
    skills = [[rater.new(mu=mu, sigma=sigma) for mu, sigma in team] for team in players]
    ratings = [[model.rating(mu, sigma) for mu, sigma in team] for team in players]
    ours, theirs = best_seconds(
        lambda: [rater.rate(skills, places=[2, 1]) for _ in range(calls)],
        lambda: [model.rate(ratings, ranks=[2, 1]) for _ in range(calls)],
        repeat=15,
    )
    shown = f"{ours / calls * 1e6:.0f} µs", f"openskill: {theirs / calls * 1e6:.0f} µs", f"{theirs / ours:.1f}x"
    row("Weng-Lin, one 2 v 2 call of `Rater`", *shown, "1x", ours <= theirs)


def main():
    warnings.simplefilter("ignore")
    one_game()
    pairs, fours, eights = duels(1_000_000), doubles(500_000), rooms(250_000)
    seated = eights["player"].head(8 * 8_000).to_numpy().reshape(-1, 8, 1)  # [game, side, member]
    by_game = elokit.rules("glicko2", period="game")
    compare("Glicko-2, a period a game", pairs, by_game, "riix", riix_glicko2(pairs.head(50_000)), 50_000, 25)
    compare("Factor graph, 1 v 1", pairs, "factor-graph", "elote", elote_duels(pairs.head(50_000)), 50_000, 50)
    rival = elo_mmr_rooms(seated)
    compare("Factor graph, 8 players", eights, "factor-graph", "elo-mmr-py", rival, 8_000, 20)
    rival = openskill_games(fours.head(15_000).to_numpy().reshape(-1, 2, 2))
    compare("Weng-Lin, 2 v 2", fours, "weng-lin", "openskill", rival, 15_000, 75)
    rival = openskill_games(seated[:6_000])
    compare("Weng-Lin, 8 players", eights, "weng-lin", "openskill", rival, 6_000, 75)


if __name__ == "__main__":
    main()
