"""Codes the items of activities. Unlike players they can run to millions, too many for a step of Python each."""

from __future__ import annotations

from typing import cast

import numpy as np
import polars as pl

from elokit.formats.tables.coding import as_text
from elokit.formats.tables.table import Column
from elokit.model import limits
from elokit.model.arrays import Ints, Labels
from elokit.model.names import fold, name_fault, tidy

_MANY = 10_000
_PLAIN = r"^[!-&(-~]+(?: [!-~]+)*$"  # Tidy ASCII, which folds to its lower case.


def many_items(cells: Column) -> tuple[Ints, pl.Series] | None:
    """What `name_cells` gives; None leaves it to that, which suits few items and words the faults."""
    if len(cells.values if isinstance(cells, Labels) else cells) < _MANY:
        return None
    if isinstance(cells, Labels):
        codes, spellings = cells.codes, pl.Series(cells.values, dtype=pl.String)
    else:
        codes, spellings = _coded(as_text(cells).rechunk())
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

    The rows claim slots by their hashes, and those that find another text there try again with a new seed.
    That is quicker than a Categorical, the more so the more texts there are.
    """
    every = np.arange(len(texts), dtype=np.int32)
    first, rows, waiting, seed = every, every, texts, 0
    while len(rows):
        hashes = waiting.hash(seed)
        bits = (4 * cast(int, hashes.approx_n_unique())).bit_length()
        slots = (hashes.to_numpy() >> np.uint64(64 - bits)).view(np.int64)
        holders = np.full(1 << bits, len(texts), np.int32)
        np.minimum.at(holders, slots, rows)
        holder = holders[slots]
        if seed:
            first[rows] = holder
        else:
            first = holder
        lost = waiting != texts.gather(holder)
        rows, waiting, seed = rows[lost.to_numpy()], waiting.filter(lost), seed + 1
    is_first = first == every
    return (np.cumsum(is_first, dtype=np.int32) - 1)[first], texts.filter(is_first)
