"""A round of an individual Swiss by FIDE's Dutch system (C.04.3): the next one, or a past one to check."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date

from elokit.chess.library import dutch_pairs
from elokit.chess.sheets import completed, first_colour, with_baku
from elokit.formats.chess.results import UNFINISHED
from elokit.formats.chess.sheet import MOST_ROUNDS, Row, Sheet
from elokit.model.errors import DataError, UsageError, listing, warn
from elokit.model.remedies import option
from elokit.model.table import Columns

_DUTCH = re.compile(r"FIDE_DUTCH(_202[56])?(_BAKU)?")  # In record 192. The rules of 2025 took effect in 2026.
_OTHER_SYSTEMS = re.compile(r"dubov|burstein|\blim\b|monrad|amalfi|keizer|double.?swiss|knock.?out", re.IGNORECASE)
_RULES_IN_FORCE = date(2026, 2, 1)


def next_round(sheet: Sheet, rounds: int | None, away: set[int]) -> Columns:
    """Those who are `away`, or already have a bye in this round, are not paired."""
    round_ = sheet.rounds + 1
    sheet, total = _prepared(sheet, round_, rounds)
    away = away | sheet.instructions.absent
    given_bye = [row.number for row in sheet.rows if row.cell(round_ - 1).result == "U" and row.number not in away]
    present = {row.number for row in sheet.rows if not row.cell(round_ - 1).result} - away
    if given_bye and len(present) % 2:
        raise DataError(
            f"number {given_bye[0]} has the pairing's bye (U) in round {round_}, which leaves an odd number of "
            "players. Remove that bye, or write it as F or H."
        )
    return _table(sheet, round_, [*_pairs(sheet, round_, total, present), *((number, 0) for number in given_bye)])


def checked_round(sheet: Sheet, round_: int, rounds: int | None) -> Columns:
    """The pairing that the rules give for those who were paired in a past round, beside the file's."""
    if not isinstance(round_, int) or not 1 <= round_ <= sheet.rounds:
        paired = f"Give 1 to {sheet.rounds}." if sheet.rounds else "No round has been paired yet."
        raise UsageError(f"there is no round {round_!r} to check. {paired}")
    sheet, total = _prepared(sheet, round_, rounds)
    if sheet.start and sheet.start < _RULES_IN_FORCE:
        warn(
            f"The event began on {sheet.start}, and the check is by the rules of February 2026. "
            "A difference may come from a change in the rules."
        )
    present = {row.number for row in sheet.rows if row.was_paired(round_ - 1)}
    pairs, rows = _pairs(sheet, round_, total, present), {row.number: row for row in sheet.rows}
    differences = [_difference(rows, round_, white, black) for white, black in pairs]
    return _table(sheet, round_, pairs) | {"agrees": [not text for text in differences], "in_the_file": differences}


def _prepared(sheet: Sheet, round_: int, rounds: int | None) -> tuple[Sheet, int]:
    """The sheet, fit for pairing this round, and the event's length."""
    _check_system(sheet)
    if sheet.instructions.faults:
        raise DataError(*sheet.instructions.faults)
    waiting = [r.name for r in sheet.rows if any(c.opponent and c.result in UNFINISHED for c in r.cells[: round_ - 1])]
    if waiting:
        raise DataError(f"{listing(waiting)} have a game without a result. Enter it before pairing round {round_}.")
    total = sheet.planned_rounds if rounds is None else rounds
    if total is not None and not round_ <= total <= MOST_ROUNDS:
        raise DataError(f"the event has {total} rounds, so there is no round {round_}. Give more {option(rounds=...)}.")
    if total is None and round_ >= max(sheet.rounds, 2):
        warn(f"The last round has rules of its own. If round {round_} is the last, give {option(rounds=round_)}.")
    return with_baku(completed(replace(sheet, planned_rounds=total))), total or max(round_, sheet.rounds) + 1


def _check_system(sheet: Sheet) -> None:
    if sheet.round_robin or sheet.teams:
        raise DataError("only an individual Swiss is paired here, and this is a round robin or a team event.")
    coded, described = sheet.record("192").upper(), sheet.record("092")
    if (coded and not _DUTCH.fullmatch(coded)) or (not coded and _OTHER_SYSTEMS.search(described)):
        raise DataError(
            f"record {'192' if coded else '092'} asks for {coded or described!r:.60}, and elokit pairs only by FIDE's "
            "Dutch system of 2026. To use that, write the record 192 FIDE_DUTCH."
        )
    is_accelerated = re.search("(?<!non-)(?<!not )accel", described, re.IGNORECASE) and "baku" not in described.lower()
    if is_accelerated and not (coded or sheet.record("250") or sheet.record("XXA")):
        raise DataError(
            f"record 092 says {described!r:.60}, but not how the pairing is accelerated. "
            "Add 250 or XXA records, or the record 192 FIDE_DUTCH_BAKU."
        )


def _pairs(sheet: Sheet, round_: int, total: int, present: set[int]) -> list[tuple[int, int]]:
    pairs = dutch_pairs(sheet, round_, total, present, first_colour(sheet)) if len(present) > 1 else []
    if not pairs:
        raise DataError(f"round {round_} cannot be paired: too few players are left who may meet.")
    return pairs


def _difference(rows: Mapping[int, Row], round_: int, white: int, black: int) -> str | None:
    """What the file has in place of this board."""

    def what_they_did(row: Row) -> str:
        opponent = row.cell(round_ - 1).opponent
        return f"{row.name} met {rows[opponent].name}" if opponent else f"{row.name} had the bye"

    cell = rows[white].cell(round_ - 1)
    if cell.opponent != black:
        return "; ".join(what_they_did(rows[number]) for number in (white, black) if number)
    return "colours reversed" if cell.colour == "b" and not cell.is_colour_guessed else None


def _table(sheet: Sheet, round_: int, pairs: list[tuple[int, int]]) -> Columns:
    rows = {row.number: row for row in sheet.rows}
    columns: Columns = {"round": [round_] * len(pairs), "board": list(range(1, len(pairs) + 1))}
    for seat, colour in enumerate(("white", "black")):
        players = [rows.get(pair[seat]) for pair in pairs]
        columns[colour] = [row and row.name for row in players]
        columns[f"{colour}_rating"] = [row and row.rating for row in players]
        columns[f"{colour}_points"] = [row and sheet.counted_points(row, rounds=round_ - 1) for row in players]
    return columns | {"remark": [None if all(pair) else "bye" for pair in pairs]}
