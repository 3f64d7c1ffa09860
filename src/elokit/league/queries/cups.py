"""Cups as they now stand. Only a cup's draw is stored: the rest follows from the games that bear its fixtures' ids."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, cast

import sqlalchemy as sa

from elokit.engine.cups import CupSoFar
from elokit.league.cup import (
    KNOCKOUT,
    OPEN,
    ROUND,
    ROUND_ROBIN,
    Cup,
    Entrant,
    Meeting,
    entrant_name,
    fixture_of,
    games_of,
)
from elokit.league.errors import ConflictError
from elokit.league.store import codec, people
from elokit.league.store.schema import cups
from elokit.league.store.transaction import Transaction, rules_from, rules_text
from elokit.model import draws
from elokit.model.errors import UnknownError, did_you_mean, listing
from elokit.model.game import Game
from elokit.model.names import fold
from elokit.systems.boards.league_table import LeagueTable

# The cup, the round and the line. Once a fixture's game is void, it gets a new id, which counts the attempts.
_FIXTURE_ID = re.compile(r"(cup([1-9]\d{0,8})-\d+-\d+)(?:\.\d+)?")


def cup_number(id: str) -> int | None:
    """The cup that a game of this id would belong to."""
    return int(found[2]) if id.startswith("cup") and (found := _FIXTURE_ID.fullmatch(id)) else None


def stored_cups(tx: Transaction, numbers: Iterable[int] | None = None) -> Sequence[Any]:
    """Rows of `cups`, the latest first."""
    query = sa.select(cups).order_by(cups.c.entry.desc())
    return tx.rows(query if numbers is None else query.where(cups.c.entry.in_(list(numbers))))


def row_named(tx: Transaction, name: str) -> Any:
    rows = stored_cups(tx)
    for row in rows:
        if fold(row.name) == fold(name):
            return row
    raise UnknownError(f"there is no cup {name!r:.60}.{did_you_mean(name, (row.name for row in rows))}")


def cup_from(tx: Transaction, row: Any) -> Cup:
    return Draw(tx, row).cup


def meeting_of(tx: Transaction, id: str) -> tuple[Cup, Meeting]:
    """The line of a draw that has, or once had, this id."""
    for row in stored_cups(tx, [cup_number(id) or 0]):
        cup = (draw := Draw(tx, row)).cup
        for meeting in draw.meetings:
            if meeting.id.partition(".")[0] == id.partition(".")[0]:
                return cup, meeting
    raise UnknownError(f"there is no fixture {id!r:.60}. Each cup lists the ids of its own.")


@contextmanager
def keeping_draws(tx: Transaction, ids: Iterable[str]) -> Iterator[None]:
    """Refuse a change to the games of these ids, made in the block, if a cup's games would no longer fit its draw."""
    numbers = set(filter(None, map(cup_number, ids)))
    rows = stored_cups(tx, numbers) if numbers else ()
    known = {fault for row in rows for fault in Draw(tx, row).faults}  # A merge can leave some.
    yield
    if faults := [fault for row in rows for fault in Draw(tx, row).faults if fault not in known]:
        raise ConflictError(faults[0])


def cups_so_far(tx: Transaction) -> list[CupSoFar]:
    found = []
    for draw in (Draw(tx, row) for row in stored_cups(tx)):
        cup, seeds = draw.cup, draws.knockout(len(draw.entrants)) if draw.body["format"] == KNOCKOUT else []
        fixtures = [fixture_of(cup, each) for each in draw.meetings if each.state == OPEN and len(each.sides) == 2]
        board = draw.board if cup.format == ROUND_ROBIN else None
        bracket = [None if seed is None else draw.entrants[seed] for seed in seeds]
        found.append(CupSoFar(cup.name, cup.pool, games_of(cup), fixtures, board, bracket))
    return found


