"""Games without some of their players: those who did not play, and bots that the rules leave out."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from elokit.model.arrays import Flags, offsets, owners, places
from elokit.model.games import SEAT_COLUMNS, SIDE_COLUMNS, Games


def absent(games: Games) -> Flags | None:
    """By seat: a share of 0 is absence, unless the player quit. None if all were there."""
    if games.played is None:
        return None
    away: Flags = games.played == 0
    return away if games.left is None else away & ~games.left


def sides_present(games: Games, out: Flags) -> Flags:
    """By side: whether anybody is left on it once the seats in `out` are empty."""
    return np.bincount(owners(games.seat_start), ~out, len(games.place)) > 0


def deserted(games: Games, out: Flags) -> Flags:
    """By game: whether fewer than two sides would be left."""
    return np.bincount(owners(games.side_start), sides_present(games, out), len(games)) < 2


def without_seats(games: Games, out: Flags) -> Games:
    """The same games with those seats gone, and the places closed up. A game that would be deserted stays whole."""
    out = out & ~deserted(games, out)[owners(games.first_seats)]
    if not out.any():
        return games
    sides = sides_present(games, out)
    side_start = offsets(np.bincount(owners(games.side_start)[sides], minlength=len(games)))
    columns = {
        name: getattr(games, name)[kept]
        for names, kept in ((SIDE_COLUMNS, sides), (SEAT_COLUMNS, ~out))
        for name in names
        if getattr(games, name) is not None
    }
    return replace(
        games,
        side_start=side_start,
        seat_start=offsets(np.bincount(owners(games.seat_start)[~out], minlength=len(sides))[sides]),
        player=games.player[~out],
        place=places(games.place[sides].astype(float), side_start),
        **columns,
    )
