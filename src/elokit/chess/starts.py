"""Starting ratings for the players of an event, with a warning where a name seems to be misspelt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from elokit.formats.spellings import MOST_NAMES, alike
from elokit.formats.starts import read_starts
from elokit.model.errors import listing, warn
from elokit.model.games import Games
from elokit.model.reading import ReadOptions
from elokit.model.remedies import option
from elokit.model.start import Start


def starts_for(games: Games, start: Any, options: ReadOptions) -> list[Start]:
    """What `start` says of the players, those who had only a bye included."""
    if start is None:
        return []
    everyone = replace(games, entrants=[*games.entrants, *(Start(bye.player) for bye in games.byes)])
    players = everyone if everyone.names or everyone.entrants else None
    reading = ReadOptions(alias=options.alias, dates=options.dates, exact_names=options.exact_names)
    starts = read_starts(start, reading, players=players)
    if not games.naming.exact:
        _warn_of_misspellings(games, starts)
    return starts


def _warn_of_misspellings(games: Games, starts: Sequence[Start]) -> None:
    """Name each player without a rating who is spelt nearly like a rated one without a game."""
    key = games.naming.key
    present = {key(name): name for name in (*games.names, *(bye.player for bye in games.byes))}
    printed = () if games.listed is None else np.unique(games.player[games.listed > 0]).tolist()
    known = {key(start.player) for start in starts} | {games.player_keys[code] for code in printed}
    unrated = [name for each, name in present.items() if each not in known]
    idle = [start.player for start in starts if start.rating and key(start.player) not in present]
    names = [*unrated, *idle[:MOST_NAMES]] if unrated else []
    like = {names[one]: names[other] for one, other in alike(names, loosely=True) if one < len(unrated) <= other}
    if pairs := [f"{name!r} (like {other!r})" for name, other in like.items()]:
        warn(
            f"No rating for {listing(pairs)}, though a similar name has one and played no game. "
            f"If that is one player, correct the spelling or give {option(alias=...)}."
        )
