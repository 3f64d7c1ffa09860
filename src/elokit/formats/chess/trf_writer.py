"""Writes a sheet as a Tournament Report File: the columns of TRF16, and those records of TRF26 that the event needs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date

from elokit.formats.chess.results import SCORES
from elokit.formats.chess.sheet import Cell, Row, Sheet
from elokit.formats.chess.trf import PROVISIONAL, US_CHESS_RATINGS
from elokit.formats.chess.trf_records import AFTER_THE_EVENT, Adjustment
from elokit.model.errors import DataError

NAME_WIDTH = 33
_MOST_PLAYERS = 9999
# These are written from the sheet. Any other record of the source is copied.
_REWRITTEN = ("012", "032", "042", "052", "062", "072", "132", "142", "202", "212", "DDD")


def trf_bytes(sheet: Sheet) -> bytes:
    """In Latin-1 if every letter allows it, as FIDE's checker assumes. Otherwise in UTF-8, with columns of bytes."""
    try:
        return _text(sheet, "latin-1").encode("latin-1")
    except UnicodeEncodeError:
        return _text(sheet, "utf-8").encode("utf-8", errors="replace")


def _text(sheet: Sheet, encoding: str) -> str:
    if len(sheet.rows) > _MOST_PLAYERS:
        raise DataError(f"a TRF holds {_MOST_PLAYERS:,} players, and there are {len(sheet.rows):,}. Give one event.")
    written = [*_header(sheet), *_instructions(sheet)]
    others = sorted([*written, *_copied(sheet)], key=lambda line: _position(line[:3]))
    players = [_player(sheet, row, encoding) for row in sheet.rows_by_seeding]
    before = [line for line in others if _position(line[:3]) < _position("001")]
    lines = [*before, *players, *others[len(before) :], *_comments(sheet)]
    return "".join(f"{line.rstrip()}\r\n" for line in lines)


def _position(code: str) -> tuple[int, str]:
    """The header, the players, and then whatever refers to them."""
    is_header = code.isdecimal() and code.endswith("2") and code < "800"
    return (0, code) if is_header else (1, "") if code == "001" else (2, "")


def _header(sheet: Sheet) -> Iterator[str]:
    days = [f"{day:%y/%m/%d}" if day else "" for day in sheet.round_dates]
    end = sheet.labels.get("event_end")
    values = {
        "012": " ".join(sheet.labels.get("event", "").split()),
        "032": sheet.host,
        "042": sheet.start and f"{sheet.start:%Y/%m/%d}",
        "052": end and f"{date.fromisoformat(end):%Y/%m/%d}",
        "062": str(len(sheet.rows)),
        "072": str(sum(bool(row.rating) for row in sheet.rows)),
        "132": any(days) and " " * 87 + "".join(f"{day:10}" for day in days),
        "142": sheet.planned_rounds and str(sheet.planned_rounds),
        "212": sheet.tiebreaks and ",".join(sheet.tiebreaks),
    }
    yield from (f"{code} {value or ''}" for code, value in values.items() if value or code == "012")
    if not sheet.record("092") and (sheet.round_robin or sheet.is_swiss):
        yield f"092 Individual: {'Round Robin' if sheet.round_robin else 'Swiss-System'}"
    if not sheet.record("122") and not sheet.record("222"):
        yield from _time_control(" ".join(sheet.labels.get("time_control", "").split()))


def _time_control(text: str) -> Iterator[str]:
    """Record 122 is for people, and 222 counts seconds. Below 180, `90+30` is minutes, unless it is bullet."""
    simple = re.fullmatch(r"([0-9]{1,6})(?:\+([0-9]{1,4}))?", text)
    base, increment = (int(simple[1]), int(simple[2] or 0)) if simple else (0, 0)
    if simple and base < 180 and (base % 15 or increment > 2):
        yield f"122 {text}"
    elif simple:
        yield from (f"122 {base / 60:g} min + {increment} s", f"222 {text}")
    elif re.fullmatch(r"[0-9/+:]+", text):
        yield from (f"122 {text}", f"222 {text}")
    elif text.strip("-"):
        yield f"122 {text}"


def _instructions(sheet: Sheet) -> Iterator[str]:
    """FIDE's own records for what the source said in another program's, or left to be worked out."""
    given, worth = sheet.instructions, sheet.worth
    if given.first_colour and not sheet.record("152"):
        yield f"152 {given.first_colour.upper()}"
    if worth != SCORES and not sheet.record("162"):
        prices = zip("WDLAP", "1=0ZU", strict=True)
        yield "162  " + "    ".join(f"{letter}{worth[result]:4.1f}" for letter, result in prices)
    for points, rounds, players in () if sheet.record("250") else given.accelerations:
        yield f"250      {points:4.1f} {rounds.start:3} {rounds.stop - 1:3} {players.start:4} {players.stop - 1:4}"
    for rounds, numbers in () if sheet.record("260") else given.forbidden:
        yield f"260 {rounds.start:3} {rounds.stop - 1:3}" + "".join(f" {number:4}" for number in numbers)
    for row in () if sheet.teams else sheet.rows:
        if rest := sheet.unexplained_points(row):
            yield _adjustment(row, Adjustment(AFTER_THE_EVENT, rest))


def _adjustment(row: Row, adjustment: Adjustment) -> str:
    return f"299{'':10}{adjustment.points:4.1f}  {adjustment.round:3} {row.number:4}"


def _copied(sheet: Sheet) -> Iterator[str]:
    for _, text in sheet.records:
        code, is_empty = text[:3], not text[3:].strip()
        if code in _REWRITTEN or is_empty or text.startswith((US_CHESS_RATINGS, PROVISIONAL)):
            continue
        # FIDE's checker refuses an arbiter without a number, and 0 stands for an id that is not known.
        yield f"{text} (0)" if code in ("102", "112") and not re.search("[0-9]", text[3:]) else text


def _comments(sheet: Sheet) -> Iterator[str]:
    """What a US Chess rating needs and a TRF has no field for."""
    if sheet.is_us_chess:
        yield US_CHESS_RATINGS
    yield from (f"{PROVISIONAL} {row.number} on {row.games} games" for row in sheet.rows if row.games)


def _player(sheet: Sheet, row: Row, encoding: str) -> str:
    name = row.name.encode(encoding, errors="replace" if encoding == "utf-8" else "strict")[:NAME_WIDTH]
    shown = name.decode(encoding, errors="ignore")
    padding = " " * (NAME_WIDTH - len(shown.encode(encoding)))
    rating = round(row.rating) if row.rating and 0 < row.rating < 9999.5 else ""
    federation = row.federation if row.federation and len(row.federation) <= 3 and row.federation.isascii() else ""
    fide_id = row.fide_id if row.fide_id and re.fullmatch("[0-9]{1,11}", row.fide_id) else ""
    points = f"{sheet.points(row):4.1f}"[:4]
    return (
        f"001 {row.number:4} {row.sex or '':1}{row.title or '':>3} {shown}{padding} {rating:>4} {federation:3} "
        f"{fide_id:>11} {row.born or row.birth_year or '':<10} {points} {row.rank or '':>4}"
        + "".join(map(_cell, row.cells))
    )


def _cell(cell: Cell) -> str:
    if cell == Cell():
        return " " * 10
    return f"  {cell.opponent or '0000':>4} {cell.colour or '-'} {cell.result:1}"
