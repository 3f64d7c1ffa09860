"""Questions about rows that share a key, answered by one sort: several times quicker than a window function."""

from __future__ import annotations

import math

import numpy as np
import polars as pl

from elokit.model.arrays import Flags, Floats, Ints

_PIECE = 2**16  # Rows at a time, to stay in the cache.


class Groups:
    """Rows grouped by columns of whole numbers. Within a group they keep their order."""

    def __init__(self, *columns: Ints) -> None:
        rows = len(columns[0])
        lows = [int(column.min()) if rows else 0 for column in columns]
        sizes = [int(column.max()) - low + 1 if rows else 1 for column, low in zip(columns, lows, strict=True)]
        row_bits = rows.bit_length()
        self._is_head = np.ones(rows, bool)
        if math.prod(sizes) << row_bits >= 2**63:
            self._order: Ints = np.lexsort(columns[::-1])
            self._is_head[1:] = np.any([np.diff(column[self._order]) != 0 for column in columns], axis=0)
            return
        # With the row's number in the low bits, the quick unstable sort of plain integers does for a stable one.
        keys = np.zeros(rows, np.int64)
        for start in range(0, rows, _PIECE):
            piece = keys[start : start + _PIECE]
            for column, low, size in zip(columns, lows, sizes, strict=True):
                piece *= size
                piece += column[start : start + _PIECE]
                piece -= low
            piece <<= row_bits
            piece |= np.arange(start, start + len(piece))
        keys.sort()
        self._order = keys.astype(np.uint32)
        self._order &= (1 << row_bits) - 1
        keys >>= row_bits
        np.not_equal(keys[1:], keys[:-1], out=self._is_head[1:])

    def beyond(self, limit: int) -> Flags:
        """The rows that come after the first `limit` of their group."""
        if limit == 1:
            late = ~self._is_head
        else:
            group = np.cumsum(self._is_head, dtype=np.int32)
            late = np.zeros(len(group), bool)
            late[limit:] = group[limit:] == group[:-limit]
        flags = np.zeros(len(late), bool)
        flags[self._order[late]] = True
        return flags

    def sum_before(self, values: Floats) -> Floats:
        """For each row, the sum over the earlier rows of its group."""
        frame = pl.DataFrame({"value": values[self._order], "group": np.cumsum(self._is_head)})
        sums = np.empty(len(values))
        sums[self._order] = frame.select(pl.col("value").cum_sum().shift(fill_value=0).over("group"))["value"]
        return sums


def streaks(players: Ints, days: Ints, everyone: int, today: int) -> tuple[Ints, Ints]:
    """Each player's current and longest run of days. A run that reached yesterday is still current."""
    current, longest = np.zeros(everyone, np.int64), np.zeros(everyone, np.int64)
    if not len(days):
        return current, longest
    first = int(days.min())
    stride = int(days.max()) - first + 2  # A spare day keeps one player's run from joining the next one's.
    marks: Ints = players.astype(np.int32 if everyone * stride < 2**31 else np.int64)
    marks *= stride
    marks += days - first
    marks.sort()
    breaks = np.flatnonzero(np.diff(marks) > 1)
    starts, ends = marks[np.append(0, breaks + 1)], marks[np.append(breaks, -1)]
    owners, last_days = np.divmod(ends, stride)
    lengths = (ends - starts + 1).astype(np.int64)
    np.maximum.at(longest, owners, lengths)
    alive = last_days >= today - 1 - first
    current[owners[alive]] = lengths[alive]
    return current, longest
