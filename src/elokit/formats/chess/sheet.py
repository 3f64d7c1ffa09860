"""An event as its paperwork has it, a row a player and a cell a round, and the games that this holds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

import numpy as np

from elokit.formats.chess.identity import Register
from elokit.model.arrays import Labels
from elokit.model.errors import DataError, Problem, counted, listing
from elokit.model.games import Games
from elokit.model.names import EXACT, FOLDED, Naming, name_fault, tidy
from elokit.model.reading import ReadOptions
from elokit.model.start import Start
from elokit.model.times import to_seconds
from elokit.model.validation import report_or_skip, validated

# Results are spelled as in a TRF. Each is a win, a draw or a loss, for the standings.
SCORES = {"1": 1.0, "=": 0.5, "0": 0.0, "+": 1.0, "-": 0.0, "W": 1.0, "D": 0.5, "L": 0.0}
SCORES |= {"F": 1.0, "H": 0.5, "U": 1.0, "Z": 0.0, "": 0.0}
PLAYED = ("1", "=", "0")
UNFINISHED = ("", "Z")
_AGREEING = {"10", "01", "==", "+-", "-+", "--", "WL", "LW", "DD", "LL"}


class Cell(NamedTuple):
    opponent: int = 0  # A starting number; 0 is nobody.
    colour: str = ""  # "w", "b" or none.
    result: str = ""


@dataclass(frozen=True, kw_only=True)
class Row:
    number: int = 0  # The starting number.
    name: str
    line: int = 0
    cells: Sequence[Cell] = ()
    rating: float | None = None
    games: int | None = None  # Behind a provisional rating.
    title: str | None = None
    federation: str | None = None
    sex: str | None = None
    birth_year: int | None = None
    fide_id: str | None = None
    points: float | None = None  # As printed.
    rank: int | None = None

    def cell(self, round_: int) -> Cell:
        return self.cells[round_] if round_ < len(self.cells) else Cell()


@dataclass(frozen=True, kw_only=True)
class Sheet:
    rows: Sequence[Row]
    labels: Mapping[str, str] = field(default_factory=dict)  # For every game.
    start: date | None = None
    round_dates: Sequence[date | None] = ()
    planned_rounds: int | None = None
    round_robin: bool = False
    is_us_chess: bool = False
    host: str | None = None  # The organising federation.
    worth: Mapping[str, float] = field(default_factory=lambda: SCORES)  # Points by result.
    teams: Mapping[str, Sequence[int]] = field(default_factory=dict)
    pairing_records: Sequence[str] = ()  # TRF lines that only a pairing program reads.

    @property
    def rounds(self) -> int:
        """The last round in which anybody was paired."""
        return max((r + 1 for row in self.rows for r, cell in enumerate(row.cells) if cell.opponent), default=0)

    def counted_points(self, row: Row) -> float:
        return sum(self.worth[cell.result] for cell in row.cells)

    def points(self, row: Row) -> float:
        """The printed total where there is one, for it may hold byes that no cell shows."""
        return self.counted_points(row) if row.points is None else row.points


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SheetGames(Games):
    """Games that keep their sheet, for the byes and ranks. Entrant i is row i."""

    sheet: Sheet


class _Board(NamedTuple):
    round: int
    first: Row  # White, if the colours are known.
    second: Row


def games_of(sheet: Sheet, file: str, problems: Sequence[Problem], notes: Sequence[str], options: ReadOptions) -> Games:
    """Each game once, by round and then lowest number. Both players' rows must tell the same story."""
    problems = list(problems)
    naming = EXACT if options.exact_names else FOLDED
    sheet = replace(sheet, rows=_distinct(sheet.rows, file, problems, naming))
    boards, unfinished = _boards(sheet, file, problems)
    report_or_skip(problems, skip_bad=options.skip_bad)
    if not sheet.rows:
        raise DataError(Problem("the file names no players. Check that it is the whole report.", file))
    notes = list(notes)
    if unfinished:
        notes.append(f"Left out {counted(unfinished, 'game')} without a result.")
    if off := [r.name for r in sheet.rows if abs(sheet.points(r) - sheet.counted_points(r)) > 0.051]:
        notes.append(
            f"The points of {counted(len(off), 'player')} differ from their results, perhaps by a bye that is "
            f"not coded: {listing(map(repr, off), 3)}. Ratings go by the results."
        )
    codes = {row.number: code for code, row in enumerate(sheet.rows)}
    seats = [(board.round, row) for board in boards for row in board[1:]]
    cells = [row.cell(round_) for round_, row in seats]
    scores = np.array([SCORES[cell.result] for cell in cells]).reshape(-1, 2)
    forfeit = np.array([cell.result not in PLAYED for cell in cells[::2]], bool)
    listed = np.array([row.rating for _, row in seats], float)
    days = _round_days(sheet)
    labels = {name: Labels.repeated(text, len(boards)) for name, text in sheet.labels.items() if text}
    labels["stage"] = Labels.of(str(board.round + 1) for board in boards)
    if any(row.games is not None for row in sheet.rows):
        for offset, name in enumerate(("first_games", "second_games")):
            labels[name] = Labels.of(str(row.games or "") for _, row in seats[offset::2])
    games = SheetGames(
        sheet=sheet,
        naming=naming,
        names=[row.name for row in sheet.rows],
        side_start=np.arange(0, len(seats) + 1, 2, dtype=np.int32),
        seat_start=np.arange(len(seats) + 1, dtype=np.int32),
        player=np.array([codes[row.number] for _, row in seats], np.int32),
        place=(1 + (scores < scores[:, ::-1])).ravel().astype(np.int16),
        home=np.array([cell.colour == "w" for cell in cells], bool),
        listed=None if np.isnan(listed).all() else listed,
        time=np.array([to_seconds(days[board.round]) for board in boards]) if any(days) else None,
        forfeit=forfeit if forfeit.any() else None,
        labels=labels,
        file=Labels.repeated(file, len(boards)),
        line=np.array([min(board.first.line, board.second.line) for board in boards], np.int32),
        entrants=[_entrant(row, sheet.start) for row in sheet.rows],
        notes=notes,
    )
    return validated(games.compacted(), skip_bad=options.skip_bad)


