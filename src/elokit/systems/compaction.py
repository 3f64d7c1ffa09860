"""A fit needs each distinct result only once, with how often it happened."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from elokit.model.arrays import Flags, Floats, Ints
from elokit.model.games import Games


@dataclass(frozen=True)
class Keeps:
    """What tells two games apart for a fit, besides who played and who won."""

    columns: tuple[str, ...] = ()  # Of `Games`, such as "time", "score" or "home".
    labels: tuple[str, ...] = ()  # Numeric facts are labels too.


def compacted(duels: Games, keeps: Keeps) -> Games:
    """Each distinct duel where it first came, with how often it came and when it last did."""
    if not len(duels):
        return duels
    pair = duels.player[0::2].astype(np.int64) * len(duels.names) + duels.player[1::2]
    key = 3 * pair + (1 + duels.place[0::2] - duels.place[1::2])
    for column in _kept_columns(duels, keeps):
        key = _dense(key) * len(duels) + _dense(column)
    _, firsts, group = np.unique(key, return_index=True, return_inverse=True)
    latest, order = np.full(len(firsts), math.nan), np.argsort(firsts)
    if duels.time is not None:
        np.fmax.at(latest, group, duels.time)
    count = np.bincount(group, duels.count).astype(float)
    return replace(duels.take(firsts[order]), count=count[order], time=None if duels.time is None else latest[order])


def _kept_columns(duels: Games, keeps: Keeps) -> Iterator[Floats | Ints | Flags]:
    """Each has a value for every game, so a column by side gives two."""
    for name in ("forfeit", *keeps.columns):
        if (column := getattr(duels, name)) is not None:
            yield from column.reshape(len(duels), -1).T
    yield from (duels.labels[name].codes for name in keeps.labels if name in duels.labels)


def _dense(values: Floats | Ints | Flags) -> Ints:
    return np.unique(values, return_inverse=True)[1]
