"""Bradley-Terry beside its rivals, and the memory that 50,000 players take.

arena-rank pins its own numpy, so it needs an environment of its own: name that Python in ARENA_RANK_PYTHON.
"""

import os
import subprocess
import time

import polars as pl
from harness import best_processes, best_seconds, duels, names, row, scratch_file, speed_row

import elokit

VOTES, MODELS, RESAMPLES = 1_000_000, 200, 100

ARENA_RANK = """
import sys, time
import numpy as np, pandas as pd
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset

votes, times = pd.read_csv(sys.argv[1]), []
for _ in range(3):  # The first pays for compiling.
    began = time.perf_counter()
    pairs = PairDataset.from_pandas(votes)
    np.asarray(BradleyTerry(pairs.n_competitors).compute_ratings_and_cis(pairs, ci_method="sandwich")["rating_upper"])
    times.append(time.perf_counter() - began)
print(min(times))
"""


def sandwich(games):
    task = "Bradley-Terry with sandwich intervals, 1M votes"
    if not (python := os.environ.get("ARENA_RANK_PYTHON")):
        print(f"Skipped: {task}. Set ARENA_RANK_PYTHON to a Python that has arena-rank.")
        return
    winner = pl.col("score").replace_strict({1.0: "model_a", 0.5: "tie", 0.0: "model_b"})
    votes = games.select(model_a="a", model_b="b", winner=winner)
    theirs = float(subprocess.check_output([python, "-c", ARENA_RANK, scratch_file("votes.csv", votes.write_csv)]))
    (ours,) = best_seconds(lambda: elokit.rate(votes, "bradley-terry").standings())
    speed_row(task, ours, "arena-rank", theirs, 20)


def bootstrap(games):
    import evalica
    import pandas as pd

    rules = elokit.rules("bradley-terry", intervals="bootstrap", resamples=RESAMPLES)
    (ours,) = best_seconds(lambda: elokit.rate(games, rules).standings(), repeat=2)
    a, b = (games[side].cast(pl.Enum(names(MODELS))).to_physical().cast(pl.Int64).to_numpy() for side in "ab")
    verdicts = {1.0: evalica.Winner.X, 0.5: evalica.Winner.Draw, 0.0: evalica.Winner.Y}
    winners = [verdicts[score] for score in games["score"]]
    began = time.perf_counter()  # Once only: it takes over a minute. It is given ready integer codes.
    evalica.bootstrap(
        evalica.bradley_terry,
        xs=a,
        ys=b,
        winners=winners,
        index=pd.RangeIndex(MODELS),
        n_resamples=RESAMPLES,
        bootstrap_method="percentile",
        random_state=0,
    )
    speed_row("Bradley-Terry, 100 bootstrap fits of 1M votes", ours, "evalica", time.perf_counter() - began, 20)


def memory():
    path = scratch_file(
        "votes-50000.csv", lambda path: elokit.simulate(players=50_000, games=2 * VOTES)[0].write_csv(path)
    )
    ((seconds, megabytes),) = best_processes(["-m", "elokit", "rate", path, "--rules", "bradley-terry"], repeat=0)
    task = "Bradley-Terry with intervals, 50,000 players and 2M votes, whole process"
    row(task, f"{megabytes:,.0f} MB, {seconds:.3g} s", "", "", "under 2 GB", megabytes < 2000)


def main():
    memory()
    games = duels(VOTES, MODELS)
    sandwich(games)
    bootstrap(games)


if __name__ == "__main__":
    main()