def _entrant(row: Row, start: date | None) -> Start:
    """A rating travels with the player's games, so only one who has none carries it here."""
    has_played = any(cell.opponent and cell.result in PLAYED for cell in row.cells)
    return Start(
        row.name,
        None if has_played else row.rating,
        games=None if has_played else row.games,
        birth_year=row.birth_year,
        date=start,
        title=row.title,
        federation=row.federation,
        sex=row.sex,
        fide_id=row.fide_id,
    )


def _round_days(sheet: Sheet) -> list[date | None]:
    """A round without a date takes that of the round before."""
    days, day = [], sheet.start or next(filter(None, sheet.round_dates), None)
    for round_ in range(sheet.rounds):
        day = (sheet.round_dates[round_] if round_ < len(sheet.round_dates) else None) or day
        days.append(day)
    return days


def _distinct(rows: Sequence[Row], file: str, problems: list[Problem], naming: Naming) -> list[Row]:
    """Rows by number. Two players of one name are told apart, and an id that two share is nobody's."""
    kept: dict[int, Row] = {}
    register, holders = Register(naming), Labels.of(row.fide_id for row in rows)
    shared = np.bincount(holders.codes)[holders.codes] > 1
    for row, is_shared in zip(rows, shared, strict=True):
        if fault := name_fault(tidy(row.name)):
            problems.append(Problem(fault, file, row.line))
        elif row.number in kept:
            message = f"number {row.number} is also on line {kept[row.number].line}. Give each player their own."
            problems.append(Problem(message, file, row.line))
        else:
            fide_id = None if is_shared else row.fide_id
            name = register.name(row.number, tidy(row.name), fide_id or f"no. {row.number}")
            kept[row.number] = replace(row, name=name, fide_id=fide_id)
    return [kept[number] for number in sorted(kept)]


def _boards(sheet: Sheet, file: str, problems: list[Problem]) -> tuple[list[_Board], int]:
    by_number = {row.number: row for row in sheet.rows}
    faulty_lines = {problem.line for problem in problems}
    boards, unfinished = [], 0
    paired = [(r, row.number) for row in sheet.rows for r, cell in enumerate(row.cells) if cell.opponent]
    for round_, number in sorted(paired):
        row = by_number[number]
        cell = row.cell(round_)
        other = by_number.get(cell.opponent)
        if other is None or other is row:
            if not faulty_lines:  # Otherwise the opponent's line is the likely cause, and is reported.
                who = "themself" if other else f"number {cell.opponent}, who is not in the file"
                message = f"in round {round_ + 1}, {row.name!r} plays {who}. Correct the opponent's number."
                problems.append(Problem(message, file, row.line))
            continue
        answer = other.cell(round_)
        if answer.opponent == row.number and other.number < row.number:
            continue
        if not _agree(row.number, cell, answer):
            message = (
                f"line {row.line} and line {other.line} disagree about round {round_ + 1}: {row.name!r} has "
                f"{_spelled(cell)}, but {other.name!r} has {_spelled(answer)}. Correct one of them."
            )
            problems.append(Problem(message, file, row.line))
        elif cell.result in UNFINISHED:
            unfinished += 1
        else:
            is_black = cell.colour == "b" or answer.colour == "w"
            boards.append(_Board(round_, other, row) if is_black else _Board(round_, row, other))
    return boards, unfinished


def _agree(number: int, cell: Cell, answer: Cell) -> bool:
    if answer.opponent != number or (cell.colour and cell.colour == answer.colour):
        return False
    if cell.result in UNFINISHED or answer.result in UNFINISHED:
        return cell.result in UNFINISHED and answer.result in UNFINISHED
    return cell.result + answer.result in _AGREEING


def _spelled(cell: Cell) -> str:
    if not cell.opponent:
        return "no opponent"
    colour = {"w": " as White", "b": " as Black"}.get(cell.colour, "")
    return f"{repr(cell.result) if cell.result else 'no result'} against number {cell.opponent}{colour}"
