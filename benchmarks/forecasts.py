"""Log losses on real games, and the time that tuning takes.

python benchmarks/forecasts.py FOLDER, where the folder holds football/results.csv and nfl/nfl_games.csv.
"""

import sys
import time
import warnings
from pathlib import Path

import harness

import elokit

# The file, the preset made for it, the tuning window, the first day of the test, and the log loss to reach.
SPORTS = {
    "Football": ("football/results.csv", "world-football", ("1990-01-01", "2009-12-31"), "2010-01-01", 0.548),
    "NFL": ("nfl/nfl_games.csv", "nfl", ("1980-07-01", "2000-06-30"), "2000-07-01", 0.630),
}
MOST_SECONDS = 60


def main(folder=None):
    if folder is None:
        print("The forecasts benchmark needs the folder of real games as its argument.", file=sys.stderr)
        return
    warnings.simplefilter("ignore", elokit.ElokitWarning)
    for sport, (file, preset, (first, last), test, target) in SPORTS.items():
        path, began = Path(folder, file), time.perf_counter()
        tuned = elokit.tune(path, "kalman", from_=first, until=last).rules
        seconds = time.perf_counter() - began
        elo, own, untuned, best = elokit.backtest(path, ["elo", preset, "kalman", tuned], from_=test).scores["log_loss"]
        for task, ours, name, theirs, goal in (
            ("kalman", untuned, "elo", elo, elo),
            ("kalman tuned", best, preset, own, target),
        ):
            figures = f"{ours:.4f}", f"{name}: {theirs:.4f}", f"{ours - theirs:+.4f}", f"{goal:.4f}"
            harness.row(f"{sport} log loss, {task}", *figures, ours <= goal)
        harness.row(f"{sport}, tuning kalman", f"{seconds:.1f} s", "", "", f"{MOST_SECONDS} s", seconds <= MOST_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:2])
