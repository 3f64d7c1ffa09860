"""Games' documents as JSON, written a column at a time. A dict for each side would take several times as long."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from elokit.league.store.transaction import as_json
from elokit.model.games import Games


class Encoded(NamedTuple):
    """A game's document as it is stored, and the ids of its players."""

    text: str
    seated: Sequence[int]


def are_plain(games: Games) -> bool:
    """Whether `plain_texts` can write these games."""
    is_finite = games.score is None or not np.isinf(games.score).any()
    return is_finite and games.listed is None and games.played is None and games.left is None


def plain_texts(games: Games, players: Sequence[str]) -> list[str]:
    """`as_json` of each of `codec.documents`. `players` has the JSON that stands in for each of `games.names`."""
    teams = [players[code] for code in games.player.tolist()]
    if len(teams) > len(games.place):
        teams = [",".join(teams[first:end]) for first, end in pairwise(games.seat_start.tolist())]
    sides = [f'"place":{place},"players":[{team}]' for place, team in zip(games.place.tolist(), teams, strict=True)]
    if games.score is not None:
        scores = zip(sides, games.score.astype(float).tolist(), strict=True)
        sides = [side if math.isnan(score) else f'{side},"score":{score!r}' for side, score in scores]
    for flags, before, after in ((games.home, '"home":true,', ""), (games.shootout, "", ',"shootout":true')):
        for side in () if flags is None else np.flatnonzero(flags).tolist():
            sides[side] = before + sides[side] + after
    spans = zip(_openings(games), pairwise(games.side_start.tolist()), strict=True)
    return [f'{opening}"sides":[{{{"},{".join(sides[first:end])}}}]}}' for opening, (first, end) in spans]


def _openings(games: Games) -> list[str]:
    """What each document says before its sides. Few of them differ."""
    labels = {name: column for name, column in games.labels.items() if name != "id"}
    counts = [1.0] * len(games) if games.count is None else games.count.astype(float).tolist()
    forfeits = [False] * len(games) if games.forfeit is None else games.forfeit.tolist()
    kinds = list(zip(counts, forfeits, *(column.codes.tolist() for column in labels.values()), strict=True))

    def opening(count: float, forfeit: bool, *codes: int) -> str:
        texts = {name: text for name, code in zip(labels, codes, strict=True) if (text := labels[name].values[code])}
        facts: dict[str, Any] = {"count": count != 1 and count, "forfeit": forfeit, "labels": texts}
        said = {name: value for name, value in facts.items() if value}
        return f"{as_json(said)[:-1]}," if said else "{"

    known = {kind: opening(*kind) for kind in set(kinds)}
    return [known[kind] for kind in kinds]
