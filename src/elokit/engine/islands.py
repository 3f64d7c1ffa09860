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
    played = np.zeros(len(root), bool)
    for low in range(0, len(games), _GAMES_AT_A_TIME):
        starts = games.seat_start[games.side_start[low : low + _GAMES_AT_A_TIME + 1]]
        players = games.player[starts[0] : starts[-1]]
        played[players] = True
        if games.all_duels:
            _join(root, players[0::2], players[1::2])
        else:
            _join(root, np.repeat(games.player[starts[:-1]], np.diff(starts)), players)
        if not root.any():  # Most pools are joined up long before their last game.
            return [np.arange(len(root))]
    members = np.flatnonzero(played)
    members = members[np.argsort(root[members], kind="stable")]
    groups = np.split(members, np.flatnonzero(np.diff(root[members])) + 1) if len(members) else []
    return sorted(groups, key=len, reverse=True)


def _join(root: Ints, these: Ints, those: Ints) -> None:
    """Union-find on whole columns: hook the higher root to the lower, then flatten."""
    while (apart := (these := root.take(these)) != (those := root.take(those))).any():
        these, those = these[apart], those[apart]
        np.minimum.at(root, np.maximum(these, those), np.minimum(these, those))
        while ((grandparent := root.take(root)) != root).any():
            root[:] = grandparent


def islands_in_words(games: Games, groups: list[Ints]) -> str:
    named = [f"({listing(sorted(games.names[code] for code in group.tolist()), 4)})" for group in groups[:6]]
    more = f" and {len(groups) - 6:,} more" if len(groups) > 6 else ""
    every = ", ".join(named) + more
    return f"{len(groups):,} groups of players never meet, so their ratings cannot be compared: {every}."
