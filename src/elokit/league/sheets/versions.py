"""A game as some source tells it, and what makes two tellings the same game."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from datetime import tzinfo
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from elokit.league.store import codec
from elokit.league.store.schema import log, players
from elokit.league.store.transaction import Transaction
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.zones import day_in

Document = dict[str, Any]  # As `codec.documents` gives them, with players' ids.


class Version:
    """One telling of a game. Nothing that is compared depends on the order of its sides or of team mates."""

    def __init__(self, time: float | None, game: Document, zone: tzinfo) -> None:
        self.time, self.game, self.zone = time, game, zone
        self.day = None if time is None else day_in(time, zone)
        self.labels: dict[str, str] = game.get("labels", {})
        self.teams = [tuple(sorted(side["players"])) for side in game["sides"]]
        places = [side["place"] for side in game["sides"]]
        self.result = (tuple(sorted(zip(places, self.teams, strict=True))), game.get("forfeit"), game.get("count"))

    @property
    def identity(self) -> Hashable:
        """Who finished where, on which day. A column can be added to a sheet without changing it."""
        return self.day, self.result

    @cached_property
    def players(self) -> frozenset[int]:
        return frozenset(player for team in self.teams for player in team)

    @cached_property
    def particulars(self) -> dict[str, Hashable]:
        """What only some sources say of the play: scores, the ground, listed ratings, the time of day."""
        found: dict[str, list[Any]] = defaultdict(list)
        for team, side in sorted(zip(self.teams, self.game["sides"], strict=True), key=lambda pair: pair[0]):
            for name, value in side.items():
                if name == "listed":
                    found[name] += sorted(zip(side["players"], value, strict=True), key=lambda pair: pair[0])
                elif name not in ("players", "place"):
                    found[name].append((team, value))
        clock: dict[str, Hashable] = {"time": self.time} if self.time and self.time % 86_400 else {}
        return {**{name: tuple(values) for name, values in found.items()}, **clock}

    @property
    def detail(self) -> set[str]:
        """Which particulars it gives, apart from the ground."""
        return self.particulars.keys() - {"home"}

    @property
    def play(self) -> Hashable:
        """Everything but the labels."""
        return self.identity, frozenset(self.particulars.items())

    @property
    def whole(self) -> Hashable:
        return self.play, frozenset(self.labels.items())

    def agrees_in_play(self, other: Version) -> bool:
        """Whether the results are the same, and neither contradicts a particular of the other's.

        The ground is no evidence, as a sheet's first side is taken to be at home.
        """
        same_day = self.day == other.day or None in (self.day, other.day)
        return same_day and self.result == other.result and _agree(self.particulars, other.particulars, but="home")

    def agrees(self, other: Version) -> bool:
        mine, theirs = ({name: fold(text) for name, text in each.labels.items()} for each in (self, other))
        return self.agrees_in_play(other) and _agree(mine, theirs)

    def with_labels(self, labels: Mapping[str, str | None]) -> Version:
        kept = {name: text for name, text in labels.items() if text}
        rest = {name: value for name, value in self.game.items() if name != "labels"}
        return Version(self.time, rest | ({"labels": kept} if kept else {}), self.zone)

    def with_players(self, new: Mapping[int, int]) -> Version:
        if self.players.isdisjoint(new):
            return self
        sides = [side | {"players": [new.get(id, id) for id in side["players"]]} for side in self.game["sides"]]
        return Version(self.time, self.game | {"sides": sides}, self.zone)

    def filled_from(self, other: Version) -> Version:
        """This version, with whatever only the other says. The two must agree in play."""
        theirs = {
            team: {name: value for name, value in side.items() if name not in self.particulars}
            for team, side in zip(other.teams, other.game["sides"], strict=True)
        }
        sides = [theirs[team] | side for team, side in zip(self.teams, self.game["sides"], strict=True)]
        time = other.time if self.time is None else self.time
        return Version(time, self.game | {"sides": sides}, self.zone).with_labels(other.labels | self.labels)


def _agree(one: Mapping[str, Hashable], other: Mapping[str, Hashable], but: str = "") -> bool:
    return all(other.get(name, value) == value for name, value in one.items() if name != but)


def versions_of(games: Games, ids: Sequence[int], zone: tzinfo) -> list[Version]:
    """`ids` stands in for `games.names`."""
    return [Version(*each, zone) for each in zip(codec.times(games), codec.documents(games, ids), strict=True)]


class Held:
    """Every game that the league has ever had, in every version, with merged players as one."""

    def __init__(self, tx: Transaction) -> None:
        self.zone = tx.zone
        self.rows = {row.id: row for row in codec.every_row(tx)}  # In order of entry.
        merged = sa.select(players.c.id, players.c.same_as).where(players.c.id != players.c.same_as)
        self.merged = {row.id: row.same_as for row in tx.rows(merged)}
        self.current = {id: self.version(row.time, json.loads(row.body)) for id, row in self.rows.items()}
        self.withdrawn: set[str] = set()  # Voided by a sync or an undo: not judged false, only no longer told.
        self._earlier: dict[str, list[Version]] = defaultdict(list)
        amended = sa.select(log.c.subject).where(log.c.action == "amend")
        wanted = log.c.action.in_(["amend", "void"]) | ((log.c.action == "game") & log.c.subject.in_(amended))
        for entry in tx.rows(sa.select(log.c.subject, log.c.body).where(wanted).order_by(log.c.number)):
            body = json.loads(entry.body)
            (self.withdrawn.add if body.get("withdrawn") else self.withdrawn.discard)(entry.subject)
            if "game" in body:
                self._earlier[entry.subject].append(self.version(body["time"], body["game"]))

    def version(self, time: float | None, game: Document) -> Version:
        found = Version(time, game, self.zone)
        return found.with_players(self.merged) if self.merged else found

    def versions(self, id: str) -> list[Version]:
        """From the one first sent to the present one."""
        return self._earlier.get(id) or [self.current[id]]

    def in_order(self, ids: Any) -> list[str]:
        return sorted(ids, key=lambda id: self.rows[id][:2])
