"""Whole-History Rating beside the `whr` package, and style control beside arena-rank (see arena.py for its Python).

The football file is other people's data: put it at ../shared/data/football/results.csv, or name it in FOOTBALL.
"""

import os
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from harness import best_seconds, names, row, scratch_file, speed_row

import elokit
from elokit.model.times import to_seconds
from elokit.systems.whr.fit import Priors, curves

FOOTBALL = Path(os.environ.get("FOOTBALL", Path(__file__).parents[2] / "shared/data/football/results.csv"))
STYLES = ["tokens", "headers", "lists", "bold"]

ARENA_RANK = """
import sys, time
import numpy as np, pandas as pd
from arena_rank.models.contextual_bradley_terry import ContextualBradleyTerry
from arena_rank.utils.data_utils import ContextualPairDataset

votes, styles, times = pd.read_csv(sys.argv[1]), sys.argv[2:], []
for _ in range(2):  # The first pays for compiling.
    began = time.perf_counter()
    for name in styles:
        a, b = votes[f"{name}_a"], votes[f"{name}_b"]
        votes[name] = (a - b) / (a + b).replace(0, 1)
    battles = ContextualPairDataset.from_pandas(votes, feature_cols=styles, reweighted=False)
    model = ContextualBradleyTerry(battles.n_competitors, len(styles), reg=0.0)
    np.asarray(model.compute_ratings_and_cis(battles)["rating_upper"])
    times.append(time.perf_counter() - began)
print(min(times))
"""


def whole_history():
    import whr

    task = "Whole-History Rating of 49,520 internationals, to convergence"
    if not FOOTBALL.exists():
        print(f"Skipped: {task}. There is no {FOOTBALL}.")
        return
    games, rules = elokit.read(FOOTBALL), elokit.rules("whr", home_deviation=0)
    (ours,) = best_seconds(lambda: elokit.rate(games, rules).standings(), repeat=3)
    rival = whr.Base(w2=14, virtual_games=1)
    for game in games:
        first, second = game.sides
        winner = "D" if first.place == second.place else "B" if first.place == 1 else "W"
        rival.create_game(first.players[0], second.players[0], winner, game.date.toordinal())
    began = time.perf_counter()
    rival.iterate(300)
    speed_row(task, ours, "whr, 300 sweeps, unconverged", time.perf_counter() - began, 100)
    hindsight_loss()


def hindsight_loss():
    """Every tenth international from 2010 is withheld in turn, and predicted from all the others."""
    games, unit, losses = elokit.read(FOOTBALL), 400 / np.log(10), []
    for fold in range(10):
        withheld = (games.time >= to_seconds("2010-01-01")) & (np.arange(len(games)) % 10 == fold)
        found = curves(replace(games, count=1.0 - withheld), Priors(1, 14 / unit**2, 0, (100 / unit) ** 2))
        strength, variance = (each[found.day_of_seat].reshape(-1, 2) for each in (found.strength, found.variance))
        lead = (strength[:, 0] - strength[:, 1] + found.home * games.hosts) / np.sqrt(1 + np.pi * variance.sum(1) / 8)
        losses.append((np.logaddexp(0, lead) - games.first_scores * lead)[withheld])
    loss = np.concatenate(losses).mean()
    row("`whr` in hindsight, internationals from 2010", f"log loss {loss:.4f}", "", "", "at most 0.542", loss <= 0.542)


def styled_votes(votes=500_000, models=100):
    """Some models are wordier than others, and the longer answer tends to win."""
    random = np.random.default_rng(0)
    strength, wordiness = random.normal(0, [[0.6], [0.3]], (2, models))
    first = random.integers(0, models, votes)
    second = (first + random.integers(1, models, votes)) % models
    counts = {
        f"{name}_{side}": random.poisson(usual * np.exp(wordiness[who] + random.normal(0, 0.4, votes)))
        for name, usual in zip(STYLES, (400, 1, 3, 2), strict=True)
        for side, who in (("a", first), ("b", second))
    }
    longer = (counts["tokens_a"] - counts["tokens_b"]) / (counts["tokens_a"] + counts["tokens_b"])
    won = random.random(votes) < 1 / (1 + np.exp(strength[second] - strength[first] - 1.5 * longer))
    sides = {"model_a": names(models).gather(first), "model_b": names(models).gather(second)}
    return pl.DataFrame(sides | {"winner": np.where(won, "model_a", "model_b")} | counts)


def style_control():
    task = "Bradley-Terry with four styles and intervals, 500,000 votes"
    if not (python := os.environ.get("ARENA_RANK_PYTHON")):
        print(f"Skipped: {task}. Set ARENA_RANK_PYTHON to a Python that has arena-rank.")
        return
    votes, rules = styled_votes(), elokit.rules("bradley-terry", control=STYLES)
    path = scratch_file("styled-votes.csv", votes.write_csv)
    theirs = float(subprocess.check_output([python, "-c", ARENA_RANK, path, *STYLES]))
    (ours,) = best_seconds(lambda: elokit.rate(votes, rules).standings(), repeat=3)
    speed_row(task, ours, "arena-rank", theirs, 5)


if __name__ == "__main__":
    whole_history()
    style_control()
