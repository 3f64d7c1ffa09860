"""The European Go Federation's results table, as in a .h9 file: a row for each player, and a cell for each round."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import BinaryIO, NamedTuple

import numpy as np

from elokit.formats.cells.dates import moment
from elokit.formats.chess.fields import sheet_lines
from elokit.model.arrays import Labels
from elokit.model.errors import DataError, Problem, counted
from elokit.model.game import Game, Side
from elokit.model.games import Games
from elokit.model.go_ranks import rank_value
from elokit.model.reading import ReadOptions
from elokit.model.times import day_of
from elokit.model.validation import report_or_skip

_TAG = re.compile(r"\s*;\s*([A-Z]{2})\[(.*)\]")
_CELL = re.compile(
    r"(?P<row>\d{1,4})(?P<result>[-+=])(?P<default>!?)(?:/?(?P<colour>[bw])(?P<stones>\d?))?|\?[-+=]?|--"
)
_SCORES = {"+": 1.0, "=": 0.5, "-": 0.0}


class Cell(NamedTuple):
    opponent: int = 0  # Their number; 0 for no game.
    score: float = 0.0
    is_default: bool = False
    colour: str = ""
    stones: int = 0


@dataclass(frozen=True)
class Row:
    line: int
    number: int
    name: str
    rank: float  # As a rating.
    words: Sequence[str]  # Country, club, scores and rounds.
    cells: Sequence[Cell] = ()


def read_go_table(stream: BinaryIO, file: str, options: ReadOptions) -> Games:
    """Each game once, by round, with Black first. A declared rank stands beside the game as a printed rating."""
    lines = sheet_lines(stream, file)
    tags = {found[1]: found[2].strip() for line in lines if (found := _TAG.match(line))}
    problems: list[Problem] = []
    rows = _with_cells(list(_rows(lines, file, problems)), file, problems)
    facts, reduction = _facts(tags, file), _reduction(tags, file)
    games, places, notes = [], [], list[str]()
    for round_, row, other in _boards(rows, file, problems):
        cell, reply = row.cells[round_], other.cells[round_]
        black, white, stones = _colours(row, other, round_, reduction)
        sides = [Side([each.name], place=-each.cells[round_].score, listed=[each.rank]) for each in (black, white)]
        details = {**facts.details, "handicap": str(stones)}
        is_default = cell.is_default or reply.is_default or cell.score + reply.score == 0
        games.append(replace(facts, sides=sides, stage=str(round_ + 1), details=details, forfeit=is_default))
        places.append(row.line)
        if stones and "HA" not in tags and not (cell.colour or reply.colour) and not notes:
            notes.append(f"{file}: with no HA tag, handicaps follow the ranks. If all were even, add: ; HA[h9]")
    report_or_skip(problems, skip_bad=options.skip_bad)
    if defaults := sum(game.forfeit for game in games):
        notes.append(f"{file}: {counted(defaults, 'game')} marked with ! or lost by both, so taken as not played.")
    read = Games.of(games, exact_names=options.exact_names)
    return replace(read, file=Labels.repeated(file, len(games)), line=np.array(places, np.int32), notes=notes)


def _facts(tags: Mapping[str, str], file: str) -> Game:
    """A game that has only what all the event's games share."""
    days = [day_of(moment(text.strip()) or np.nan) for text in tags.get("DT", "").split(",") if text.strip()]
    if None in days:
        raise DataError(
            Problem(f"DT[{tags['DT']:.40}] is not the event's dates. Write DT[2026-01-10,2026-01-11].", file)
        )
    dates = {"event_start": str(days[0]), "event_end": str(days[-1])} if days else {}
    event = tags.get("EV") or tags.get("TC") or PurePath(file).stem
    details = {"class": tags.get("CL", ""), **dates}
    return Game.draw("Black", "White", event=event, date=days[0] if days else None, details=details)


def _reduction(tags: Mapping[str, str], file: str) -> int:
    if not (found := re.fullmatch(r"h?([0-9])", tags.get("HA") or "h0", re.IGNORECASE)):
        raise DataError(Problem(f"HA[{tags['HA']:.20}] is no handicap rule. Write HA[h0] to HA[h9].", file))
    return int(found[1])


