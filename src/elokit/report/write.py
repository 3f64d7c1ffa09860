"""Write a table to a file, in the format that its extension names."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard, cast

from elokit.formats.writers.binary import write_parquet, write_xlsx
from elokit.formats.writers.text import write_csv, write_json
from elokit.model.atomic import replacing
from elokit.model.errors import UsageError
from elokit.model.table import Table

if TYPE_CHECKING:
    from elokit.chess.norm_result import Norm

TABLE_FORMATS = ("csv", "json", "xlsx", "parquet", "html")


def write(table: Table | Norm, path: str | os.PathLike[str]) -> None:
    """Write a table, such as `ratings.standings()`, as csv, json, xlsx, parquet or html: whole, or not at all.

    The result of `chess_norm` may stand for the table. As html it is then a page to print.
    """
    if os.fspath(path).lower().endswith(".trf"):
        raise UsageError("a TRF is a whole chess event, not a table. Write it with `elokit chess report` or chess_trf.")
    extension = extension_of(path, TABLE_FORMATS)
    if _is_norm(table):
        _write_norm(table, path, extension)
        return
    table = cast("Table", table)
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


def _is_norm(value: object) -> TypeGuard[Norm]:
    """By name, so that writing a table does not load the chess code."""
    return type(value).__module__ == "elokit.chess.norm_result"


def _write_norm(norm: Norm, path: str | os.PathLike[str], extension: str) -> None:
    from elokit.chess.norm_result import requirement_columns
    from elokit.report.norm_page import norm_page

    if extension != "html":
        write(requirement_columns(norm), path)
        return
    with replacing(path) as draft:
        draft.write_text(norm_page(norm), encoding="utf-8", errors="backslashreplace")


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
