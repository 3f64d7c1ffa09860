"""Ranking 10M activities from a CSV file, against the time that polars takes just to read it."""

import sys

import numpy as np
import polars as pl
from harness import best_seconds, names, row, scratch_file

import elokit

PLAYERS = 10_000
MOST_TIMES_SLOWER = 5


def activities(rows, items):
    """A year of activity in order of time."""
    random = np.random.default_rng(0)
    seconds = 1_767_225_600 + np.sort(random.integers(0, 365 * 86_400, rows))
    frame = pl.DataFrame(
        {
            "time": pl.Series(seconds * 1000).cast(pl.Datetime("ms")).dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
            "player": names(PLAYERS).gather(random.integers(0, PLAYERS, rows)),
            "item": "item-" + pl.Series(random.integers(0, items, rows)).cast(pl.String),
        }
    )
    return frame, random


def answers(rows):
    frame, random = activities(rows, items=5_000)
    return frame.with_columns(correct=random.random(rows) < 0.7, seconds=random.integers(5, 200, rows) / 10)


def actions(rows):
    frame, random = activities(rows, items=rows // 100)
    kinds = pl.Series(["report", "repair", "confirm", "back"])
    return frame.with_columns(action=kinds.gather(random.choice(4, rows, p=[0.2, 0.1, 0.3, 0.4])))


def compare(preset, make, rows):
    path = scratch_file(f"{preset}-{rows}.csv", lambda draft: make(rows).write_csv(draft))
    rules = elokit.rules(preset, timezone="Europe/London")
    ours, theirs = best_seconds(lambda: elokit.board(path, rules).standings(), lambda: pl.read_csv(path), repeat=2)
    row(
        f"The {preset} board from a CSV of {rows:,} activities",
        f"{ours:.3g} s",
        f"polars, only reading: {theirs:.3g} s",
        f"{ours / theirs:.1f}x the time",
        f"at most {MOST_TIMES_SLOWER}x",
        ours <= MOST_TIMES_SLOWER * theirs,
    )


def main(rows=10_000_000):
    compare("points", answers, rows)
    compare("effort", actions, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
