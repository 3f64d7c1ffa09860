"""The time that a season's odds take, and how often the final points fall inside the 90% range."""

import sys
import time
import timeit
from functools import partial
from pathlib import Path

import harness
import numpy as np

import elokit
from elokit.systems.loader import preset_names

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.forecasts.seasons import league_season

MOST_SECONDS = 1
SEASONS = 100


def half_way(games, rules, **options):
    return elokit.forecast(games[: len(games) // 2], rules, show="table", round_robin=2, **options).table


def main():
    random = np.random.default_rng(0)
    seasons = [league_season(random) for _ in range(SEASONS)]
    for rules in [name for name in ("kalman", "goals") if name in preset_names()]:
        job = partial(half_way, seasons[0][0], rules, runs=10_000)
        seconds = min(timeit.repeat(job, timer=time.process_time, number=1, repeat=4))
        task = f"10,000 runs of half a season, {rules}"
        harness.row(task, f"{seconds:.2f} processor s", "", "", f"{MOST_SECONDS} s", seconds <= MOST_SECONDS)
        inside = np.mean(
            [
                low <= final[team] <= high
                for games, final in seasons
                for team, low, high in half_way(games, rules, runs=1000)["player", "points_low", "points_high"].rows()
            ]
        )
        task = f"Final points inside the 90% range, {SEASONS} invented seasons, {rules}"
        harness.row(task, f"{inside:.1%}", "", "", "86% to 94%", 0.86 <= inside <= 0.94)


if __name__ == "__main__":
    main()
