"""FIDE's Tournament Report File, versions 06, 16 and 26. Columns are slices, counted from 0."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import BinaryIO

from elokit.formats.chess import fields
from elokit.formats.chess.sheet import SCORES, Cell, Row, Sheet, games_of
from elokit.formats.chess.trf_dates import event_dates
from elokit.model.errors import DataError, Problem, warn
from elokit.model.games import Games
from elokit.model.names import tidy
from elokit.model.reading import ReadOptions

_FIRST_ROUND, _ROUND_WIDTH = 91, 10
_NAME = slice(14, 47)
_GAPS = (3, 8, 13, 47, 52, 56, 68, 79, 84, 89, 90)  # The blank columns between a player's fields.
_CELL = re.compile(r"([ 0-9]{4}) ([wb\- ]) (.)  ", re.IGNORECASE)
_POINTS = re.compile(r"-?[0-9]*[.,]?[0-9]+")
_ROUND_ROBIN = re.compile(r"round.?robin|berger|all.?play.?all|rundenturnier|scheveningen|schiller", re.IGNORECASE)
_FOR_PAIRING = ("XXA", "XXC", "XXP", "XXS", "XXZ", "152", "162", "192", "240", "250", "260")
# The results that each letter of a scoring record prices.
_PRICED = {"W": "1+WFU", "D": "=DH", "L": "0L", "A": "-Z", "Z": "-Z", "P": "U"}
_PRICED |= {"PAB": "U", "FPB": "F", "HPB": "H", "ZPB": "Z", "FW": "+", "FL": "-"}


def read_trf(stream: BinaryIO, file: str, options: ReadOptions) -> Games:
    records: dict[str, list[str]] = defaultdict(list)
    rows, problems = [], []
    for number, line in enumerate(fields.sheet_lines(stream, file), start=1):
        line = line.rstrip().rstrip("\x1a")
        if line[:3] == "001" and not line[3:4].isdigit():
            try:
                rows.append(_player(line, number))
            except DataError as error:
                problems.append(Problem(str(error), file, number))
        elif line[3:4] in ("", " "):
            records[line[:3]].append(line)
    if len(records["012"]) > 1 and len({row.number for row in rows}) < len(rows):
        raise DataError(Problem("the file holds more than one tournament. Give one a file.", file))
    sheet, notes = _sheet(records, rows, file, options.dates)
    return games_of(sheet, file, problems, notes, options)


def _sheet(records: Mapping[str, list[str]], rows: list[Row], file: str, told: str | None) -> tuple[Sheet, list[str]]:
    def text(code: str) -> str:
        return tidy(records[code][0][4:].replace("\0", ""))[:200] if records[code] else ""

    dates = event_dates(text("042"), text("052"), _round_texts(records["132"]), told)
    if dates.doubt:
        warn(f"{file}: {dates.doubt}")
    notes = []
    if (stated := fields.whole(text("062"))) and stated != len(rows):
        notes.append(f"The header counts {stated} players, but the file holds {len(rows)}.")
    sheet = Sheet(
        rows=rows if any(row.points for row in rows) else [replace(row, points=None) for row in rows],
        labels={
            "event": text("012") or PurePath(file).stem,
            "section": PurePath(file).stem,
            "event_start": str(dates.start or ""),
            "event_end": str(dates.end or ""),
            "time_control": text("222") or _in_minutes(text("122")),
        },
        start=dates.start,
        round_dates=dates.rounds if any(dates.rounds) or dates.start else [dates.end],
        planned_rounds=fields.whole(text("142") or text("XXR")),
        round_robin=bool(_ROUND_ROBIN.search(f"{text('092')} {text('192')}")),
        host=text("032").upper() or None,
        worth=_worth([*records["162"], *records["XXS"]]),
        teams=_teams(records),
        pairing_records=[line for code in _FOR_PAIRING for line in records[code]],
    )
    return sheet, notes


def _player(line: str, number: int) -> Row:
    if "|" in line[:14] or line.count("|") > 3:
        raise DataError("the fields are separated by bars, as in Vega's .tdf. Export a FIDE report (TRF) instead.")
    try:
        return _by_columns(line.ljust(_FIRST_ROUND), number)
    except DataError:
        if line.isascii():
            raise
        return _by_columns(fields.padded_by_characters(line, _NAME).ljust(_FIRST_ROUND), number)


def _by_columns(line: str, number: int) -> Row:
    if (column := next((gap for gap in _GAPS if line[gap] != " "), None)) is not None:
        raise DataError(
            f"the fields are out of their columns: column {column + 1} holds {line[column]!r} and should be blank. "
            "Export the report again, or line it up with the other players."
        )
    start, rating, points = fields.whole(line[4:8]), line[48:52].strip(), line[80:84].strip()
    if not start:
        raise DataError(f"the starting number is {line[4:8]!r}. Give 1 to 9999, in columns 5 to 8.")
    if rating.strip("0-") and not fields.whole(rating):
        raise DataError(f"the rating is {rating!r}. Give a whole number in columns 49 to 52, or leave them blank.")
    return Row(
        number=start,
        name=line[_NAME],
        line=number,
        cells=[
            _cell(line[at : at + _ROUND_WIDTH], round_)
            for round_, at in enumerate(range(_FIRST_ROUND, len(line.rstrip()), _ROUND_WIDTH), start=1)
        ],
        rating=fields.whole(rating),
        title=fields.title_of(line[10:13]),
        federation=line[53:56].strip().upper() or None,
        sex=fields.sex_of(line[9]),
        birth_year=fields.birth_year_of(line[69:79]),
        fide_id=fields.fide_id_of(line[57:68]),
        points=float(points.replace(",", ".")) if _POINTS.fullmatch(points) else None,
        rank=fields.whole(line[85:89]),
    )


def _cell(text: str, round_: int) -> Cell:
    match = _CELL.fullmatch(text.ljust(_ROUND_WIDTH))
    result = match[3].upper().strip(" X?*") if match else ""  # Those three are results not yet known.
    if not match or result not in SCORES or " " in match[1].strip():
        raise DataError(
            f"round {round_} is {text.strip()!r}. Write the opponent's number, w or b, and one of 1 = 0 + - "
            "W D L F H U Z, each in its column."
        )
    return Cell(fields.whole(match[1]) or 0, match[2].lower().strip(" -"), result)


def _round_texts(lines: Sequence[str]) -> list[str]:
    """By the nearest column, since the record is often shifted or has gaps."""
    found = list(re.finditer(r"[0-9]{2,4}[./-][0-9]{1,2}[./-][0-9]{1,4}", lines[0] if lines else ""))
    by_round = {round((match.start() - _FIRST_ROUND) / _ROUND_WIDTH): match[0] for match in found}
    if len(by_round) < len(found) or min(by_round, default=0) < 0:
        return [match[0] for match in found]
    return [by_round.get(round_, "") for round_ in range(max(by_round, default=-1) + 1)]


def _in_minutes(text: str) -> str:
    """Record 122 is free text, in which bare numbers are minutes and an increment."""
    if match := re.fullmatch(r"([0-9]{1,3}) ?\+ ?([0-9]{1,2})", text):
        return f"{match[1]} min + {match[2]} s" if int(match[1]) < 180 else text
    return text if re.search(r"[^0-9\s:/+]", text) else ""


def _worth(lines: Sequence[str]) -> dict[str, float]:
    prices = [pair for line in lines for pair in re.findall(r"([A-Z]+)[ =]+([0-9]+\.?[0-9]*)", line[4:])]
    worth = dict(SCORES)
    for letters, points in sorted(prices, key=lambda price: price[0] not in "WDL"):  # Particular ones last.
        worth |= dict.fromkeys(_PRICED.get(letters, ""), float(points[:8]))
    return worth


def _teams(records: Mapping[str, list[str]]) -> dict[str, list[int]]:
    code, name, members = ("310", slice(8, 40), 73) if records["310"] else ("013", slice(4, 36), 36)
    return {
        tidy(line[name]): [number for text in line[members:].split() if (number := fields.whole(text))]
        for line in records[code]
    }
