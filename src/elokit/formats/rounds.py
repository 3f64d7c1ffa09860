"""Games of one date, put in the order of their rounds."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from elokit.formats.layouts.sheet import give
from elokit.formats.vocabulary import header_key, lexicon, phrases
from elokit.model.arrays import owners
from elokit.model.games import Games

_NUMBERED = re.compile(r"(?:round|runde|ronda|ronde|tour|rd|r)?(\d{1,3})")
_KNOCKOUT = 1000  # Its rounds follow all numbered ones.


def in_round_order(games: Games) -> tuple[Games, list[str]]:
    """The games, and a note if any were out of order. A date on which someone has a round twice is left alone."""
    if games.time is None or (stages := games.labels.get("stage")) is None:
        return games, []
    rank, time = np.array(list(map(_rank, stages.values)))[stages.codes], games.time
    if not (np.diff(rank) < 0)[np.diff(time) == 0].any():
        return games, []
    game = owners(games.first_seats)
    seats = np.lexsort((rank[game], time[game], games.player))
    is_same_day = (np.diff(games.player[seats]) == 0) & (np.diff(time[game[seats]]) == 0)
    rise, is_earlier = np.diff(rank[game[seats]]), np.diff(game[seats]) < 0
    days = time[game[seats[1:]]]
    unclear = np.union1d(days[is_same_day & (rise == 0)], time[np.isnan(rank)])
    muddled = np.unique(days[is_same_day & (rise > 0) & is_earlier])
    notes = []
    if len(np.intersect1d(muddled, unclear)) and np.nanmax(rank) >= _KNOCKOUT:
        notes.append("some rounds are rated before earlier ones of the same date. To change that, give them times.")
    if len(moved := np.flatnonzero(np.isin(time, np.setdiff1d(muddled, unclear)))):
        order = np.arange(len(games))
        order[moved[np.argsort(time[moved], kind="stable")]] = moved[np.lexsort((rank[moved], time[moved]))]
        games = replace(games.take(order), number=None)
        notes.append(f"games of one date are rated in round order. For file order, give {give(stage='none')}.")
    return games, notes


def _rank(stage: str) -> float:
    key = header_key(stage)
    for rank, spellings in enumerate(lexicon()["knockout"]["rounds"]):
        if key in map(header_key, phrases(spellings)):
            return _KNOCKOUT + rank
    return float(found[1]) if (found := _NUMBERED.fullmatch(key)) and "." not in stage else np.nan
