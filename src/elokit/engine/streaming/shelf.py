"""Coded games on disk, in a file without a name that goes when it is no longer used."""

from __future__ import annotations

import os
import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from elokit.model.arrays import Labels, even_offsets
from elokit.model.errors import DataError
from elokit.model.games import Games


class Shelf:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._places: list[int] = []
        try:
            self._file = tempfile.TemporaryFile(prefix="elokit-", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise _no_room(error) from error
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return len(self._places)

    def add(self, games: Games) -> None:
        content = memoryview(packed(games))
        with self._lock:
            place = self._file.seek(0, os.SEEK_END)
            try:
                while content:
                    content = content[self._file.write(content) :]
            except OSError as error:
                raise _no_room(error) from error
            self._places.append(place)

    def __iter__(self) -> Iterator[Games]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Games:
        with self._lock:
            self._file.seek(self._places[index])
            return with_offsets(pickle.load(self._file))


def _no_room(error: OSError) -> DataError:
    return DataError(
        f"these games have to be kept in a temporary file, which cannot be written: {error.strerror}. "
        "Free some space, or name another folder in TMPDIR."
    )


def packed(games: Games) -> bytes:
    """Without the offsets of duels, which `with_offsets` makes again."""
    offsets = {"side_start": np.empty(0, np.int32), "seat_start": np.empty(0, np.int32)} if games.all_duels else {}
    return pickle.dumps(replace(games, **offsets), pickle.HIGHEST_PROTOCOL)  # type: ignore[arg-type]


def with_offsets(games: Games) -> Games:
    if len(games.side_start):
        return games
    seats = len(games.player)
    return replace(games, side_start=even_offsets(seats // 2, 2), seat_start=even_offsets(seats, 1))


def trimmed(games: Games) -> Games:
    """Without the names and labels of any other games, such as those that these were taken from."""
    labels = {}
    for name, column in games.labels.items():
        used, codes = np.unique(column.codes, return_inverse=True)
        labels[name] = Labels(codes.astype(np.int32), [column.values[code] for code in used.tolist()])
    return replace(games.compacted(), labels=labels, entrants=list(dict.fromkeys(games.entrants)))
