"""Groups of players who never meet: their ratings share no scale."""

from __future__ import annotations

import numpy as np

from elokit.model.arrays import Ints
from elokit.model.errors import listing
from elokit.model.games import Games

_GAMES_AT_A_TIME = 16_384


def islands(games: Games) -> list[Ints]:
    """The codes of each group's players, the largest group first."""
    root = np.arange(len(games.names), dtype=np.intp)
    link(root, games)
    if len(games) and not root.any():
        return [np.arange(len(root))]
    return groups(root, np.flatnonzero(np.bincount(games.player, minlength=len(root))))


def link(root: Ints, games: Games, codes: Ints | None = None) -> None:
    """Give all who meet in these games one `root`. `codes`, if given, are the players' places in it."""
    for low in range(0, len(games), _GAMES_AT_A_TIME):
        if not root.any():  # Most pools are joined up long before their last game.
            return
        starts = games.seat_start[games.side_start[low : low + _GAMES_AT_A_TIME + 1]]
        players = games.player[starts[0] : starts[-1]]
        players = players if codes is None else codes[players]
        if games.all_duels:
            _join(root, players[0::2], players[1::2])
        else:
            _join(root, np.repeat(players[starts[:-1] - starts[0]], np.diff(starts)), players)


def groups(root: Ints, members: Ints) -> list[Ints]:
    members = members[np.argsort(root[members], kind="stable")]
    found = np.split(members, np.flatnonzero(np.diff(root[members])) + 1) if len(members) else []
    return sorted(found, key=len, reverse=True)


def _join(root: Ints, these: Ints, those: Ints) -> None:
    """Union-find on whole columns: hook the higher root to the lower, then flatten."""
    while (apart := (these := root.take(these)) != (those := root.take(those))).any():
        these, those = these[apart], those[apart]
        np.minimum.at(root, np.maximum(these, those), np.minimum(these, those))
        while ((grandparent := root.take(root)) != root).any():
            root[:] = grandparent


def islands_in_words(games: Games, groups: list[Ints]) -> str:
    members = [sorted(games.names[code] for code in group.tolist()) for group in groups]
    named = [f"({listing(names, 4)})" for names in sorted(members, key=lambda names: (-len(names), names))[:6]]
    more = f" and {len(groups) - 6:,} more" if len(groups) > 6 else ""
    every = ", ".join(named) + more
    return f"{len(groups):,} groups of players never meet, so their ratings cannot be compared: {every}."
