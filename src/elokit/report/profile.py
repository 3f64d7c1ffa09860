"""What a player's page shows above their games."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from elokit.engine.explanation import Explanation
from elokit.model.errors import counted
from elokit.model.table import as_columns, row_count
from elokit.report.chart import Chart
from elokit.report.glossary import glossary
from elokit.report.grid import Grid, as_shown, day_text, plain_grid, signed, trend
from elokit.report.html import Frame, rating_text
from elokit.report.results import Results

OPPONENTS_SHOWN = 300
_RECORD = {"wins": ("win",), "draws": ("draw",), "losses": ("loss", "losses")}


class Fact(NamedTuple):
    label: str
    value: str
    note: str = ""
    style: str = ""


@dataclass(frozen=True, kw_only=True)
class Profile:
    name: str
    tier: str | None
    status: str
    facts: list[Fact]
    chart: Chart | None
    has_hidden_rating: bool
    account: Explanation | None  # Of a fit, which explains the rating as a whole.
    opponents: Grid
    opponent_count: int
    has_rooms: bool
    glossary: Sequence[str]


def profile(
    frame: Frame, row: Mapping[str, Any], results: Results, player: int | None, account: Explanation | None = None
) -> Profile:
    """`row` is the player's row of the standings, and `player` their code in `results`, if they have games there."""
    opponents = {} if player is None else results.head_to_head(player)
    shown = {name: values[0] for name, values in as_shown({name: [value] for name, value in row.items()}).items()}
    peak_day = None if player is None else results.peak_day(player, shown.get("peak"))
    return Profile(
        name=row["player"],
        tier=row.get("tier"),
        status=row.get("status") or "",
        facts=_facts(shown, frame.formats, peak_day, ["wins"] if results.has_rooms else _RECORD),
        chart=None if player is None or account else results.chart(player),
        has_hidden_rating="visible" in row,
        account=account,
        opponents=plain_grid(as_columns(opponents, limit=OPPONENTS_SHOWN), {}, link=frame.player, shown=frame.shown),
        opponent_count=row_count(opponents),
        has_rooms=results.has_rooms,
        glossary=glossary({name: [row[name]] for name in ("lower", "k", "status") if name in row}),
    )


def _facts(
    row: Mapping[str, Any], formats: Mapping[str, str], peak_day: datetime.date | None, counts: Iterable[str]
) -> list[Fact]:
    rating = Fact("Rating", rating_text(row["rating"], formats))
    if row.get("lower") is not None and row.get("upper") is not None:
        low, high = (rating_text(row[end], formats) for end in ("lower", "upper"))
        rating = rating._replace(note=f"95% interval: {low} to {high}")
    elif signed(row.get("change"), formats["change"]).strip("0."):
        rating = rating._replace(
            note=f"{signed(row['change'], formats['change'])} last time out", style=trend(row["change"])
        )
    facts = [rating, Fact("Rank", f"{row['rank']:,}" if row.get("rank") else "–")]
    if row.get("best_rank") and row["best_rank"] != row["worst_rank"]:
        facts[1] = facts[1]._replace(note=f"plausibly {row['best_rank']:,} to {row['worst_rank']:,}")
    if row.get("peak") is not None:
        facts.append(Fact("Peak", rating_text(row["peak"], formats), day_text(peak_day)))
    record = [counted(row[name], *_RECORD[name]) for name in counts if row.get(name)]
    return [*facts, Fact("Games", f"{row['games']:,}", ", ".join(record))]
