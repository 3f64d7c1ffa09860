"""The last step of every reader: raw columns become checked games."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from elokit.model import limits
from elokit.model.arrays import Ints, Labels, are_shared_offsets, owners
from elokit.model.errors import Problem, counted, warn
from elokit.model.game import shape_fault
from elokit.model.games import Games
from elokit.model.names import are_plain, name_fault, tidy
from elokit.model.reading import RowsError
from elokit.model.remarks import Tally

_PIECE = 2**16  # Temporaries of this size stay in the cache.


def validated(raw: Games, problems: Sequence[Problem] = (), *, skip_bad: bool = False) -> Games:
    """Fold the names and check every game, reporting these faults together with the reader's `problems`."""
    games = _with_folded_names(raw)
    faults = _faults(games)
    problems = [*problems, *(games.problem(game, fault) for game, fault in faults.items())]
    if not problems:
        return games
    report_or_skip(problems, skip_bad=skip_bad)
    kept = np.ones(len(games), bool)
    kept[list(faults)] = False
    return replace(games.take(kept).compacted(), number=None)


def report_or_skip(problems: Sequence[Problem], *, skip_bad: bool) -> None:
    """Raise all the problems in order of line, or with `skip_bad` say that their rows are left out."""
    if not problems:
        return
    if not skip_bad:
        raise _in_order(problems)
    warn(Tally.of(_skipped, list(problems)))


def _in_order(problems: Sequence[Problem]) -> RowsError:
    return RowsError(*sorted(dict.fromkeys(problems), key=lambda problem: (problem.file or "", problem.line or 0)))


def _skipped(problems: Sequence[Problem]) -> str:
    error = _in_order(problems)
    return f"Skipped the rows with {counted(len(error.problems), 'problem')}:\n{error}"


def _with_folded_names(games: Games) -> Games:
    """One code for all spellings of a name, shown as it was first seen."""
    keys = games.player_keys
    if len(set(keys)) == len(keys):
        return games if are_plain(games.names) else replace(games, names=[tidy(name) for name in games.names])
    first_seat = np.full(len(keys), len(games.player))
    np.minimum.at(first_seat, games.player, np.arange(len(games.player)))
    by_appearance = np.argsort(first_seat, kind="stable")
    folded = Labels.of(keys[code] for code in by_appearance)
    codes = np.empty(len(keys), np.int32)
    codes[by_appearance] = folded.codes
    shown = by_appearance[np.unique(folded.codes, return_index=True)[1]]
    return replace(games, names=[tidy(games.names[code]) for code in shown], player=codes[games.player])


def _faults(games: Games) -> dict[int, str]:
    faults: dict[int, str] = {}
    for game in _misshapen(games).tolist():
        names = [name for side in games.sides(game) for name in games.team(side)]
        faults[game] = shape_fault(len(games.sides(game)), names, games.naming) or "a side has no players. Name them."
    if games.score is not None:
        for side in np.flatnonzero(np.abs(games.score) > limits.LARGEST_NUMBER):
            game = int(np.searchsorted(games.side_start, side, "right")) - 1
            faults[game] = f"the score {games.score[side]:g} is too large to be one. Correct it."
    are_sound = are_plain(games.names) and max(map(len, games.names)) <= limits.NAME_LENGTH
    bad_names = {
        code: fault for code, name in enumerate(() if are_sound else games.names) if (fault := name_fault(name))
    }
    if bad_names:
        for seat in np.flatnonzero(np.isin(games.player, list(bad_names))):
            game = int(np.searchsorted(games.first_seats, seat, "right")) - 1
            faults[game] = bad_names[games.player[seat]]
    return faults


def _misshapen(games: Games) -> Ints:
    """The games with too few or too many sides, an empty side, or a player in them twice."""
    starts, seats = games.side_start, games.seat_start
    if games.all_duels and _steps_by(starts, 2) and _steps_by(seats, 1):
        return np.flatnonzero(games.player[0::2] == games.player[1::2])
    sides = np.diff(starts)
    bad = (sides < 2) | (sides > limits.SIDES_IN_A_GAME) | (np.diff(games.first_seats) > limits.PLAYERS_IN_A_GAME)
    bad[owners(starts)[np.diff(seats) == 0]] = True
    kind: Any = np.int32 if len(games) * len(games.names) < 2**31 else np.int64
    entries = np.sort(owners(games.first_seats).astype(kind, copy=False) * len(games.names) + games.player)
    bad[entries[1:][entries[1:] == entries[:-1]] // max(len(games.names), 1)] = True
    return np.flatnonzero(bad)


def _steps_by(starts: Ints, step: int) -> bool:
    if are_shared_offsets(starts, step):
        return True
    pieces = (starts[first : first + _PIECE + 1] for first in range(0, len(starts), _PIECE))
    return all((np.diff(piece) == step).all() for piece in pieces)
