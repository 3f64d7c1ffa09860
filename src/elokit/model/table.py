"""Results as named columns. Short jobs print plain lists, and so never pay for importing polars."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import polars as pl

Columns: TypeAlias = dict[str, list[Any]]
Table: TypeAlias = "Columns | pl.DataFrame"


def as_frame(table: Table) -> pl.DataFrame:
    import polars as pl

    return pl.DataFrame(table, strict=False) if isinstance(table, dict) else table


def as_columns(table: Table, *, limit: int | None = None) -> Columns:
    if isinstance(table, dict):
        return {name: values[:limit] for name, values in table.items()}
    return table[:limit].to_dict(as_series=False)


def as_rows(table: Table) -> list[dict[str, Any]]:
    columns = as_columns(table)
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def row_count(table: Table) -> int:
    return len(next(iter(table.values()), ())) if isinstance(table, dict) else table.height
