"""A grid of everyone against everyone, headed by the players' names or their numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from elokit.formats.cells.numbers import is_blank, number, place
from elokit.formats.layouts.outcomes import score_text
from elokit.formats.layouts.sheet import Sheet
from elokit.formats.tables.table import quoted
from elokit.formats.vocabulary import is_word
from elokit.model.arrays import Labels, places
from elokit.model.errors import counted
from elokit.model.games import Games
from elokit.model.names import fold

TITLE = "a crosstable"

_DIAGONAL = re.compile(r"[-–—xX*×#■\\/.\s]*|0")
_LETTERS = {"w": 1.0, "d": 0.5, "=": 0.5, "l": 0.0}

Duel = tuple[int, int, float, float]  # Two rows, and their scores.


def claim(sheet: Sheet) -> bool:
    table, size = sheet.table, len(sheet.table)
    if not 2 <= size < len(table.header) or sheet.given.keys() & {"a", "b", "score", "place", "winner"}:
        return False
    texts = [column for column in sheet.free()[:6] if table.sample(column) and not sheet.is_numeric(column)]
    for player in (sheet.given.get("player") or [*sheet.candidates("player"), *texts])[:3]:
        if grid := _grid(sheet, player):
            sheet.roles |= {"player": [player], "result": grid}
            return True
    return False


def _grid(sheet: Sheet, player: int) -> list[int] | None:
    """For each row, the column of the same player. Of the ways to pair them, the one with an empty diagonal."""
    table, rows = sheet.table, range(len(sheet.table))
    heads = {_key(title): column for column, title in enumerate(table.header) if column != player}
    labelled = [player, *(column for column in range(min(len(table.header), 6)) if column != player)]
    ways = [[_key(table.cell(player, row)) for row in rows], [str(row + 1) for row in rows]]
    ways += [[_key(table.cell(column, row)) for row in rows] for column in labelled[1:]]
    grids = [[heads[key] for key in keys] for keys in ways if len(set(keys) & set(heads)) == len(rows)]
    if len(table.header) - player - 1 == len(rows) > 2:  # Headed by abbreviations.
        grids.append(list(range(player + 1, len(table.header))))
    for grid in grids:
        diagonal = {table.cell(column, row).strip() for row, column in enumerate(grid)}
        if len(diagonal) == 1 and all(is_blank(text) or _DIAGONAL.fullmatch(text) for text in diagonal):
            is_named = fold(table.header[grid[0]]) == fold(table.cell(player, 0))
            if is_named or table.header[grid[0]].rstrip(".").isdecimal() or _is_abbreviated(sheet, player, grid):
                return grid
    return None


def _is_abbreviated(sheet: Sheet, player: int, grid: list[int]) -> bool:
    table = sheet.table
    return all(fold(table.header[c])[:1] == fold(table.cell(player, row))[:1] for row, c in enumerate(grid))


def _key(text: str) -> str:
    return f"{value:g}" if text[:1].isdigit() and (value := place(text)) is not None else fold(text)


def read(sheet: Sheet, _: bool) -> Games:
    table, grid = sheet.table, sheet.roles["result"]
    names = sheet.names(sheet.roles["player"][0])
    cells = [[table.cell(column, row).strip() for column in grid] for row in range(len(grid))]
    are_pairs = any(score_text(cell) for row in cells for cell in row if number(cell) is None or ":" in cell)
    duels = list(_paired_scores(sheet, cells) if are_pairs else _single_scores(sheet, cells))
    found = np.array(duels, np.float64).reshape(-1, 4)
    rows, score = found[:, :2].astype(np.int32), found[:, 2:].ravel()
    counting = np.arange(len(score) + 1, dtype=np.int32)
    is_outcome = np.isin(score, (0, 0.5, 1)).all() and (found[:, 2] + found[:, 3] == 1).all()
    games = Games(
        names=names.values,
        side_start=counting[::2].copy(),
        seat_start=counting,
        player=names.codes[rows.ravel()].astype(np.int32),
        place=places(score if sheet.options.lower_wins else -score, counting[::2]),
        score=None if is_outcome else score,
        file=Labels.repeated(table.name, len(rows)),
        line=table.line_numbers()[rows[:, 0]],
    )
    if (day := sheet.date_in_file_name()) is not None:
        games = replace(games, time=np.full(len(games), day))
    return games.compacted()


def _single_scores(sheet: Sheet, cells: list[list[str]]) -> Iterator[Duel]:
    """Each cell holds its row's score, or one for each meeting, as in `1 ½`."""
    forfeits = []
    scores = [[_marks(cell) for cell in row] for row in cells]
    totals = [
        one + other
        for row in range(len(cells))
        for column in range(row)
        for one, other in zip(scores[row][column] or (), scores[column][row] or (), strict=False)
    ]
    are_outcomes = all(mark in (0, 0.5, 1) or math.isnan(mark) for row in scores for cell in row for mark in cell or ())
    for row in range(len(cells)):
        for column in range(row + 1, len(cells)):
            ours, theirs = scores[row][column], scores[column][row]
            if (
                any(math.isnan(mark) for mark in (*(ours or ()), *(theirs or ())))
                and len(ours or ()) + len(theirs or ()) < 3
            ):
                forfeits.append(row)
                continue
            if are_outcomes and not totals and ours is not None and theirs is not None:  # Only one half is filled in.
                ours, theirs = ours or [1 - mark for mark in theirs], theirs or [1 - mark for mark in ours]
            if ours is None or theirs is None or len(ours) != len(theirs):
                _mismatch(sheet, cells, row, column)
                continue
            for one, other in zip(ours, theirs, strict=True):
                if math.isnan(one + other):
                    forfeits.append(row)
                elif are_outcomes and one + other != 1:
                    _mismatch(sheet, cells, row, column)
                else:
                    yield row, column, one, other
    sheet.table.note_rows(f"left out {counted(len(forfeits), 'forfeit')}", np.array(forfeits))


