"""What the pages ask of a league about seasons, cups and retired players. Each call is one transaction."""

from __future__ import annotations

import json
import math
from itertools import pairwise
from typing import NamedTuple

import sqlalchemy as sa

from elokit.league.cup import ROUND, Cup
from elokit.league.errors import ConflictError
from elokit.league.handle import Handle, reading, writing
from elokit.league.queries.cups import cup_from, stored_cups
from elokit.league.queries.seasons import SeasonTable, season_tables
from elokit.league.queries.view import job_in
from elokit.league.receipt import Receipt
from elokit.league.store import seasons
from elokit.league.store.schema import games
from elokit.league.writes.seasons import pool_called, set_season
from elokit.model.names import fold
from elokit.model.season import Season, seasons_in
from elokit.model.times import When, from_seconds
from elokit.model.zones import local_day

_FIRST_TIME = sa.select(sa.func.min(games.c.time)).where(~games.c.void)


class Calendar(NamedTuple):
    """What one pool has of these things, found without a replay."""

    seasons: list[Season]  # Those that have begun.
    cups: list[str]  # Without the rounds.
    retired: list[str]


def calendar(league: Handle, pool: str) -> Calendar:
    with reading(league) as tx:
        bodies = ((row.name, json.loads(row.body)) for row in stored_cups(tx))
        cups = [name for name, body in bodies if body["format"] != ROUND and fold(body["pool"]) == fold(pool)]
        return Calendar(seasons.due_seasons(tx, pool), cups, sorted(seasons.hidden_names(tx), key=fold))


def rounds(league: Handle) -> list[Cup]:
    """Those that are kept, the latest first."""
    with reading(league) as tx:
        return [cup_from(tx, row) for row in stored_cups(tx) if json.loads(row.body)["format"] == ROUND]


def tables(league: Handle, pool: str) -> list[SeasonTable]:
    with reading(league) as tx:
        job = job_in(tx)
    return list(season_tables(job, pool))


def end_season(
    league: Handle, name: str, *, ending: str, date: When, carry: float, pool: str, preview: bool, by: str
) -> tuple[Receipt, list[SeasonTable]]:
    """Begin a season that is not there yet. `ending` names the games so far, if they are in no season.

    Also gives the seasons that it ends.
    """
    with writing(league, by, preview=preview) as tx:
        own = seasons_in(pool_called(tx, pool), seasons.stored_seasons(tx))
        if fold(name) in (fold(ending), *(fold(each.name) for each in own)) and name:
            raise ConflictError(f"there is already a season called {name}. Give the new one another name.")
        first = from_seconds(tx.run(_FIRST_TIME).scalar() or math.nan) if ending else None
        if first is not None and not own:
            set_season(tx, ending, local_day(first, tx.zone), None, pool)
        receipt = Receipt(_moves=set_season(tx, name, date, carry, pool))
        found = list(season_tables(job_in(tx), pool or None))
    return receipt, [
        old
        for new, old in pairwise(found)
        if new.facts["season"] == name and old.champions and new.facts["pool"] == old.facts["pool"]
    ]


def owner_of(league: Handle, season: str, pool: str) -> str:
    """The pool, if it has this season as its own; otherwise no name, which stands for every pool."""
    with reading(league) as tx:
        own = seasons_in(pool, seasons.stored_seasons(tx))
    return next((each.pool for each in own if fold(each.name) == fold(season)), "")
