"""board: points races, league tables, effort boards and scorecards."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from elokit.cli import parsing
from elokit.cli.console import say
from elokit.cli.groups import with_groups
from elokit.cli.options import AsOf, Input, Settings, Sources
from elokit.cli.output import Output
from elokit.cli.reading_options import Reading
from elokit.model.errors import UsageError, counted, listing

if TYPE_CHECKING:
    from elokit.boards.board import Board

_WIDTH = 100


class Window(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    ALL = "all"


@with_groups
def command(
    sources: Sources,
    *,
    rules: Annotated[
        str | None,
        typer.Option(
            "--rules",
            metavar="NAME|FILE",
            help="points (the default), league-table, effort, ward-scorecard, a TOML file, or a league's own board.",
        ),
    ] = None,
    settings: Settings = None,
    window: Annotated[
        Window, typer.Option("--window", help="The one that holds --as-of, or else the latest activity.")
    ] = Window.ALL,
    as_of: AsOf = None,
    explain: Annotated[
        str | None, typer.Option("--explain", metavar="PLAYER", help="The lines behind a player's or an area's total.")
    ] = None,
    reading: Reading,
    output: Output,
) -> None:
    """Count points, a league table, effort or a scorecard."""
    board = _counted(sources, Input(rules=rules, settings=settings, as_of=as_of, reading=reading), window.value)
    if explain is None:
        _show_standings(board, output)
    else:
        _show_lines(board, explain, output)


def explain_total(sources: Sequence[str], player: str, given: Input, output: Output) -> None:
    """`elokit explain` under a board's rules."""
    if given.start is not None or given.pool is not None:
        raise UsageError("--start and --pool are for ratings, and a board has none. Leave them out.")
    _show_lines(_counted(sources, given, "all"), player, output)


def _counted(sources: Sequence[str], given: Input, window: str) -> Board:
    from elokit.api.board import board_for_call

    settings, reading = parsing.settings(given.settings), given.reading.given()
    board = board_for_call(
        list(sources), given.rules, window=window, as_of=given.as_of, settings=settings, reading=reading
    )
    for note in board.notes:
        say(f"Note: {note}")
    return board


def _show_standings(board: Board, output: Output) -> None:
    import polars as pl

    from elokit.boards.board import refusals

    table = board.standings()
    if output.is_for_people:
        output.remark(f"{_span(board)}\n")
        if "badges" in table:  # Their names would fill the screen; --explain gives them.
            table = table.with_columns(badges=pl.col("badges").str.count_matches("^.|, "))
        table = table.with_columns(pl.selectors.by_name("gain", require_all=False).round(2))
    output.show(table, formats={"gain": "+.10g", "score": ".1f"})
    if refused := refusals(board):
        reasons = "".join(f"\n  {lines:,}  {reason}" for reason, lines in refused.items())
        output.remark(f"\n{counted(sum(refused.values()), 'line')} did not count; --explain NAME shows which.{reasons}")
    if output.is_for_people:
        if "gain" in table:
            output.remark(f"\nGain is the points so far, less those of the whole {board.window} before.")
        if (improved := board.most_improved()).height:
            names = improved.filter(pl.col("rank") == 1)["player"]
            output.remark(f"\nMost improved on the {board.window} before: {listing(names)}.")
        _show_formula(board, output)


def _show_lines(board: Board, name: str, output: Output) -> None:
    import polars as pl

    from elokit.report.cells import cell_text

    lines = board.explain(name)
    if not output.is_for_people:
        output.show(lines)
        return
    subject = lines.columns[0]
    known = lines[subject][0] if lines.height else name
    rows = board.standings().filter(pl.col(subject) == known).drop(subject).to_dicts()
    cells = [(column, cell_text(column, value, {})) for row in rows for column, value in row.items()]
    total = "; ".join(f"{column.replace('_', ' ')} {text}" for column, text in cells if text) or "nothing counted"
    output.remark(f"{_span(board)}\n{textwrap.fill(f'{known}: {total}.', _WIDTH)}\n")
    local = pl.selectors.datetime().dt.strftime("%Y-%m-%d %H:%M:%S").str.strip_suffix(" 00:00:00")
    output.show(lines.with_columns(local), hidden=[subject], whole=True)
    _show_formula(board, output)


def _show_formula(board: Board, output: Output) -> None:
    items = (textwrap.fill(f"- {sentence}", _WIDTH, subsequent_indent="  ") for sentence in board.rules.in_words())
    output.remark("\nHow it is counted:\n" + "\n".join(items))


def _span(board: Board) -> str:
    if board.last_day is None:
        return "All time"
    if board.window == "day":
        return f"The day of {board.last_day}"
    start = "All time," if board.first_day is None else f"The {board.window} from {board.first_day}"
    return f"{start} to {board.last_day}"
