"""Players' names, which live beside the log so that they can be changed or erased."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from elokit.league.book import Book
from elokit.league.errors import ConflictError
from elokit.league.schema import players
from elokit.league.statements import SEVERAL, Prepared
from elokit.model.errors import UnknownError, did_you_mean
from elokit.model.game import Team, team_names
from elokit.model.names import fold, name_fault

_person = players.alias("person")
_PEOPLE = sa.select(players.c.id, players.c.folded, _person.c.id, _person.c.name).join_from(
    players, _person, _person.c.id == players.c.same_as
)
_BY_ID = Prepared(_PEOPLE.where(players.c.id.in_(SEVERAL)))
_BY_NAME = Prepared(_PEOPLE.where(players.c.folded.in_(SEVERAL)))
_EVERYONE = sa.select(players.c.name, players.c.banned).where(players.c.id == players.c.same_as)


def names_of(book: Book, ids: Sequence[int]) -> list[str]:
    for id, _, person, name in book.rows_for(_BY_ID, set(ids).difference(book.player_names)):
        book.player_names[id], book.player_ids[name] = name, person
    return [book.player_names[id] for id in ids]


def find(book: Book, names: Iterable[str]) -> dict[str, int]:
    """The ids of those who are known, by folded name. A merged name gives the player whom it became."""
    found = {}
    for _, folded, person, name in book.rows_for(_BY_NAME, {fold(name) for name in names if not name_fault(name)}):
        book.player_names[person], book.player_ids[name], found[folded] = name, person, person
    return found


def id_of(book: Book, name: str) -> int:
    for id in find(book, team_names([name])).values():
        return id
    hint = did_you_mean(name, (row.name for row in book.rows(_EVERYONE.limit(5_000))))
    raise UnknownError(f"nobody in the league is called {name!r}.{hint}")


def teams_in(book: Book, sides: Sequence[Team]) -> list[tuple[str, ...]]:
    """'Ann+Bob' is a team, unless that is somebody's name."""
    whole = find(book, [side for side in sides if isinstance(side, str)])
    return [
        team_names(side.split("+") if isinstance(side, str) and fold(side) not in whole else side) for side in sides
    ]


def enrol(book: Book, names: Sequence[str]) -> list[int]:
    """The players' ids, new ones for newcomers."""
    ids, newcomers = find(book, names), []
    for name in names:
        if fold(name) not in ids:
            book.head.last_player += 1
            id = ids[fold(name)] = book.player_ids[name] = book.head.last_player
            book.player_names[id] = name
            newcomers.append((id, name, fold(name), id, False))
    book.insert(players, newcomers)
    return [ids[fold(name)] for name in names]


def rename(book: Book, player: int, name: str) -> None:
    if find(book, [name]).get(fold(name), player) != player:
        raise ConflictError(f"{name!r} is already a player. If they are one person, merge them.")
    book.run(players.update().where(players.c.folded == fold(name)).values(name=None, folded=None))
    book.run(players.update().where(players.c.id == player).values(name=name, folded=fold(name)))
    forget_names(book)


def is_banned(book: Book, player: int) -> bool:
    return bool(book.run(sa.select(players.c.banned).where(players.c.id == player)).scalar())


def forget_names(book: Book) -> None:
    book.player_ids.clear()
    book.player_names.clear()


def listed(book: Book, limit: int | None, offset: int) -> list[dict[str, Any]]:
    rows = book.rows(_EVERYONE.order_by(players.c.folded).limit(limit).offset(offset))
    return [{"player": name, "banned": banned} for name, banned in rows]