def _marks(cell: str) -> list[float] | None:
    """None if the cell cannot be read. A forfeit is NaN."""
    cell = cell.removeprefix("'")
    if is_blank(cell) or is_word("unplayed", cell):
        return []
    if (value := number(cell)) is not None and (" " not in cell and not re.fullmatch(r"0[01½]", cell)):
        return [value] if abs(value) < 1e9 else None
    marks = []
    for part in (
        cell.lower().split() if " " in cell else list(cell) if len(cell) == 2 and cell[1] in "01½" else [cell.lower()]
    ):
        is_forfeit = part in ("+", "-", "1f", "0f") or is_word("forfeit", part)
        mark = math.nan if is_forfeit else _LETTERS.get(part, number(part))
        if mark is None:
            return None
        marks.append(mark)
    return marks


def _paired_scores(sheet: Sheet, cells: list[list[str]]) -> Iterator[Duel]:
    """Each cell holds both scores. The two halves mirror each other, or they are home and away games."""
    size = len(cells)
    scores = {(row, c): score_text(cells[row][c]) for row in range(size) for c in range(size) if row != c}
    for (row, column), score in scores.items():
        if score is None and _marks(cells[row][column]) != []:
            _mismatch(sheet, cells, row, column)
    both = [(row, c) for (row, c), score in scores.items() if row < c and score and scores[c, row]]
    unlike = [(row, c) for row, c in both if scores[row, c] != (scores[c, row] or ())[::-1]]
    if 2 * len(unlike) > len(both):
        sheet.table.note("the two halves of the crosstable differ, so each cell is a game, with its row's score first.")
        yield from ((row, column, *score) for (row, column), score in scores.items() if score)
        return
    for row, column in unlike:
        _mismatch(sheet, cells, row, column)
    for (row, column), score in scores.items():
        if row < column and (row, column) not in unlike:
            if score:
                yield row, column, *score
            elif mirror := scores[column, row]:
                yield row, column, mirror[1], mirror[0]


def _mismatch(sheet: Sheet, cells: list[list[str]], row: int, column: int) -> None:
    table, player = sheet.table, sheet.roles["player"][0]
    one, other = (quoted(table.cell(player, at)) for at in (row, column))
    table.complain(
        np.array([row]),
        lambda _: (
            f"{one} has {quoted(cells[row][column])} against {other}, who has {quoted(cells[column][row])} on "
            f"line {table.lines[column]}. These are not the two sides of a result. Correct one."
        ),
    )
