"""CSV and JSON: every row, unrounded. Frames are written by polars, a slice at a time; plain columns need no polars."""

from __future__ import annotations

import csv
import json
import re
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from elokit.formats.writers.values import flat, plain, plain_frame
from elokit.model.table import Table, as_columns, as_rows

if TYPE_CHECKING:
    import polars as pl

_SLICE = 200_000
# A spreadsheet would run such text as a formula. Text that looks guarded already gets one more, so none is lost.
_FORMULA = re.compile("^'*[=+@-]")


def write_csv(table: Table, out: TextIO) -> None:
    writer = csv.writer(_PlainEnds(out))
    writer.writerow(map(_field, table if isinstance(table, dict) else table.columns))
    frame = None if isinstance(table, dict) else plain_frame(table)
    if frame is None:
        writer.writerows(map(_field, row) for row in zip(*as_columns(table).values(), strict=True))
    else:
        out.writelines(_guarded(part).write_csv(include_header=False) for part in frame.iter_slices(_SLICE))


def write_json(table: Table, out: TextIO) -> None:
    frame = None if isinstance(table, dict) else plain_frame(table)
    if frame is None:
        out.write(json.dumps(plain(as_rows(table)), ensure_ascii=False, separators=(",", ":")) + "\n")
        return
    out.write("[")
    for index, part in enumerate(frame.iter_slices(_SLICE)):
        out.write(("," if index else "") + part.write_json()[1:-1])
    out.write("]\n")


class _PlainEnds(NamedTuple):
    """Ends rows with LF. Told to do so itself, the csv module of Python 3.11 leaves a cell with a CR unquoted."""

    out: TextIO

    def write(self, row: str) -> None:
        self.out.write(row[:-2] + "\n")


def _field(value: Any) -> str:
    value = flat(value)
    if value is None or isinstance(value, int | float):
        return "" if value is None else str(value).lower()
    return f"'{value}" if _FORMULA.match(str(value)) else str(value)


def _guarded(frame: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    text = pl.col(pl.String)
    guarded = pl.when(text.str.contains(_FORMULA.pattern)).then(text.str.replace("^", "'")).when(text != "").then(text)
    return frame.with_columns(guarded)
