"""A table as a page shows it: headings in words, cells as text, and what each cell sorts by."""

from __future__ import annotations

import datetime
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from elokit.model.table import Columns
from elokit.report.cells import cell_text
from elokit.report.chart import Drawing, interval_bars
from elokit.report.glossary import glossary

_HEADINGS = {"wins": "Won", "draws": "Drawn", "losses": "Lost", "k": "K"}
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")  # In any locale.
_ON_A_PHONE = ("rank", "player", "rating", "change", "games")


class Cell(NamedTuple):
    text: str
    key: Any = None  # What it sorts by, where the text would not do.
    style: str = ""
    address: str | None = None
    note: str = ""
    drawing: Drawing | None = None
    button: tuple[str, str] | None = None  # Its name and value, in the form around the table.
    tucked: str = ""  # What a phone shows here, for want of room in other columns.
    shade: int = 0  # From 0 to 8, in a heat map.


class Column(NamedTuple):
    heading: str
    style: str
    values: Sequence[Any]
    cell: Callable[[Any], Cell]


@dataclass(frozen=True)
class Grid:
    columns: Sequence[Column]
    glossary: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def rows(self) -> Iterator[Iterator[tuple[Column, Cell]]]:
        for row in range(len(self)):
            yield ((column, column.cell(column.values[row])) for column in self.columns)


def day_text(day: datetime.date | None) -> str:
    return "" if day is None else f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def signed(change: float | None, spec: str | None = None) -> str:
    """Unless told: to one decimal, or to none where the change is a whole number."""
    spec = spec or ("+.1f" if change is not None and change % 1 else "+.0f")
    return cell_text("change", change, {"change": spec}).replace("-", "−")


def trend(change: float | None) -> str:
    return "" if change is None or not abs(change) > 1e-9 else "up" if change > 0 else "down"


def heading_of(name: str) -> str:
    return _HEADINGS.get(name) or (name[:1].upper() + name[1:]).replace("_", " ")


def plain_grid(
    table: Columns,
    formats: Mapping[str, str],
    *,
    link: Callable[[str], str | None] | None = None,
    shown: Callable[[str], str] = str,
    names: Collection[str] = ("player", "opponent", "area"),
    on_a_phone: Collection[str] | None = None,
) -> Grid:
    """Every column as it comes. Those of `names` are linked, and written as `shown` has them."""
    return Grid([_column(n, v, formats, link if n in names else None, on_a_phone, shown) for n, v in table.items()])


def _column(
    name: str,
    values: Sequence[Any],
    formats: Mapping[str, str],
    link: Callable[[str], str | None] | None = None,
    on_a_phone: Collection[str] | None = None,
    shown: Callable[[str], str] = str,
) -> Column:
    first = next((value for value in values if value is not None), 0)
    is_number = isinstance(first, int | float) and not isinstance(first, bool)

    def cell(value: Any) -> Cell:
        if isinstance(value, datetime.date):
            clock = (
                f", {value:%H:%M}" if isinstance(value, datetime.datetime) and value.time() != datetime.time.min else ""
            )
            return Cell(day_text(value) + clock, value.isoformat())
        text = cell_text(name, shown(value) if link and value else value, formats)
        key = f"{value:.9g}" if isinstance(value, float) and math.isfinite(value) else None
        return Cell(text, key, address=link(value) if link and value else None)

    styles = [
        "rank n" if name == "rank" else "name" if link else "n" if is_number else "",
        "day" if isinstance(first, datetime.date) else "",
        "main" if name in ("rating", "points", "score") else "",
        "" if on_a_phone is None or name in on_a_phone else "wide",
    ]
    return Column("#" if name == "rank" else heading_of(name), " ".join(filter(None, styles)), values, cell)


def tucked(grid: Grid, under: int, headings: Collection[str] | None = None) -> Grid:
    """On a phone, the columns that it hides are told under another: all of them, or those with these headings."""
    hidden = [c for c in grid.columns if "wide" in c.style.split() and (headings is None or c.heading in headings)]
    host = grid.columns[under]

    def cell(row: int) -> Cell:
        texts = ((column.heading, column.cell(column.values[row]).text) for column in hidden)
        told = [f"{heading} {text}".replace(" ", "\u00a0") for heading, text in texts if text]
        return host.cell(host.values[row])._replace(tucked=" · ".join(told))

    columns = [*grid.columns[:under], host._replace(values=range(len(grid)), cell=cell), *grid.columns[under + 1 :]]
    return replace(grid, columns=columns) if hidden else grid


