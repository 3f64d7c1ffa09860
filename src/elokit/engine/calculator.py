"""One game from typed ratings, with no file."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from elokit.engine.history import seat_values
from elokit.engine.job import Job
from elokit.engine.kick_off import kick_off
from elokit.engine.standings import known_values
from elokit.model.arrays import Floats
from elokit.model.errors import ElokitWarning, UsageError, counted, warn
from elokit.model.game import Game, Side
from elokit.model.games import Games
from elokit.model.go_ranks import rank_value
from elokit.model.start import RankStart, Start
from elokit.model.table import Columns
from elokit.systems.base import RatingRules
from elokit.systems.kernel import RATING


def calculate(
    ratings: Sequence[float | str],
    rules: RatingRules,
    scores: Sequence[float] | None,
    places: Sequence[float] | None,
    played: Sequence[float] | None,
    neutral: bool,
    facts: dict[str, Any],
) -> Columns:
    teams = [[_numbers(text) for text in str(side).replace("e+", "e").split("+")] for side in ratings]
    seats = [(side, numbers) for side, team in enumerate(teams) for numbers in team]
    if len(teams) < 2:
        raise UsageError("a game needs at least two ratings, such as: 1500 1700")
    for name, given, needed in (("scores", scores, teams), ("places", places, teams), ("games", played, seats)):
        if given is not None and len(given) != len(needed):
            raise UsageError(f"{name} has {counted(len(given), 'number')}, but {len(needed)} are needed.")
    starts = [
        _start(rules, str(seat), None if played is None else played[seat], numbers)
        for seat, (_, numbers) in enumerate(seats)
    ]
    sides = [
        Side(
            [str(seat) for seat, (own, _) in enumerate(seats) if own == side],
            score=None if scores is None else scores[side],
            place=places[side] if places is not None else side if scores is None else None,
            home=side == 0 and len(teams) == 2 and not neutral,
        )
        for side in range(len(teams))
    ]
    rules.refuse_unknown_details(facts["details"])
    game = Games.of([Game(sides, **facts)])
    values = (_moved if rules.changes_by_game else _unmoved)(rules, game, starts)
    return {"side": [side + 1 for side, _ in seats]} | {name: known_values(each) for name, each in values.items()}


def _moved(rules: RatingRules, game: Games, starts: list[Start]) -> dict[str, Floats]:
    job = Job(game, rules, starts)
    with warnings.catch_warnings():  # One game has no seasons or dates to warn about.
        warnings.filterwarnings("ignore", ".*(season|dates)", ElokitWarning)
        job.check()
    pool = next(iter(job.pools().values()))
    seats = seat_values(pool)
    values = {name: getattr(seats, name) for name in ("before", "expected", "after")}
    values["change"] = values["after"] - values["before"]
    for remark, marked in rules.remarks(pool.final_rows, math.nan).items():
        for seat in np.flatnonzero(marked & np.isnan(values["after"])).tolist():
            warn(f"Player {seat + 1} {remark}, and so has no rating after the game.")
    return values | rules.measures(pool.final_rows, math.nan)


def _unmoved(rules: RatingRules, game: Games, starts: list[Start]) -> dict[str, Floats]:
    rules.refuse_crowds(game)
    warn(f"{rules.system} fits all games at once, so one game has no change of its own.")
    rows = np.tile(rules.newcomer(), (2, 1))
    rows[:, RATING] = [start.rating for start in starts]
    expected = kick_off(rules, game, rows, rules.new_pool()).pairwise()[[0, 1], [1, 0]]
    return {"before": rows[:, RATING], "expected": expected, "after": rows[:, RATING]}


def _start(rules: RatingRules, name: str, games: float | None, numbers: dict[str, Any]) -> Start:
    if "rank" in numbers:
        return rules.own_start(RankStart(name, numbers["rank"], games=games))
    return Start(name, games=games, **numbers)


def _numbers(text: str) -> dict[str, Any]:
    if (rank := rank_value(text)) is not None:
        return {"rank": rank}
    try:
        numbers = [float(part) for part in text.split("/")]
        if all(map(math.isfinite, numbers)):
            return dict(zip(("rating", "deviation", "volatility")[: len(numbers)], numbers, strict=True))
    except ValueError:
        pass
    raise UsageError(f"{text!r} is not a rating. Write 1500, a team as 1500+1620, or a deviation as 1500/200.")
