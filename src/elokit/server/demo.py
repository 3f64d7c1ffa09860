"""An invented league to look round: an office's table football, with a daily quiz beside it."""

from __future__ import annotations

import os
import random
from datetime import UTC, datetime, timedelta
from typing import Any

from elokit.league.league import League
from elokit.model.game import Game

_SKILL = {
    "Ilka": 2.0,
    "Bram": 1.4,
    "Tovi": 1.1,
    "Noor": 0.7,
    "Sefa": 0.3,
    "Oren": 0.0,
    "Yuna": -0.2,
    "Marek": -0.6,
    "Wren": -0.9,
    "Dario": -1.3,
}
_DAYS = 60


def demo_league(path: str | os.PathLike[str], *, now: datetime | None = None) -> League:
    """Make it at `path`, with play up to `now`."""
    now, chance = now or datetime.now(UTC), random.Random(7)
    times = [now.replace(microsecond=0) - timedelta(days=ago, minutes=5) for ago in reversed(range(_DAYS))]
    league = League.open(path, rules="elo")
    league.configure(title="Harbour Street table football", by="demo")
    league.record([_game(chance, time - timedelta(minutes=20 * n)) for time in times for n in range(3)], by="demo")
    league.set_board("quiz", "points", by="demo")
    league.record_activity([answer for time in times[-21:] for answer in _quiz(chance, time)], by="demo")
    return league


def _game(chance: random.Random, time: datetime) -> Game:
    size = chance.choice([1, 1, 2])
    names = chance.sample(list(_SKILL), 2 * size)
    teams = [tuple(names[:size]), tuple(names[size:])]
    loser, winner = sorted(teams, key=lambda team: sum(_SKILL[name] for name in team) / size + chance.gauss(0, 1.2))
    return Game.scored({winner: 10, loser: chance.randint(2, 9)}, date=time)


def _quiz(chance: random.Random, time: datetime) -> list[dict[str, Any]]:
    return [
        {
            "time": time,
            "player": name,
            "item": f"{time:%b %d}, question {number}",
            "correct": chance.random() < 0.7,
            "seconds": round(chance.uniform(1.5, 12), 1),
        }
        for name in chance.sample(list(_SKILL), 7)
        for number in (1, 2, 3)
    ]
