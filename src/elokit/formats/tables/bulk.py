"""Large, regular CSV files, parsed by polars a block at a time so that memory stays small."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import polars as pl

from elokit.formats.tables.coding import Coder
from elokit.formats.tables.files import File
from elokit.formats.tables.grid import Request, Row, cleaned, gathered, heading
from elokit.formats.tables.table import SAMPLE_ROWS, Column, TextTable
from elokit.model import limits, progress
from elokit.model.arrays import Labels

BLOCK_BYTES = 4 * 2**20


class _IrregularError(Exception):
    """The file needs the tolerant reader, which also words the faults."""


def read_in_blocks(file: File, rows: Iterator[Row], separator: str, request: Request) -> TextTable | None:
    """The table, or None if a row is not simply one line of UTF-8 cells."""
    first = list(islice(rows, SAMPLE_ROWS))
    header, start, notes = heading(file.name, first, request)
    if start == len(first) or b"\r" in file.head[:-1].replace(b"\r\n", b""):
        return None
    sample = cleaned(gathered(file.name, header, first[start:], range(len(header)), separator))
    coders = {column: Coder() for column in request.wanted(sample)}
    first_line, size = first[start][0], 0
    try:
        for frame in _frames(file, first_line, separator, len(header)):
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
    lines = range(first_line, first_line + size)
    return cleaned(TextTable(file.name, header, columns, lines, separator, notes=notes))


def _frames(file: File, first_line: int, separator: str, width: int) -> Iterator[pl.DataFrame]:
    """The blocks in order, each parsed while the one before it is being coded."""
    file.stream.seek(0)
    for _ in range(first_line - 1):
        file.stream.readline()
    with ThreadPoolExecutor(1) as parser:
        ahead = parser.submit(_next_frame, file, separator, width)
        while (frame := ahead.result()) is not None:
            progress.report("Reading", file.stream.tell(), file.size)
            ahead = parser.submit(_next_frame, file, separator, width)
            yield frame


def _next_frame(file: File, separator: str, width: int) -> pl.DataFrame | None:
    if not (block := file.stream.read(BLOCK_BYTES)):
        return None
    header = [f"c{column}" for column in range(width)]
    block = b"".join([f"{separator.join(header)}\n".encode(), block, file.stream.readline(limits.CELL_LENGTH)])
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
    # Only quotes can hide a line end, which would put the line numbers out.
    if has_quotes and frame.height + 1 != block.count(b"\n") + (not block.endswith(b"\n")):
        raise _IrregularError
    return frame


def _holds_a_long_cell(cells: Column) -> bool:
    if isinstance(cells, Labels):
        return max(map(len, cells.values), default=0) > limits.CELL_LENGTH
    return bool((cells.str.len_bytes() > limits.CELL_LENGTH).any())
