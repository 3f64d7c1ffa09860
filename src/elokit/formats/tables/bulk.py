"""Large, regular CSV files, parsed by polars a block at a time so that memory stays small."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import polars as pl

from elokit.formats.tables.coding import Coder
from elokit.formats.tables.files import File
from elokit.formats.tables.grid import Request, Row, cleaned, gathered, heading
from elokit.formats.tables.table import SAMPLE_ROWS, Column, TextTable
from elokit.formats.tables.text import rest_of_row
from elokit.model import limits, progress
from elokit.model.arrays import Ints, Labels

BLOCK_BYTES = 4 * 2**20

_Block = tuple[pl.DataFrame, Ints | None]  # With the number of line ends inside each row's cells, if there are any.


class _IrregularError(Exception):
    """The file needs the tolerant reader, which also words the faults."""


def read_in_blocks(
    file: File, rows: Iterator[Row], separator: str, request: Request, is_doubtful: Callable[[list[str]], bool]
) -> TextTable | None:
    """The table, or None if a row is not simply UTF-8 cells, or runs over several lines and `is_doubtful`."""
    first = list(islice(rows, SAMPLE_ROWS))
    header, start, notes = heading(file.name, first, request)
    if start == len(first) or b"\r" in file.head[:-1].replace(b"\r\n", b""):
        return None
    sample = cleaned(gathered(file.name, header, first[start:], range(len(header)), separator))
    coders = {column: Coder() for column in request.wanted(sample)}
    first_line, size, breaks = first[start][0], 0, []
    try:
        for frame, inner in _frames(file, first_line, separator, len(header)):
            if inner is not None:
                if any(is_doubtful([cell or "" for cell in row]) for row in frame.filter(inner > 0).iter_rows()):
                    return None
                breaks.append((size, inner))
            size += frame.height
            for column, coder in coders.items():
                coder.add(frame.to_series(column))
    except (_IrregularError, pl.exceptions.PolarsError):
        return None
    columns: list[Column] = [
        coders.pop(column).column() if column in coders else Labels.repeated("", size) for column in range(len(header))
    ]
    if any(_holds_a_long_cell(column) for column in columns):
        return None
    return cleaned(TextTable(file.name, header, columns, _lines(first_line, size, breaks), separator, notes=notes))


def _lines(first_line: int, rows: int, breaks: list[tuple[int, Ints]]) -> Ints | range:
    """Each row's line. `breaks` has the first row of each block with line ends in its cells, and their counts."""
    if not breaks:
        return range(first_line, first_line + rows)
    lengths = np.ones(rows, np.int32)
    for row, inner in breaks:
        lengths[row : row + len(inner)] += inner
    return first_line + np.cumsum(lengths, dtype=np.int32) - lengths


def _frames(file: File, first_line: int, separator: str, width: int) -> Iterator[_Block]:
    """The blocks in order, each parsed while the one before it is being coded."""
    file.stream.seek(0)
    for _ in range(first_line - 1):
        file.stream.readline()
    with ThreadPoolExecutor(1) as parser:
        ahead = parser.submit(_next_frame, file, separator, width)
        while (block := ahead.result()) is not None:
            progress.report("Reading", file.stream.tell(), file.size)
            ahead = parser.submit(_next_frame, file, separator, width)
            yield block


def _next_frame(file: File, separator: str, width: int) -> _Block | None:
    if not (block := file.stream.read(BLOCK_BYTES)):
        return None
    header = [f"c{column}" for column in range(width)]
    block = b"".join([f"{separator.join(header)}\n".encode(), block, rest_of_row(block, file.stream)])
    is_cut = not block.endswith(b"\n") and file.stream.tell() < file.size
    has_quotes = b'"' in block
    if is_cut or b"\0" in block or (has_quotes and f'{separator} "'.encode() in block):
        raise _IrregularError
    frame = pl.read_csv(
        block,
        separator=separator,
        schema=dict.fromkeys(header, pl.String),
        quote_char='"' if has_quotes else None,
    )
    # Only quotes can hide a line end, which moves the line numbers.
    hidden = block.count(b"\n") + (not block.endswith(b"\n")) - frame.height - 1 if has_quotes else 0
    if not hidden:
        return frame, None
    inner = frame.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))).to_series()
    if inner.sum() != hidden:
        raise _IrregularError
    return frame, inner.to_numpy().astype(np.int32)


def _holds_a_long_cell(cells: Column) -> bool:
    if isinstance(cells, Labels):
        return max(map(len, cells.values), default=0) > limits.CELL_LENGTH
    return bool((cells.str.len_bytes() > limits.CELL_LENGTH).any())
