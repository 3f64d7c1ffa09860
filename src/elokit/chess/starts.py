"""Starting ratings for the players of an event, with a warning where a name seems to be misspelt."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import numpy as np

from elokit.formats.starts import read_starts
from elokit.model.errors import listing, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.reading import ReadOptions
from elokit.model.remedies import option
from elokit.model.start import Start

_MOST_COMPARISONS = 200_000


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
    if pairs := [f"{name!r} (like {other!r})" for name, other in _near_matches(unrated, idle)]:
        warn(
            f"No rating for {listing(pairs)}, though a similar name has one and played no game. "
            f"If that is one player, correct the spelling or give {option(alias=...)}."
        )


def _near_matches(names: Sequence[str], others: Sequence[str]) -> Iterable[tuple[str, str]]:
    """Word order does not matter, and numbers must agree. In a long list, so must the first letters."""
    initials = 0 if len(names) * len(others) <= _MOST_COMPARISONS else 3

    def keys(name: str) -> tuple[tuple[str, ...], str]:
        spelling = " ".join(sorted(re.findall(r"\w+", fold(name))))
        return (spelling[:initials], *re.findall(r"\d+", spelling)), spelling

    groups: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for other in others if names else ():
        group, spelling = keys(other)
        groups[group][spelling] = other
    for name in names:
        group, spelling = keys(name)
        for close in get_close_matches(spelling, groups[group], n=1, cutoff=0.75):
            yield name, groups[group][close]
