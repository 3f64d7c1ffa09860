"""Cells as every format can hold them: NaN and infinity are missing values."""

from __future__ import annotations

import datetime
import math
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl


def plain(value: Any) -> Any:
    """The value as JSON would hold it."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def flat(value: Any) -> Any:
    """The value as one cell of a grid would hold it."""
    value = plain(value)
    return ", ".join(str(each) for each in value) if isinstance(value, list) else value


def plain_frame(frame: pl.DataFrame) -> pl.DataFrame | None:
    """What `plain` does, a column at a time. None if a column is of a kind that has to go cell by cell."""
    import polars as pl

    columns = []
    for column in frame.iter_columns():
        kind = column.dtype
        if kind.is_float():
            column = column.set(~column.is_finite().fill_null(True), None)
        elif isinstance(kind, pl.Datetime):
            column = column.dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if kind.time_zone else ""))
        elif isinstance(kind, pl.Categorical | pl.Enum | pl.Null):
            column = column.cast(pl.String)
        elif not (kind.is_integer() or isinstance(kind, pl.String | pl.Boolean | pl.Date)):
            return None
        columns.append(column)
    return pl.DataFrame(columns)
