"""Who is who: a FIDE id outranks the spelling of a name."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from elokit.formats.unplayed import with_unplayed_renamed
from elokit.model.games import Games
from elokit.model.names import FOLDED, Naming


class Register:
    """Gives each person one name, and each name one person."""

    def __init__(self, naming: Naming = FOLDED) -> None:
        self._key = naming.key
        self._names: dict[Hashable, str] = {}
        self._taken: set[str] = set()

    def name(self, person: Hashable, spelling: str, mark: str) -> str:
        """The first spelling seen for `person`, with `mark` added if somebody else has it."""
        if person not in self._names:
            while self._key(spelling) in self._taken:
                spelling = f"{spelling} ({mark})"
            self._taken.add(self._key(spelling))
            self._names[person] = spelling
        return self._names[person]


def by_fide_id(parts: Sequence[Games]) -> list[Games]:
    """The files' games, respelled so that players meet across files by FIDE id where they have one."""
    register = Register(parts[0].naming)
    return [_respelled(part, register) for part in parts]


def _respelled(games: Games, register: Register) -> Games:
    key = games.naming.key
    known = {key(e.player): register.name(e.fide_id, e.player, e.fide_id) for e in games.entrants if e.fide_id}
    changes = {old: name for old, name in known.items() if key(name) != old}
    unchanged = set(games.player_keys) - set(changes)
    changes = {old: name for old, name in changes.items() if key(name) not in unchanged}

    def respelled(name: str) -> str:
        return changes.get(key(name), name)

    if not changes:
        return games
    notes = [
        f"Read {entrant.player!r} as {respelled(entrant.player)!r}, going by the FIDE id {entrant.fide_id}."
        for entrant in games.entrants
        if key(entrant.player) in changes
    ]
    return replace(
        with_unplayed_renamed(games, respelled),
        names=list(map(respelled, games.names)),
        entrants=[replace(entrant, player=respelled(entrant.player)) for entrant in games.entrants],
        notes=[*games.notes, *notes],
    )
