"""Spreadsheets: xlsx, xls and ods."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from elokit.formats.tables.files import File, check_unpacked_size
from elokit.formats.tables.grid import HEADER_WITHIN, Request, Row, filled, table_of
from elokit.formats.tables.records import cell_text
from elokit.formats.tables.table import TextTable
from elokit.model import limits
from elokit.model.errors import DataError, ElokitError, did_you_mean, listing
from elokit.model.names import fold

Grid = list[list[Any]]

_DAMAGED = "this is not a workbook that can be opened. Save it again as xlsx, without a password, or as CSV."
_ODS_PART = re.compile(rb"<table:(?:covered-)?(table-row|table-cell|table)(?![-\w])([^<>]*)>")
_REPEATED = re.compile(rb"-repeated=.(\d+)")
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def read_workbook(file: File, request: Request) -> TextTable:
    content = file.stream.read()
    if content.startswith(b"PK"):
        _check_size(file, content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        if request.sheet is not None:
            names = [_named(file, book.sheet_names, request.sheet)]
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    except (ElokitError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in the library is no Exception.
        raise file.error(_DAMAGED) from error
    used = [name for name, grid in sheets.items() if any(filled(cells) for _, cells in _rows(grid))]
    if not used:
        raise file.error("the workbook is empty. It needs a header and a row for each result.")
    chosen = used[0] if len(used) == 1 else _with_results(file, {n: sheets[n] for n in used}, request)
    table = table_of(file.name, _rows(sheets[chosen]), request)
    if len(used) > 1:
        others = listing(repr(name) for name in used if name != chosen)
        table.note(f"read the sheet {chosen!r}, not {others}. Choose another with --sheet.")
    return table


def _rows(grid: Grid) -> Iterator[Row]:
    return ((line, [cell_text(cell) for cell in cells]) for line, cells in enumerate(grid, start=1))


def _named(file: File, names: list[str], wanted: str) -> str:
    for name in names:
        if fold(name) == fold(wanted):
            return name
    if wanted in (numbers := [str(number + 1) for number in range(len(names))]):
        return names[numbers.index(wanted)]
    hint = did_you_mean(wanted, names) or f" The sheets are {listing(map(repr, names), 20)}."
    raise file.error(f"there is no sheet {wanted!r}.{hint}")


def _with_results(file: File, sheets: dict[str, Grid], request: Request) -> str:
    """The only sheet that looks like results."""
    fitting = []
    for name, grid in sheets.items():
        try:
            sample = table_of(file.name, islice(_rows(grid), 5 * HEADER_WITHIN), request)
            if len(sample) and request.fits(sample):
                fitting.append(name)
        except DataError:
            continue
    if len(fitting) == 1:
        return fitting[0]
    choices = listing(map(repr, fitting or sheets), 20)
    raise file.error(f"the sheets {choices} could each hold the results. Choose with --sheet NAME, once for each.")


def _check_size(file: File, content: bytes) -> None:
    """The library builds each sheet in full, so a far-off cell or a swollen part is refused first."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_unpacked_size(file.name, sum(part.file_size for part in archive.infolist()), len(content))
            if not any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist()):
                raise file.error("this is a zip archive, not a workbook. Unpack it, and name the files in it.")
            spans = [_xlsx_span(archive.read(n)) for n in archive.namelist() if n.startswith("xl/worksheets/")]
            spans += [_ods_span(archive.read(n)) for n in archive.namelist() if n == "content.xml"]
    except ElokitError:
        raise
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError) as error:
        raise file.error(_DAMAGED) from error
    for width, height in spans:
        if width * height > limits.SHEET_CELLS:
            raise file.error(
                f"a sheet spans {height:,} rows and {width:,} columns; the limit is {limits.SHEET_CELLS:,} "
                "cells. Clear the cells that lie far from the results."
            )


def _xlsx_span(sheet: bytes) -> tuple[int, int]:
    """The farthest column and row that hold anything."""
    cells, width = _CELL.findall(sheet), 0
    for letter in max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters), default=b""):
        width = width * 26 + letter - ord("A") + 1
    return width, max((int(row) for _, row in cells), default=0)


def _ods_span(content: bytes) -> tuple[int, int]:
    width = height = column = row = 0
    for kind, attributes in _ODS_PART.findall(content):
        times = int(repeated[1]) if (repeated := _REPEATED.search(attributes)) else 1
        if kind == b"table":
            row = 0
        elif kind == b"table-row":
            row, column = row + times, 0
        else:
            column += times
            if b"value" in attributes:
                width, height = max(width, column), max(height, row)
    return width, height
