"""Which player each of a sheet's names means, though players are renamed, merged and erased on the site."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property

import sqlalchemy as sa

from elokit.league.sheets.versions import Held, Version, versions_of
from elokit.league.store import codec, people
from elokit.league.store.schema import log
from elokit.league.store.transaction import Transaction
from elokit.model.errors import listing
from elokit.model.games import Games


@dataclass
class Cast:
    """A sheet's players. A newcomer has a negative id until they are enrolled."""

    ids: list[int]  # For each of the sheet's names.
    games: Games
    zone: tzinfo
    renamed: dict[str, str] = field(default_factory=dict)  # The league's names, by the sheet's old ones.

    @cached_property
    def rows(self) -> list[Version]:
        return versions_of(self.games, self.ids, self.zone)

    def notes(self) -> list[str]:
        pairs = [f"{old} as {new}" for old, new in self.renamed.items()]
        return [f"Took {listing(pairs)}, as the league calls them."] if pairs else []


def cast_of(
    tx: Transaction, held: Held, games: Games, prints: Sequence[str], remembered: Mapping[str, int], *, is_sync: bool
) -> Cast:
    """A name means its present holder or else its last one, unless the sheet's old rows show that it means another."""
    keys, present = tx.naming.keys(games.names), people.find(tx, games.names)
    meant = {
        key: held.merged.get(id, id) for key, id in {**_as_first_sent(held, games, keys, prints), **remembered}.items()
    }
    former = people.former(tx)
    readings = dict.fromkeys(
        tuple(_apart(games, keys, [known.get(key) for key in keys], present))
        for known in (former | present | meant, former | meant | present)
    )
    casts = [Cast(list(ids), games, held.zone) for ids in readings]
    cast = max(casts, key=lambda each: _rows_known(held, each.rows)) if len(casts) > 1 else casts[0]
    if unmasked := _unmasked(tx, held, cast, is_sync=is_sync):
        cast = Cast([unmasked.get(id, id) for id in cast.ids], games, held.zone)
    others = {name: id for name, key, id in zip(games.names, keys, cast.ids, strict=True) if 0 < id != present.get(key)}
    cast.renamed = dict(zip(others, people.names_of(tx, list(others.values())), strict=True))
    return cast


def _as_first_sent(held: Held, games: Games, keys: Sequence[str], prints: Sequence[str]) -> dict[str, int]:
    """A row that has the fingerprint of one of the league's games shows, seat by seat, whom its names meant."""
    found: dict[str, int] = {}
    sent, seats = {row.fingerprint: id for id, row in held.rows.items()}, games.first_seats.tolist()
    for game, fingerprint in enumerate(prints):
        if id := sent.get(fingerprint):
            codes = games.player[seats[game] : seats[game + 1]].tolist()
            found.update(zip((keys[code] for code in codes), codec.seated(held.versions(id)[0].game), strict=True))
    return found


def _apart(games: Games, keys: Sequence[str], ids: list[int | None], present: Mapping[str, int]) -> Iterator[int]:
    """Beside a player's present name, their old one is someone else if it has a new holder or if the two meet."""
    by_name = {id: code for code, (key, id) in enumerate(zip(keys, ids, strict=True)) if id and present.get(key) == id}
    for code, (key, id) in enumerate(zip(keys, ids, strict=True)):
        if id in by_name and present.get(key) != id and (key in present or _meet(games, code, by_name[id])):
            id = present.get(key)
        yield id or -1 - code


def _meet(games: Games, one: int, other: int) -> bool:
    own, theirs = (
        games.first_seats.searchsorted((games.player == code).nonzero()[0], "right") for code in (one, other)
    )
    return not set(own.tolist()).isdisjoint(theirs.tolist())


def _rows_known(held: Held, rows: Sequence[Version]) -> int:
    known = Counter(identity for id in held.rows for identity in {each.identity for each in held.versions(id)})
    return (known & Counter(row.identity for row in rows)).total()


def _unmasked(tx: Transaction, held: Held, cast: Cast, *, is_sync: bool) -> dict[int, int]:
    """Newcomers who have the very games of a player whom the sheet does not name.

    That player may have lost a name that the log does not hold. If not, the sheet has renamed them: a sync follows
    the sheet, while a plain import, which changes nothing, must not add their games again.
    """
    unknown, named = {id for id in cast.ids if id < 0}, set(cast.ids)
    if not unknown or not held.rows:
        return {}
    changes = tx.rows(sa.select(log.c.player).where(log.c.action.in_(["rename", "erase"])))
    nameless = {held.merged.get(id, id) for (id,) in changes}
    games = [version for id, version in held.current.items() if not held.rows[id].void]
    absent = Counter(player for game in games for player in game.players - named)
    masked: dict[Hashable, list[list[int]]] = defaultdict(list)
    for game in (game for game in games if not game.players <= named):
        key, hidden = _masked(game, game.players - named)
        masked[key].append(hidden)
    votes: Counter[tuple[int, int]] = Counter()
    for row in (row for row in cast.rows if row.players & unknown):
        key, hidden = _masked(row, row.players & unknown)
        votes.update(zip(hidden, masked[key].pop(0), strict=True) if masked.get(key) else ())
    found: dict[int, int] = {}
    for (newcomer, player), count in votes.most_common():
        is_renamed_in_sheet = not is_sync and 2 <= count == absent[player]
        is_likely = 2 * count > absent[player] if player in nameless else is_renamed_in_sheet
        if is_likely and newcomer not in found and player not in found.values():
            found[newcomer] = player
    rows = [row.with_players(found) for row in cast.rows] if found else []
    known, is_dated = _rows_known(held, rows) if found else 0, all(row.day for row in rows)
    # Chance can mimic a game or two. So most of the sheet must be known, or most of the league be in the sheet.
    is_old_sheet = 5 * known >= 4 * len(games) or (is_dated and known > 3 and 2 * known > len(rows))
    return found if is_old_sheet and len(found) < len(cast.ids) else {}


def _masked(version: Version, hidden: frozenset[int]) -> tuple[Hashable, list[int]]:
    """What the game says without these players' names, and who they are in order of finishing."""
    sides = sorted(
        (side["place"], side.get("score", 0), tuple(id for id in team if id not in hidden), len(team), team)
        for team, side in zip(version.teams, version.game["sides"], strict=True)
    )
    return (version.day, tuple(side[:4] for side in sides)), [id for side in sides for id in side[4] if id in hidden]
