"""A source's own rows, beside the games that were read from them."""

from __future__ import annotations

import io
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from elokit.formats import chess
from elokit.formats.aliases import read_aliases
from elokit.formats.games_in_table import table_in
from elokit.formats.layouts.plan import plan_for
from elokit.formats.tables.files import is_file, opened, unpacked
from elokit.formats.tables.reading import is_frame
from elokit.formats.tables.table import SAMPLE_ROWS, TextTable
from elokit.model.arrays import Ints
from elokit.model.games import Games
from elokit.model.names import fold, tidy
from elokit.model.reading import ReadOptions

if TYPE_CHECKING:
    import polars as pl


def copies(source: Any) -> Iterator[Any]:
    """A file or frame, as often as it is wanted. What can be read only once, such as a pipe, is kept in memory."""
    if is_frame(source) or (is_file(source) and not hasattr(source, "read") and _is_on_disk(source)):
        while True:
            yield source
    with unpacked(source) as file:
        content = file.stream.read()
    while True:
        stream = io.BytesIO(content)
        stream.name = file.inner_name
        yield stream


def _is_on_disk(path: Any) -> bool:
    return path != "-" and Path(path).is_file()


def rows_of(source: Any, options: ReadOptions) -> TextTable | None:
    """Every column of a file or frame, as the reader of results sees it. None for a chess file, which has no rows."""
    options = replace(options, sheet=options.sheet if isinstance(options.sheet, str | None) else options.sheet[0])
    if is_frame(source):
        return table_in(source, options, read_aliases(options))
    with opened(source, options.encoding) as file:
        return None if chess.detect(file.inner_name, file.head) else table_in(file, options, read_aliases(options))


def row_at(row_lines: Ints, lines: Ints) -> Ints | None:
    """The row that stands on each of `lines`. None if the lines do not tell the rows apart."""
    order = np.argsort(row_lines, kind="stable")
    rows = order[np.minimum(np.searchsorted(row_lines[order], lines), len(order) - 1)]
    is_sound = np.diff(row_lines[order]).all() and (row_lines[rows] == lines).all()
    return rows if is_sound and len(np.unique(rows)) == len(rows) else None


def seat_rows(
    table: TextTable, games: Games, own: Ints, first_rows: Ints, options: ReadOptions
) -> tuple[Ints, Ints] | None:
    """Where a game has a row for each player: those rows, and their seats."""
    if len(table) <= len(own):
        return None
    aliases, codes = read_aliases(options), {key: code for code, key in enumerate(games.player_keys)}
    roles = plan_for(table.take(np.arange(len(table)) < SAMPLE_ROWS), options, aliases).roles
    named = roles.get("player") or (roles.get("a", ()) if 2 * len(table) > 3 * len(own) else ())
    if len(named) != 1:
        return None
    cells = table.texts(named[0])
    spelt = (aliases.get(fold(text), tidy(text)) for text in cells.values)
    players = np.array([codes.get(games.naming.key(name), -1) for name in spelt])[cells.codes].tolist()
    marks = [table.texts(column).codes.tolist() for role in ("game", "date") for column in roles.get(role, ())]
    # A game's rows share its id or date; or else they follow one another, from its first.
    run = np.searchsorted(np.sort(first_rows), np.arange(len(table)), "right").tolist()
    for occasions in (run, *([list(zip(*marks, strict=True))] if marks else [])):
        if (matched := _matched(players, occasions, games, own, first_rows)) is not None:
            return matched
    return None


def _matched(
    players: list[int], occasions: Sequence[object], games: Games, own: Ints, first_rows: Ints
) -> tuple[Ints, Ints] | None:
    """Each seat's row: its player's next one on the occasion of the game's first row. None if one is missing."""
    waiting: defaultdict[object, deque[int]] = defaultdict(deque)
    for row, key in enumerate(zip(occasions, players, strict=True)):
        waiting[key].append(row)
    rows, seats = [], []
    for first, game in sorted(zip(first_rows.tolist(), own.tolist(), strict=True)):
        for seat in range(*games.first_seats[game : game + 2]):
            if not (queue := waiting[occasions[first], int(games.player[seat])]):
                return None
            rows.append(queue.popleft())
            seats.append(seat)
        if first not in rows[games.first_seats[game] - games.first_seats[game + 1] :]:
            return None
    return np.array(rows, int), np.array(seats, int)


def names_both_sides(table: TextTable, games: Games, own: Ints, rows: Ints) -> bool:
    """Whether a game's row is the whole of it, going by a few. Under a column a player, the sides have no order."""
    for game, row in zip(own[:50].tolist(), rows[:50].tolist(), strict=True):
        text = fold(" ".join(table.cell(column, row) for column in range(len(table.header))))
        if all(fold(games.team(side)[0]) in text for side in games.sides(game)):
            return True
    return not len(own)


def frame_of(table: TextTable) -> pl.DataFrame:
    """The cells as they were written. A column becomes numbers only if they would be written back the same."""
    import polars as pl

    columns: dict[str, pl.Series] = {}
    for column, header in enumerate(table.header):
        name = header if header and header not in columns else f"{header or 'column'}_{column + 1}"
        cells = table.texts(column)
        texts = pl.Series([text or None for text in cells.values], dtype=pl.String)
        typed = (texts.cast(kind, strict=False) for kind in (pl.Int64, pl.Float64))
        same = (each for each in typed if each.cast(pl.String).equals(texts) and each.is_finite().all())
        columns[name] = next(same, texts).gather(cells.codes)
    return pl.DataFrame(columns)