class Draw:
    """Works one cup out from its games, and notes in `faults` each game that does not fit."""

    def __init__(self, tx: Transaction, row: Any) -> None:
        self.tx, self.row, self.body = tx, row, json.loads(row.body)
        people.names_of(tx, [id for entrant in self.body["entrants"] for id in entrant])  # One query for them all.
        self.entrants = [tuple(dict.fromkeys(people.names_of(tx, ids))) for ids in self.body["entrants"]]
        self.faults: list[str] = []
        self.meetings = list(self._knockout() if self.body["format"] == KNOCKOUT else self._listed())

    @property
    def board(self) -> LeagueTable:
        return cast(LeagueTable, rules_from(rules_text(self.body["board"]))) if "board" in self.body else LeagueTable()

    @property
    def cup(self) -> Cup:
        return Cup(
            name=self.row.name,
            format=self.body["format"],
            pool=self.body["pool"],
            entrants=list(dict.fromkeys(self.entrants)),
            _meetings=self.meetings,
            _board=self.board,
            _exact_names=self.tx.naming.exact,
        )

    def _listed(self) -> Iterator[Meeting]:
        is_round = self.body["format"] == ROUND
        rounds = [self.body["games"]] if is_round else draws.round_robin(len(self.entrants), self.body["legs"])
        for round, lines in enumerate(rounds, 1):
            sides = [[self.entrants[seed] for seed in line if seed is not None] for line in lines]
            yield from self._round(round, f"Round {round}", sides)

    def _knockout(self) -> Iterator[Meeting]:
        order = draws.knockout(len(self.entrants))
        pairs = zip(order[::2], order[1::2], strict=True)
        lines: Sequence[Sequence[Entrant | None]] = [
            [self.entrants[s] for s in pair if s is not None] for pair in pairs
        ]
        for round in count(1):
            meetings = self._round(round, draws.knockout_stage(round, len(lines)), lines)
            yield from meetings
            self.faults += [
                f"{self.row.name} is a knockout, so {meeting.id} needs a winner. Name one, or who won a shoot-out."
                for meeting in meetings
                if meeting.game and meeting.winner is None
            ]
            if len(lines) == 1:
                return
            lines = [(one.winner, other.winner) for one, other in zip(meetings[::2], meetings[1::2], strict=True)]

    def _round(self, round: int, stage: str, lines: Sequence[Sequence[Entrant | None]]) -> list[Meeting]:
        ids = [f"cup{self.row.entry}-{round}-{line}" for line in range(1, len(lines) + 1)]
        meetings = []
        for sides, (free_id, games) in zip(map(_distinct, lines), self._games(ids), strict=True):
            fitting = [game for game in games if _teams(game) == {frozenset(side or ()) for side in sides}][:1]
            self.faults += [self._misfit(stage, sides, game, fitting) for game in games if game not in fitting]
            game = next(iter(fitting), None)
            meetings.append(Meeting((game and game.id) or free_id, round, stage, sides, game))
        return meetings

    def _games(self, ids: Sequence[str]) -> list[tuple[str, list[Game]]]:
        """For each fixture, its first unused id, and those of its games that are not void."""
        free, live = dict(zip(ids, ids, strict=True)), {id: list[Game]() for id in ids}
        wanted, attempt = list(ids), 1
        while rows := codec.rows_by_id(self.tx, [free[id] for id in wanted]):
            for game in codec.decoded(self.tx, [row for row in rows.values() if not row.void]):
                live[str(game.id).partition(".")[0]].append(game)
            wanted, attempt = [id for id in wanted if free[id] in rows], attempt + 1
            free |= {id: f"{id}.{attempt}" for id in wanted}
        return [(free[id], live[id]) for id in ids]

    def _misfit(self, stage: str, sides: Sequence[Entrant | None], game: Game, fitting: Sequence[Game]) -> str:
        where = f"{self.row.name} ({stage.lower()})"
        if fitting:
            return f"this fixture of {where} already has a result, {fitting[0].id}. Correct or void that game."
        played = listing("+".join(side.players) for side in game.sides)
        due = listing(entrant_name(side) or "a winner not yet known" for side in sides)
        return (
            f"that would break the draw of {where}: the game {game.id} would be between {played}, where the draw has "
            f"{due}. Void that game first, or keep its sides as drawn."
        )


def _teams(game: Game) -> set[frozenset[str]]:
    return {frozenset(side.players) for side in game.sides}


def _distinct(sides: Sequence[Entrant | None]) -> list[Entrant | None]:
    """Two entrants may since have been merged, and nobody plays themself."""
    kept: list[Entrant | None] = []
    for side in sides:
        if side is None or not any(set(side) & set(other or ()) for other in kept):
            kept.append(side)
    return kept
