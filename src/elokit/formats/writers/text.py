"""CSV and JSON: every row, unrounded."""

from __future__ import annotations

import csv
import json
from typing import Any, TextIO

from elokit.model.table import Table, as_columns, as_rows


def write_csv(table: Table, out: TextIO) -> None:
    columns = as_columns(table)
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_guarded, columns))
    writer.writerows(zip(*(map(_guarded, values) for values in columns.values()), strict=True))


def write_json(table: Table, out: TextIO) -> None:
    out.write(json.dumps(as_rows(table), ensure_ascii=False, default=str) + "\n")


def _guarded(value: Any) -> Any:
    """A spreadsheet would run such text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip("'").startswith(("=", "+", "-", "@")) else value
