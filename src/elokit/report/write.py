"""Write a table to a file, in the format that its extension names."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path

from elokit.formats.writers.binary import write_parquet, write_xlsx
from elokit.formats.writers.text import write_csv, write_json
from elokit.model.atomic import replacing
from elokit.model.errors import UsageError
from elokit.model.table import Table

TABLE_FORMATS = ("csv", "json", "xlsx", "parquet", "html")


def write(table: Table, path: str | os.PathLike[str]) -> None:
    """Write a table, such as `ratings.standings()`, as csv, json, xlsx, parquet or html: whole, or not at all."""
    extension = extension_of(path, TABLE_FORMATS)
    _check(table)
    with replacing(path) as draft:
        if extension in ("xlsx", "parquet"):
            (write_xlsx if extension == "xlsx" else write_parquet)(table, draft)
            return
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as out:
            if extension == "html":
                from elokit.report.html import write_html

                write_html(table, out, title=Path(path).stem)
            else:
                (write_csv if extension == "csv" else write_json)(table, out)


def extension_of(path: str | os.PathLike[str], known: Collection[str]) -> str:
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in known:
        endings = ", ".join(f".{name}" for name in known)
        raise UsageError(f"cannot tell a format from the name {os.fspath(path)!r}. End it with one of {endings}.")
    return extension


def _check(table: object) -> None:
    if isinstance(table, dict):
        if not all(isinstance(column, list) for column in table.values()) or len(set(map(len, table.values()))) > 1:
            raise UsageError("the table's columns must be lists of one length.")
        return
    import polars as pl

    if not isinstance(table, pl.DataFrame):
        raise UsageError(f"cannot write a {type(table).__name__}. Give a polars frame, such as ratings.standings().")
