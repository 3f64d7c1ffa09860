"""CSV and JSON: every row, unrounded. Frames are written by polars, a slice at a time; plain columns need no polars."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TextIO

from elokit.formats.writers.values import flat, plain, plain_frame
from elokit.model.table import Table, as_columns, as_rows

if TYPE_CHECKING:
    import polars as pl

_SLICE = 200_000
# A spreadsheet would run such text as a formula. Text that looks guarded already gets one more, so none is lost.
_FORMULA = re.compile("^'*[=+@-]")
_NEEDS_QUOTES = re.compile('[",\r\n]')


def write_csv(table: Table, out: TextIO) -> None:
    out.write(_line(table if isinstance(table, dict) else table.columns))
    frame = None if isinstance(table, dict) else plain_frame(table)
    if frame is None:
        out.writelines(map(_line, zip(*as_columns(table).values(), strict=True)))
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


def _line(values: Iterable[Any]) -> str:
    return ",".join(map(_field, values)) + "\n"


def _field(value: Any) -> str:
    value = flat(value)
    if value is None or isinstance(value, int | float):
        return "" if value is None else str(value).lower()
    text = f"'{value}" if _FORMULA.match(str(value)) else str(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _guarded(frame: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    text = pl.col(pl.String)
    guarded = pl.when(text.str.contains(_FORMULA.pattern)).then(text.str.replace("^", "'")).when(text != "").then(text)
    return frame.with_columns(guarded)
