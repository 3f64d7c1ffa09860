"""What `elokit.forecast` returns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from elokit.model.table import Columns, as_frame

if TYPE_CHECKING:
    import polars as pl

Kind = Literal["fixtures", "table", "bracket"]


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """A forecast of one `kind`: fixtures, table or bracket. `notes` says what was assumed or left out."""

    kind: Kind
    columns: Columns
    notes: tuple[str, ...]
    summary: str  # What it rests on, in a sentence or two.
    qualify: int = 0
    relegate: int = 0

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each fixture, or for each player."""
        return as_frame(self.columns)

    @property
    def chance_columns(self) -> list[str]:
        named = ("win", "draw", "loss", "champion", "qualify", "relegate")
        return [n for n in self.columns if n in named or n.startswith(("place_", "round_")) or n.endswith("_chance")]

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return self.table._repr_html_()
