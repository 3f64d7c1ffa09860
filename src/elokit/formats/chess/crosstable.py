"""The US Chess crosstable: two lines a player, results above and colours below."""

from __future__ import annotations

import re
from datetime import date
from itertools import zip_longest
from pathlib import PurePath
from typing import BinaryIO

from elokit.formats.chess import fields
from elokit.formats.chess.sheet import Cell, Row, Sheet
from elokit.formats.chess.sheet_games import games_of
from elokit.formats.chess.trf_dates import event_dates
from elokit.model.errors import DataError, Problem
from elokit.model.games import Games
from elokit.model.reading import ReadOptions

_FIRST_LINE = re.compile(r"\s*[0-9]+\s*\|")
_RATING = re.compile(r"\b[A-Z]{1,2}:\s*(?:Unrated|([0-9]{1,4})(?:\s*P\s*([0-9]{1,2}))?)\s*(?:->|$)", re.IGNORECASE)
_CELL = re.compile(r"([WDLXFBHU*]?)\s*([0-9]{0,4})")
_AS_IN_A_TRF = {"W": "1", "D": "=", "L": "0", "X": "+", "F": "-", "B": "F", "H": "H", "U": "Z", "*": "", "": ""}
_DATES = re.compile(r"Date\(s\)\s*([0-9]{4}-[0-9]{2}-[0-9]{2})(?:\s*thru\s*([0-9]{4}-[0-9]{2}-[0-9]{2}))?")


def read_crosstable(stream: BinaryIO, file: str, options: ReadOptions) -> Games:
    lines = fields.sheet_lines(stream, file)
    rows, problems = [], []
    for number, (line, below) in enumerate(zip_longest(lines, lines[1:], fillvalue=""), start=1):
        if _FIRST_LINE.match(line):
            try:
                rows.append(_player(line, below, number))
            except DataError as error:
                problems.append(Problem(str(error), file, number))
    start, end = _dates("\n".join(lines))
    labels = {"event": PurePath(file).stem, "event_start": str(start or ""), "event_end": str(end or "")}
    sheet = Sheet(rows=rows, labels=labels, start=start, is_us_chess=True)
    return games_of(sheet, file, problems, [], options)


def _dates(text: str) -> tuple[date | None, date | None]:
    """The page that the table is copied from gives them above it."""
    match = _DATES.search(text)
    dates = event_dates(match[1], match[2] or "", [], None) if match else None
    return (dates.start, dates.end) if dates else (None, None)


def _player(line: str, below: str, number: int) -> Row:
    upper, lower = ([cell.strip() for cell in text.strip().removesuffix("|").split("|")] for text in (line, below))
    rating = _RATING.search(lower[1]) if len(lower) > 1 else None
    if len(upper) < 3 or not rating or not fields.whole(upper[0]):
        raise DataError(
            "this is not a player's two lines: number | name | points | results, then state | id / R: rating. "
            "Copy the whole crosstable."
        )
    cells = []
    for round_, text in enumerate(upper[3:], start=1):
        match = _CELL.fullmatch(text.upper())
        if not match or (match[1] in ("W", "D", "L") and not fields.whole(match[2])):
            raise DataError(
                f"round {round_} is {text!r}. Write W, D or L with the opponent's number, or B, H, U, X or F."
            )
        colour = lower[round_ + 2].lower() if round_ + 2 < len(lower) else ""
        cells.append(Cell(fields.whole(match[2]) or 0, colour if colour in ("w", "b") else "", _AS_IN_A_TRF[match[1]]))
    return Row(
        number=int(upper[0]),
        name=upper[1],
        line=number,
        cells=cells,
        rating=fields.whole(rating[1] or ""),
        games=fields.whole(rating[2] or ""),
        points=float(upper[2]) if re.fullmatch(r"[0-9]{1,3}(\.[0-9])?", upper[2]) else None,
    )
