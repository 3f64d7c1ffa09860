"""The games and byes that a sheet holds. Both players' rows must tell the same story of a game."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from elokit.formats.chess.choosing import passing
from elokit.formats.chess.identity import Register
from elokit.formats.chess.results import (
    AWARDED,
    PLAYED,
    SCORES,
    UNEVEN,
    UNFINISHED,
    awarded_text,
    places_for,
    unrated_note,
)
from elokit.formats.chess.sheet import Cell, Row, Sheet, SheetGames
from elokit.model.arrays import Labels
from elokit.model.bye import Bye
from elokit.model.errors import DataError, Problem, counted, listing
from elokit.model.fixture import Fixture
from elokit.model.game import Game, Side
from elokit.model.games import Games
from elokit.model.names import Naming, name_fault, tidy
from elokit.model.reading import ReadOptions
from elokit.model.start import Start
from elokit.model.times import to_seconds
from elokit.model.validation import report_or_skip, validated

_AGREEING = {"10", "01", "==", "+-", "-+", "--", "WL", "LW", "DD", "LL", "DL", "LD"}


class _Board(NamedTuple):
    round: int  # From 0.
    first: Row  # White, if the colours are known.
    second: Row

    @property
    def results(self) -> str:
        return self.first.cell(self.round).result + self.second.cell(self.round).result

    @property
    def line(self) -> int:
        return min(self.first.line, self.second.line)


def games_of(sheet: Sheet, file: str, problems: Sequence[Problem], notes: Sequence[str], options: ReadOptions) -> Games:
    """Each game once, by round and then lowest number."""
    problems = list(problems)
    sheet = replace(sheet, rows=_distinct(sheet.rows, options.naming, file, problems))
    boards, unfinished = _boards(sheet, file, problems)
    report_or_skip(problems, skip_bad=options.skip_bad)
    if not sheet.rows:
        raise DataError(Problem("the file names no players. Check that it is the whole report.", file))
    days = _round_days(sheet)
    games = replace(
        _games(sheet, boards, days, file),
        naming=options.naming,
        byes=list(_byes(sheet, days, file)),
        fixtures=[_fixture(sheet, board, days, file, options.naming) for board in unfinished],
        notes=[*notes, *_notes(sheet, boards, unfinished)],
    )
    return validated((_chosen(games, file, options) if options.where else games).compacted(), skip_bad=options.skip_bad)


def _games(sheet: Sheet, boards: Sequence[_Board], days: Sequence[date | None], file: str) -> SheetGames:
    codes = {row.number: code for code, row in enumerate(sheet.rows)}
    seats = [(board.round, row) for board in boards for row in (board.first, board.second)]
    results = [board.results for board in boards]
    forfeit = np.array([pair[0] not in PLAYED or pair in UNEVEN for pair in results], bool)
    listed = np.array([row.rating for _, row in seats], float)
    labels = {name: Labels.repeated(text, len(boards)) for name, text in sheet.labels.items() if text}
    labels["stage"] = Labels.of(str(board.round + 1) for board in boards)
    if any(map(awarded_text, results)):
        labels[AWARDED] = Labels.of(map(awarded_text, results))
    if any(row.games is not None for row in sheet.rows):
        for offset, name in enumerate(("first_games", "second_games")):
            labels[name] = Labels.of(str(row.games or "") for _, row in seats[offset::2])
    return SheetGames(
        sheet=sheet,
        names=[row.name for row in sheet.rows],
        side_start=np.arange(0, len(seats) + 1, 2, dtype=np.int32),
        seat_start=np.arange(len(seats) + 1, dtype=np.int32),
        player=np.array([codes[row.number] for _, row in seats], np.int32),
        place=np.array(list(map(places_for, results)), np.int16).ravel(),
        home=np.array([row.cell(round_).colour == "w" for round_, row in seats], bool),
        listed=None if np.isnan(listed).all() else listed,
        time=np.array([to_seconds(days[board.round]) for board in boards]) if any(days) else None,
        forfeit=forfeit if forfeit.any() else None,
        labels=labels,
        file=Labels.repeated(file, len(boards)),
        line=np.array([board.line for board in boards], np.int32),
        entrants=[_entrant(row, sheet.start) for row in sheet.rows],
    )


def _byes(sheet: Sheet, days: Sequence[date | None], file: str) -> Iterator[Bye]:
    for row in sheet.rows:
        for round_, cell in enumerate(row.cells[: sheet.rounds]):
            if not cell.opponent and SCORES[cell.result]:
                yield Bye(
                    row.name,
                    SCORES[cell.result],
                    is_allocated=cell.result in ("U", "+"),
                    rating=row.rating,
                    labels={**sheet.labels, "stage": str(round_ + 1)},
                    time=to_seconds(days[round_]),
                    file=file,
                    line=row.line,
                )


def _fixture(sheet: Sheet, board: _Board, days: Sequence[date | None], file: str, naming: Naming) -> Fixture:
    sides = [
        Side([row.name], place=1, home=row.cell(board.round).colour == "w", listed=[row.rating])
        for row in (board.first, board.second)
    ]
    facts: dict[str, Any] = {"event": sheet.labels.get("event"), "stage": str(board.round + 1)}
    return Fixture(Game(sides, date=days[board.round], exact_names=naming.exact, **facts), file, board.line)


def _notes(sheet: Sheet, boards: Sequence[_Board], unfinished: Sequence[_Board]) -> Iterator[str]:
    if unfinished:
        yield f"Left out {counted(len(unfinished), 'game')} without a result."
    if lines := [board.line for board in boards if board.results in UNEVEN]:
        yield unrated_note("with a result of ½-0 or 0-0", lines)
    if off := [row.name for row in sheet.rows if sheet.unexplained_points(row)]:
        yield (
            f"The points of {counted(len(off), 'player')} differ from their results, perhaps by a bye that is "
            f"not coded: {listing(map(repr, off), 3)}. Ratings go by the results."
        )


def _chosen(games: SheetGames, file: str, options: ReadOptions) -> Games:
    """The games, byes and fixtures that pass the filters. They differ only in their rounds and days."""
    sheet, rounds = games.sheet, range(1, games.sheet.rounds + 1)
    labels = {name: Labels.repeated(text, len(rounds)) for name, text in sheet.labels.items() if text}
    labels["stage"] = Labels.of(map(str, rounds))
    times = np.array(list(map(to_seconds, _round_days(sheet))), float)
    passes, notes = passing(file, np.zeros(len(rounds), np.int32), times, labels, options=options)
    kept = {str(round_) for round_ in compress(rounds, passes)}
    if kept and len(kept) < len(rounds):
        notes = [f"{file}: the filter kept {len(kept)} of {counted(len(rounds), 'round')}."]
    if passes[: len(kept)].all() and len(kept) < len(rounds):  # The event as it stood after some round.
        rows = [replace(row, cells=row.cells[: len(kept)], points=None, rank=None) for row in sheet.rows]
        games = replace(games, sheet=replace(sheet, rows=rows))
    stages = games.labels["stage"]
    return replace(
        games.take(np.array([stage in kept for stage in stages.values], bool)[stages.codes]),
        number=None,
        byes=[bye for bye in games.byes if bye.labels["stage"] in kept],
        fixtures=[fixture for fixture in games.fixtures if fixture.setting.stage in kept],
        notes=[*games.notes, *notes],
    )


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


def _distinct(rows: Sequence[Row], naming: Naming, file: str, problems: list[Problem]) -> list[Row]:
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


def _boards(sheet: Sheet, file: str, problems: list[Problem]) -> tuple[list[_Board], list[_Board]]:
    """Those with a result, and those without."""
    by_number = {row.number: row for row in sheet.rows}
    faulty_lines = {problem.line for problem in problems}
    boards: list[_Board] = []
    unfinished: list[_Board] = []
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
        # An arbiter may rule ½-0 or 0-0. It could as well be a slip, unless both totals bear it out.
        is_ruling = cell.result + answer.result in UNEVEN and all(
            each.points is not None and not sheet.unexplained_points(each) for each in (row, other)
        )
        if not _agree(row.number, cell, answer, is_ruling=is_ruling):
            message = (
                f"line {row.line} and line {other.line} disagree about round {round_ + 1}: {row.name!r} has "
                f"{_spelled(cell)}, but {other.name!r} has {_spelled(answer)}. Correct one of them."
            )
            problems.append(Problem(message, file, row.line))
        else:
            is_black = cell.colour == "b" or answer.colour == "w"
            board = _Board(round_, other, row) if is_black else _Board(round_, row, other)
            (unfinished if cell.result in UNFINISHED else boards).append(board)
    return boards, unfinished


def _agree(number: int, cell: Cell, answer: Cell, *, is_ruling: bool) -> bool:
    if answer.opponent != number or (cell.colour and cell.colour == answer.colour):
        return False
    if cell.result in UNFINISHED or answer.result in UNFINISHED:
        return cell.result in UNFINISHED and answer.result in UNFINISHED
    return is_ruling or cell.result + answer.result in _AGREEING


def _spelled(cell: Cell) -> str:
    if not cell.opponent:
        return "no opponent"
    colour = {"w": " as White", "b": " as Black"}.get(cell.colour, "")
    return f"{repr(cell.result) if cell.result else 'no result'} against number {cell.opponent}{colour}"
