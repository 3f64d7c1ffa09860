"""Codes the items of activities. Unlike players they can run to millions, too many for a step of Python each."""

from __future__ import annotations

import os
from typing import cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from elokit.formats.tables.coding import as_text
from elokit.formats.tables.table import Column
from elokit.model import limits
from elokit.model.arrays import Ints, Labels
from elokit.model.names import fold, name_fault, tidy

_MANY = 10_000
_PIECE = 2**16  # Rows at a time, to stay in the cache.
_STIR = np.uint64(0x9E3779B97F4A7C15)  # Odd, so that different hashes stay different.
_PLAIN = r"^[!-&(-~]+(?: [!-~]+)*$"  # Tidy ASCII, which folds to its lower case.


def many_items(cells: Column) -> tuple[Ints, pl.Series] | None:
    """What `name_cells` gives; None leaves it to that, which suits few items and words the faults."""
    if len(cells.values if isinstance(cells, Labels) else cells) < _MANY:
        return None
    if isinstance(cells, Labels):
        codes, spellings = cells.codes, pl.Series(cells.values, dtype=pl.String)
    else:
        codes, spellings = _coded(as_text(cells))
    odd = (~spellings.str.contains(_PLAIN) | (spellings.str.len_bytes() > limits.NAME_LENGTH)).arg_true()
    texts = [tidy(text) for text in spellings.gather(odd)]
    if any(text and name_fault(text) for text in texts):
        return None
    keys = spellings.str.to_lowercase().scatter(odd, pl.Series(map(fold, texts), dtype=pl.String))
    merged, distinct = _coded(keys)
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(merged), prepend=-1))
    merged[(distinct == "").to_numpy()[merged]] = -1
    return merged[codes], spellings.gather(firsts)


def _coded(texts: pl.Series) -> tuple[Ints, pl.Series]:
    """Each text's number in order of appearance, and the distinct texts.

    As in the readers, texts are told apart by a freshly seeded 64-bit hash. Their coder learns as it goes, which
    suits thousands of names; with millions of items it is ten times slower.
    """
    hashes = texts.hash(int.from_bytes(os.urandom(4)))
    first = _first_rows(hashes.to_numpy(), cast(int, hashes.approx_n_unique()))
    is_first = np.zeros(len(first), bool)
    is_first[first] = True
    rows = np.flatnonzero(is_first)
    codes = np.empty(len(first), np.int32)
    codes[rows] = np.arange(len(rows))
    return codes[first], texts.gather(rows)


def _first_rows(hashes: NDArray[np.uint64], distinct: int) -> Ints:
    """The first row with each row's hash. Rows claim slots; those that find another hash there try again."""
    bits = (4 * distinct).bit_length()
    holders = np.full(1 << bits, len(hashes), np.int32)
    first, lost = np.empty(len(hashes), np.int32), []
    for start in range(0, len(hashes), _PIECE):
        piece = hashes[start : start + _PIECE]
        slots = (piece >> np.uint64(64 - bits)).view(np.int64)
        np.minimum.at(holders, slots, np.arange(start, start + len(piece), dtype=np.int32))
        first[start : start + _PIECE] = holder = holders[slots]
        lost.append(start + np.flatnonzero(hashes[holder] != piece))
    if len(rows := np.concatenate(lost)):
        first[rows] = rows[_first_rows(hashes[rows] * _STIR, min(distinct, len(rows)))]
    return first
