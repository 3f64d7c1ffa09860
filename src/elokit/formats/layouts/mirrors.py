"""Logs of `player, opponent, result`, which often tell each game twice, once from each side."""

from __future__ import annotations

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from elokit.formats.layouts.sheet import Facts, Sheet, give
from elokit.formats.layouts.sides import Teams
from elokit.model.arrays import Flags, Ints, Labels
from elokit.model.errors import counted


def second_tellings(sheet: Sheet, teams: Teams, outcome: NDArray[np.int8], facts: Facts, kept: Flags) -> Flags:
    """The rows that repeat an earlier one from the opponent's side, if the file is kept that way."""
    table, rows = sheet.table, np.flatnonzero(kept)
    players, opponents = (_folded(sheet, team, rows) for team in teams)
    marks = [cells.codes[rows].tolist() for cells in facts.labels.values()]
    if facts.time is not None:
        marks.append(np.nan_to_num(facts.time[rows]).tolist())
    waiting: Counter[tuple[object, ...]] = Counter()
    repeats = np.zeros(len(table), bool)
    for row, player, opponent, result, *mark in zip(
        rows, players, opponents, outcome[rows].tolist(), *marks, strict=True
    ):
        if waiting[mirror := (opponent, player, -result, *mark)]:
            waiting[mirror] -= 1
            repeats[row] = True
        else:
            waiting[player, opponent, result, *mark] += 1
    keepers = set(players)
    # A game against someone who keeps no log of their own can be told only once.
    lone = sum(times for (_, opponent, *_), times in waiting.items() if opponent in keepers)
    twice = int(repeats.sum())
    if not twice or (lone > twice and lone > 2):
        return np.zeros(len(table), bool)
    if lone:
        player, opponent = (table.header[sheet.roles[role][0]] for role in ("a", "b"))
        raise table.error(
            f"{counted(twice, 'game')} seem to be told twice, once from each side, but {counted(lone, 'row')} "
            f"only once. Add the missing rows; or, if each row is a game, give {give(a=player, b=opponent)}.",
            int(np.argmax(repeats)),
        )
    table.note(f"{counted(twice, 'game')} told from both sides counted once each.")
    return repeats


def _folded(sheet: Sheet, team: list[Labels], rows: Ints) -> list[object]:
    members = [[sheet.key(member[row]) for row in rows.tolist()] for member in team]
    return list(members[0] if len(team) == 1 else map(frozenset, zip(*members, strict=True)))
