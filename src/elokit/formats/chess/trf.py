"""FIDE's Tournament Report File, versions 06, 16 and 26. Columns are slices, counted from 0."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import BinaryIO

from elokit.formats.chess import fields
from elokit.formats.chess.results import SCORES
from elokit.formats.chess.sheet import MOST_ROUNDS, Cell, Row, Sheet
from elokit.formats.chess.sheet_games import games_of
from elokit.formats.chess.trf_dates import event_dates
from elokit.formats.chess.trf_records import Record, instructions_in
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
_SWISS = re.compile(r"swiss|dutch|dubov|burstein|schweiz|suisse|suizo|svizzer", re.IGNORECASE)
_CODE = re.compile(r"([0-9]{3}|[A-Z]{3})( |$)|###")
# Points for a win, a draw, a loss and the pairing's bye, in the systems that a file may use without saying so.
_SCORING_SYSTEMS = ((1, 0.5, 0, 0.5), (1, 0.5, 0, 0), (3, 1, 0, 3), (3, 1, 0, 1), (2, 1, 0, 2), (2, 1, 0, 1))
# Our own comments, for what a US Chess rating needs and a TRF has no field for.
US_CHESS_RATINGS, PROVISIONAL = "### The ratings are those of US Chess", "### Provisional: number"


def read_trf(stream: BinaryIO, file: str, options: ReadOptions) -> Games:
    records, rows, problems = [], [], []
    for number, line in enumerate(fields.sheet_lines(stream, file), start=1):
        line = line.rstrip().rstrip("\x1a")
        if line[:3] == "001" and not line[3:4].isdigit():
            try:
                rows.append(_player(line, number))
            except DataError as error:
                problems.append(Problem(str(error), file, number))
        elif _CODE.match(tidied := _tidied(line)):
            records.append(Record(number, tidied))
    if sum(record.code == "012" for record in records) > 1 and len({row.number for row in rows}) < len(rows):
        raise DataError(Problem("the file holds more than one tournament. Give one a file.", file))
    if not any(row.points for row in rows):
        rows = [replace(row, points=None) for row in rows]
    sheet = _with_instructions(_with_header(Sheet(rows=rows, records=records), file, options.dates), file)
    notes = []
    if (stated := fields.whole(sheet.record("062"))) and stated != len(rows):
        notes.append(f"The header counts {stated} players, but the file holds {len(rows)}.")
    if scored := _scored_by_totals(sheet):
        sheet, points = scored, ", ".join(f"{scored.worth[result]:g}" for result in "1=0U")
        notes.append(f"By the totals, a win, a draw, a loss and the pairing's bye score {points}.")
    return games_of(sheet, file, problems, notes, options)


def _tidied(line: str) -> str:
    """Lines that are typed by hand may have a tab after the code, or an extension's code in small letters."""
    line = line.replace("\0", "").replace("\t", " ")
    return line[:3].upper() + line[3:] if line[:2].lower() in ("xx", "bb") else line


def _with_header(sheet: Sheet, file: str, told: str | None) -> Sheet:
    def text(code: str) -> str:
        return tidy(sheet.record(code))[:200]

    round_dates = [record.text for record in sheet.records if record.code == "132"]
    dates = event_dates(text("042"), text("052"), _round_texts(round_dates), told)
    if dates.doubt:
        warn(f"{file}: {dates.doubt}")
    kind = f"{text('092')} {text('192')}"
    tiebreaks = text("212") or (text("202") and f"PTS,{text('202')}")
    return replace(
        sheet,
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
        round_robin=bool(_ROUND_ROBIN.search(kind)),
        is_swiss=bool(_SWISS.search(kind)),
        is_us_chess=any(record.text == US_CHESS_RATINGS for record in sheet.records),
        host=text("032").upper() or None,
        teams=_teams(sheet.records),
        tiebreaks=tiebreaks.replace(",", " ").split(),
    )


def _with_instructions(sheet: Sheet, file: str) -> Sheet:
    """With the scoring system, and with the byes that stand only in record 240 put into their cells."""
    given = instructions_in(sheet.records, {row.number for row in sheet.rows}, file, for_teams=bool(sheet.teams))
    comments = (re.match(PROVISIONAL + r" ([0-9]{1,4}) on ([0-9]{1,2}) ", text) for _, text in sheet.records)
    provisional = {int(found[1]): int(found[2]) for found in comments if found}
    rows = [replace(row, games=provisional.get(row.number)) for row in sheet.rows]
    positions = {row.number: position for position, row in enumerate(rows)}
    for (number, round_), kind in given.byes.items():
        row = rows[positions[number]]
        cell = row.cell(round_ - 1)
        if not 1 <= round_ <= MOST_ROUNDS or cell.opponent or (cell.result and SCORES[cell.result] != SCORES[kind]):
            message = f"record 240 gives number {number} the bye {kind} in round {round_}, but this line does not."
            given.faults.append(Problem(f"{message} Correct one of them.", file, row.line))
        elif not cell.result:
            cells = [row.cell(each) for each in range(max(round_, len(row.cells)))]
            cells[round_ - 1] = Cell(result=kind)
            rows[positions[number]] = replace(row, cells=cells)
    return replace(sheet, rows=rows, instructions=given, worth=SCORES | given.prices)


def _scored_by_totals(sheet: Sheet) -> Sheet | None:
    """Under the scoring system that gives every printed total, if the file names none and the usual one does not."""
    if sheet.instructions.prices or not any(map(sheet.unexplained_points, sheet.rows)):
        return None
    for win, draw, loss, bye in _SCORING_SYSTEMS:
        worth = {result: {1: win, 0.5: draw, 0: loss}[score] for result, score in SCORES.items()} | {"U": bye}
        scored = replace(sheet, worth=worth)
        if not any(map(scored.unexplained_points, scored.rows)):
            return scored
    return None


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
        federation=fields.federation_of(line[53:56]),
        sex=fields.sex_of(line[9]),
        birth_year=fields.birth_year_of(line[69:79]),
        born=_birth_date(line[69:79]),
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


def _birth_date(text: str) -> str | None:
    found = re.fullmatch(r"([0-9]{4})[./-]([0-9]{2})[./-]([0-9]{2})", text)
    return "/".join(found.groups()) if found else None


def _teams(records: Sequence[Record]) -> dict[str, list[int]]:
    has_new_form = any(record.code == "310" for record in records)
    code, name, members = ("310", slice(8, 40), 73) if has_new_form else ("013", slice(4, 36), 36)
    return {
        tidy(line[name]): [number for text in line[members:].split() if (number := fields.whole(text))]
        for _, line in records
        if line[:3] == code and line[3:].strip()
    }