def as_shown(standings: Columns) -> Columns:
    """Where the rules have a visible rank, it stands in for the rating, whose peak, change and range would belie it."""
    if "visible" not in standings:
        return standings
    blank = [None] * len(standings["visible"])
    shown = standings | {"rating": standings["visible"], "peak": blank, "change": blank}
    return {name: values for name, values in shown.items() if name not in ("visible", "deviation", "lower", "upper")}


def _ranks_cell(ranks: tuple[int | None, int | None]) -> Cell:
    return Cell("–".join(dict.fromkeys(cell_text("rank", rank, {}) for rank in ranks)), ranks[0])


def standings_grid(
    standings: Columns,
    formats: Mapping[str, str],
    link: Callable[[str], str | None],
    form: Mapping[str, Drawing | None] | None = None,
    *,
    has_rooms: bool = False,
) -> Grid:
    """The leaderboard of any system. A column with nothing to say is left out."""
    table = as_shown(standings)
    players = table["player"]
    blank = [None] * len(players)

    def drawn(heading: str, cells: Sequence[Cell]) -> Column:
        return Column(
            heading,
            "drawn wide" if any(cell.text for cell in cells) else "drawn wide unsorted",
            cells,
            lambda cell: cell,
        )

    def name_cell(row: int) -> Cell:
        shown = table.get("display_name", blank)[row] or players[row]
        return Cell(shown, shown, address=link(players[row]), note=table.get("status", blank)[row] or "")

    def tier_cell(row: int) -> Cell:
        return Cell(table["tier"][row] or "", table["rating"][row], "tier")

    def move_cell(change: float | None) -> Cell:
        text = signed(change, formats["change"])
        return Cell(text, change, trend(change) if text.strip("0.") else "")

    special = {
        "player": Column("Player", "name", range(len(players)), name_cell),
        "tier": Column("Tier", "band", range(len(players)), tier_cell),
        "change": Column("Move", "n", table.get("change", blank), move_cell),
    }
    if "lower" in table and "upper" in table:
        spans = list(zip(table["lower"], table["rating"], table["upper"], strict=True))
        cells = [
            Cell(" – ".join(filter(None, (cell_text("rating", end, formats) for end in (low, high)))), low, drawing=bar)
            for (low, _, high), bar in zip(spans, interval_bars(spans), strict=True)
        ]
        special["lower"] = drawn("95% interval", cells)
    elif form and any(form.get(player) for player in players):
        special["form"] = drawn("Form", [Cell("", drawing=form.get(player)) for player in players])
    if "best_rank" in table:
        ranks = list(zip(table["best_rank"], table["worst_rank"], strict=True))
        special["best_rank"] = Column("Plausible ranks", "n wide", ranks, _ranks_cell)
    left_out = {
        "status",
        "upper",
        "worst_rank",
        "deviation",
        "volatility",
        "mu",
        "sigma",
        "unrounded",
        "last_played",
        "pool",
        "display_name",
        "percentile",
    }
    if has_rooms:  # Second of twenty is hardly a loss.
        left_out |= {"draws", "losses"}
    elif not any(table.get("draws", ())):
        left_out.add("draws")
    filled = [name for name, values in table.items() if any(value not in (None, "") for value in values)]
    order = dict.fromkeys(["rank", "player", "tier", "rating", "change", "form", "lower", *filled])
    wanted = {"rank", "player", "rating", *filled, *special.keys() & {"form"}} - left_out
    on_a_phone = [name for name in _ON_A_PHONE if name != "games" or "tier" not in table]
    columns = [special.get(n) or _column(n, table[n], formats, None, on_a_phone) for n in order if n in wanted]
    return tucked(Grid(columns, glossary(table)), 1, ("95% interval", "Plausible ranks"))
