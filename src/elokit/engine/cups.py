"""A league's cup, as much of it as a forecast needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from elokit.model.fixture import Fixture
from elokit.model.games import Games
from elokit.systems.boards.league_table import LeagueTable


class CupSoFar(NamedTuple):
    name: str
    pool: str
    played: Games
    fixtures: Sequence[Fixture]  # Those between two sides that are known.
    board: LeagueTable | None = None  # A round-robin's.
    bracket: Sequence[Sequence[str] | None] = ()  # A knockout's entrants in the order of the draw, with None for a bye.
