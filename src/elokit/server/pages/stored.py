"""A league's stored results in the form that the templates take. Nothing here replays the league."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from elokit.league.handle import reading
from elokit.league.queries import history
from elokit.league.store import codec
from elokit.league.store.transaction import Transaction
from elokit.report.results import SEAT_VALUES, Results
from elokit.server.pages.visit import Visit


def results_of(book: Transaction, rows: Sequence[Any], pool: str | None) -> Results:
    """These stored games, with their changes in the pool; or else in the overall pool, or each game's own."""
    games = codec.decoded(book, rows)
    stored = {(row["game"], row["player"]): row for row in history.seats_of(book, rows, pool=pool)[::-1]}
    seats = [
        stored.get((games.id_of(game), name), {})
        for game in range(len(games))
        for side in games.sides(game)
        for name in games.team(side)
    ]
    return Results(games, {name: np.array([seat.get(name) for seat in seats], float) for name in SEAT_VALUES})


def latest_results(visit: Visit, pool: str | None, limit: int, offset: int = 0, player: str | None = None) -> Results:
    """The latest games, in the order of play."""
    pool = pool if pool in visit.summary.pools else None
    with reading(visit.league) as book:
        return results_of(book, history.latest_rows(book, player, pool, limit, offset)[::-1], pool)