def _rows(lines: Sequence[str], file: str, problems: list[Problem]) -> Iterator[Row]:
    for line, text in enumerate(lines, start=1):
        words = re.split("[;|]", text)[0].split()
        stated = words.pop(0).rstrip(".") if words and words[0].rstrip(".").isdecimal() else "0"
        ranks = [(at, rank) for at, word in enumerate(words) if at and (rank := rank_value(word)) is not None]
        if ranks:
            at, rank = ranks[0]
            yield Row(line, int(stated[:9]), " ".join(words[:at]).replace("_", " "), rank, words[at + 1 :])
        elif any(map(_CELL.fullmatch, words)):  # Any other line is a heading.
            problems.append(Problem("no rank follows the name. Write one such as 5k, 2d or 1p.", file, line))


def _with_cells(rows: Sequence[Row], file: str, problems: list[Problem]) -> dict[int, Row]:
    """By the number that cells use: the stated place or, where places are shared, the row's position."""
    width = max((len(row.words) for row in rows), default=0)
    padded = [[""] * (width - len(row.words)) + list(row.words) for row in rows]  # A missing word is a club or a score.
    rounds = [at for at, column in enumerate(zip(*padded, strict=True)) if _is_round(column)]
    if not rounds:
        raise DataError(Problem("the table has no rounds. Each needs a column of cells such as 4+ or 2-/b3.", file))
    are_numbered = len({row.number for row in rows} - {0}) == len(rows)
    names, numbered = set(), {}
    for position, (row, words) in enumerate(zip(rows, padded, strict=True), start=1):
        if row.name in names:
            problems.append(Problem(f"two rows are named {row.name!r}. Tell them apart.", file, row.line))
        elif wrong := [words[at] for at in rounds if not _CELL.fullmatch(words[at].lower())]:
            advice = "Write it as 4+, 7= or 2-/b3, with at most 9 stones, and no game as 0-."
            problems.append(Problem(f"{wrong[0]!r:.20} is not a round's result. {advice}", file, row.line))
        else:
            number = row.number if are_numbered else position
            numbered[number] = replace(row, number=number, cells=[_cell(words[at]) for at in rounds])
        names.add(row.name)
    return numbered


def _is_round(column: Sequence[str]) -> bool:
    """A score of 3= is three and a half, so a round has some decided games, or nothing but cells."""
    cells = [word for word in column if _CELL.fullmatch(word.lower())]
    return len(cells) == len(column) or (2 * len(cells) >= len(column) and any("=" not in word for word in cells))


def _cell(word: str) -> Cell:
    found = _CELL.fullmatch(word.lower())
    if not found or not found["row"]:
        return Cell()
    colour, stones = found["colour"] or "", int(found["stones"] or 0)
    return Cell(int(found["row"]), _SCORES[found["result"]], bool(found["default"]), colour, stones)


def _boards(rows: Mapping[int, Row], file: str, problems: list[Problem]) -> Iterator[tuple[int, Row, Row]]:
    """Each round's games. Both players' cells must tell the same story."""
    has_bad_rows = bool(problems)
    for round_ in range(max((len(row.cells) for row in rows.values()), default=0)):
        for row in rows.values():
            cell = row.cells[round_]
            other = rows.get(cell.opponent)
            if not cell.opponent or (other is None and has_bad_rows):
                continue
            if other is None or other is row or not _agree(row, other, round_):
                message = f"round {round_ + 1}'s game against row {cell.opponent} is not told the same way there."
                problems.append(Problem(f"{message} Correct one of the two cells.", file, row.line))
            elif row.line < other.line:
                yield round_, row, other


def _agree(row: Row, other: Row, round_: int) -> bool:
    cell, reply = row.cells[round_], other.cells[round_]
    has_colours = cell.colour and reply.colour
    clash = has_colours and (cell.colour == reply.colour or cell.stones != reply.stones)
    return reply.opponent == row.number and cell.score + reply.score in (0, 1) and not clash


def _colours(row: Row, other: Row, round_: int, reduction: int) -> tuple[Row, Row, int]:
    """Black, White and the stones: as stated, or else the weaker player takes the difference in rank, reduced."""
    for one, two in ((row, other), (other, row)):
        if (cell := one.cells[round_]).colour:
            return (one, two, cell.stones) if cell.colour == "b" else (two, one, cell.stones)
    black, white = (row, other) if row.rank < other.rank else (other, row)
    return black, white, max(0, min(9, round((white.rank - black.rank) / 100)) - reduction)
