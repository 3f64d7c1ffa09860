"""Who is who: a FIDE id outranks the spelling of a name."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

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
    register, key, respelled = Register(parts[0].naming), parts[0].naming.key, []
    for part in parts:
        names = {
            key(entrant.player): register.name(entrant.fide_id, entrant.player, entrant.fide_id)
            for entrant in part.entrants
            if entrant.fide_id
        }
        changes = {old: name for old, name in names.items() if key(name) != old}
        own = {key(name) for name in part.names} - set(changes)
        changes = {old: name for old, name in changes.items() if key(name) not in own}
        notes = [
            f"Read {e.player!r} as {changes[key(e.player)]!r}, going by the FIDE id {e.fide_id}."
            for e in part.entrants
            if key(e.player) in changes
        ]
        respelled.append(
            replace(
                part,
                names=[changes.get(key(name), name) for name in part.names],
                entrants=[replace(e, player=changes.get(key(e.player), e.player)) for e in part.entrants],
                notes=[*part.notes, *notes],
            )
        )
    return respelled
