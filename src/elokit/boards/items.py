"""Codes the items of activities. Unlike players they can run to millions, too many for a step of Python each."""

from __future__ import annotations

import numpy as np
import polars as pl

from elokit.boards.columns import name_cells
from elokit.formats.tables.coding import as_text
from elokit.formats.tables.table import TextTable
from elokit.model import limits
from elokit.model.arrays import Ints, Labels
from elokit.model.names import fold, name_fault, tidy

_MANY = 10_000
_PLAIN = r"^[!-&(-~]+(?: [!-~]+)*$"  # Tidy ASCII, which folds to its lower case.


def item_cells(table: TextTable, column: int) -> tuple[Ints, pl.Series]:
    """What `name_cells` gives."""
    cells = table.columns[column]
    if len(cells.values if isinstance(cells, Labels) else cells) < _MANY:
        return name_cells(table, column)
    if isinstance(cells, Labels):
        codes, spellings = cells.codes, pl.Series(cells.values, dtype=pl.String)
    else:
        codes, spellings = _coded(as_text(cells).rechunk())
    odd = (~spellings.str.contains(_PLAIN) | (spellings.str.len_bytes() > limits.NAME_LENGTH)).arg_true()
    texts = [tidy(text) for text in spellings.gather(odd)]
    if any(text and name_fault(text) for text in texts):
        return name_cells(table, column)  # Which words the fault.
    keys = spellings.str.to_lowercase().scatter(odd, pl.Series(map(fold, texts), dtype=pl.String))
    merged, distinct = _coded(keys)
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(merged), prepend=-1))
    merged[(distinct == "").to_numpy()[merged]] = -1
    return merged[codes], spellings.gather(firsts)


def _coded(texts: pl.Series) -> tuple[Ints, pl.Series]:
    """Each text's number in order of appearance, and the distinct texts.

    The rows claim slots by their hashes, and those that find another text there try again with a new seed.
    It takes a third of the time of a Categorical.
    """
    every = np.arange(len(texts), dtype=np.int32)
    first, rows, waiting, seed = every.copy(), every, texts, 0
    while len(rows):
        bits = (2 * waiting.hash(seed).approx_n_unique()).bit_length()  # type: ignore[operator, union-attr]
        slots = (waiting.hash(seed).to_numpy() >> np.uint64(64 - bits)).astype(np.intp)
        holders = np.full(1 << bits, len(texts), np.int32)
        np.minimum.at(holders, slots, rows)
        first[rows] = holder = holders[slots]
        lost = waiting != texts.gather(holder)
        rows, waiting, seed = rows[lost.to_numpy()], waiting.filter(lost), seed + 1
    is_first = first == every
    return (np.cumsum(is_first, dtype=np.int32) - 1)[first], texts.filter(is_first)
