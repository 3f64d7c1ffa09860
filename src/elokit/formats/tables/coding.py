"""Polars columns as codes and distinct texts. Only large files and frames come this way."""

from __future__ import annotations

import numpy as np
import polars as pl

from elokit.formats.tables.table import TEAM_JOINER, Column
from elokit.model.arrays import Ints, Labels

_SAMPLE = 40_000
_MOST_CODED = 150_000


def as_text(cells: pl.Series) -> pl.Series:
    """The cells as a CSV file would spell them."""
    if cells.dtype == pl.List:
        return cells.cast(pl.List(pl.String)).list.join(TEAM_JOINER).fill_null("")
    text = cells.cast(pl.String).fill_null("")
    return text.str.strip_suffix(".0") if cells.dtype.is_float() else text


def coded(cells: pl.Series) -> Labels:
    coder = Coder(most=None)
    if cells.dtype == pl.String:
        coder.add(cells)
        return coder.labels()
    distinct = cells.unique(maintain_order=True)
    if len(distinct) <= 8 and cells.dtype.is_numeric() and not cells.has_nulls():
        numbers, codes = cells.to_numpy(), np.zeros(len(cells), np.uint8)
        for code, value in enumerate(distinct.to_numpy()[1:], start=1):
            codes += (np.isnan(numbers) if np.isnan(value) else numbers == value) * np.uint8(code)
        return Labels(codes, as_text(distinct).to_list())
    coder.add(as_text(cells))
    return coder.labels()


class Coder:
    """Codes a column of text a block at a time. Past `most` distinct values it keeps the text instead.

    Looking values up in a fixed Enum is three times as quick as building a Categorical, so the
    values are guessed from a sample, and only the rows that miss are coded again.
    """

    def __init__(self, most: int | None = _MOST_CODED) -> None:
        self._most = most
        self._known = pl.Series(dtype=pl.String)
        self._enum = pl.Enum(self._known)
        self._codes: list[Ints] = []
        self._uncoded: list[pl.Series] = []

    def add(self, cells: pl.Series) -> None:
        if self._most is not None and len(self._known) > self._most:
            self._uncoded.append(cells)
            return
        cells = cells.fill_null("") if cells.has_nulls() else cells
        if len(cells.head(512).rle()) < 64:  # Long runs, as in sorted dates.
            runs = cells.rle().struct.unnest()
            self._codes.append(np.repeat(self._look_up(runs["value"]), runs["len"].to_numpy()))
        else:
            self._codes.append(self._look_up(cells))

    def labels(self) -> Labels:
        codes = self._codes[0] if len(self._codes) == 1 else np.concatenate(self._codes)
        return Labels(codes, self._known.to_list())

    def column(self) -> Column:
        if not self._uncoded:
            return self.labels()
        return pl.concat([*(self._known.gather(codes) for codes in self._codes), *self._uncoded])

    def _look_up(self, cells: pl.Series) -> Ints:
        if not len(self._known):
            self._learn(cells.head(_SAMPLE))
        found = cells.cast(self._enum, strict=False).to_physical()
        if not found.has_nulls():
            return found.to_numpy()
        missed = found.is_null()
        new = cells.filter(missed)
        self._learn(new)
        rest = new.cast(self._enum).to_physical().to_numpy()
        codes: Ints = found.fill_null(0).to_numpy().astype(rest.dtype)
        codes[missed.arg_true().to_numpy()] = rest
        return codes

    def _learn(self, new: pl.Series) -> None:
        self._known = pl.concat([self._known, new.unique(maintain_order=True).alias("")], rechunk=True)
        self._enum = pl.Enum(self._known)
