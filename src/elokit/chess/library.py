"""The bridge to gacrux, the library behind FIDE's checker. All pairing and tie-break arithmetic is its own.

A sheet is handed over in the library's JSON form, because its TRF reader passes over records that it does not know.
"""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from decimal import Decimal
from types import ModuleType
from typing import Any, NamedTuple

from elokit.formats.chess.results import PLAYED
from elokit.formats.chess.sheet import Row, Sheet
from elokit.formats.chess.trf_records import AFTER_THE_EVENT
from elokit.model.errors import DataError, require

# The library's letter for each of our results, and the result that gives each letter its points.
_LETTERS = dict(zip("1=0WDL+-FHUZ", "WDLWDLWZWDPZ", strict=True))
_PRICED_AS = {"W": "1", "D": "=", "L": "0", "Z": "Z", "P": "U", "F": "F", "H": "H", "A": "=", "U": "Z"}
_COUNTS_AS_PLAYED = (*PLAYED, "W", "D", "L", "U")


class Standing(NamedTuple):
    rank: int
    values: list[float | None]  # One for each code.


def dutch_pairs(sheet: Sheet, round_: int, total: int, present: set[int], first_colour: str) -> list[tuple[int, int]]:
    """Starting numbers of White and Black by board, with 0 for the bye. Empty if no pairing is allowed."""
    dutch, errors = (_module(name, "Pairing a Swiss round") for name in ("pairingdutch", "gacruxexeptions"))
    rows = sheet.rows_by_seeding
    event = _tournament(sheet, rows, round_ - 1) | _constraints(sheet, rows)
    event |= {"numRounds": total, "topColor": first_colour}
    for competitor, row in zip(event["competitors"], rows, strict=True):
        competitor["present"] = row.number in present
    with _guarded():
        try:
            brackets = dutch.pairing_dutch(event, round_, {"experimental": [], "verbose": 0}).compute_pairing(False)
        except errors.GacruxNoLegalPairing:
            return []
    boards = [pair for bracket in brackets if bracket for pair in bracket.get("pairs", ())]
    numbers = [0, *(row.number for row in rows)]
    return [(numbers[pair["w"]], numbers[pair["b"]]) for pair in sorted(boards, key=lambda pair: pair["board"])]


def standings(sheet: Sheet, codes: Sequence[str], unrated: int | None) -> tuple[list[Standing], str]:
    """For each row, in order. Also the date of the regulations that were used, which the event's start selects."""
    library = _module("tiebreak", "A tie-break")
    event = _tournament(sheet, sheet.rows, sheet.rounds)
    for competitor, row in zip(event["competitors"], sheet.rows, strict=True):
        # The totals decide the order, even where the results do not add up to them.
        rest = sheet.points(row) - sheet.counted_points(row, rounds=sheet.rounds)
        competitor["adjust"].append({"round": 0, "points": _decimal(rest), "pairing": False})
    settings = {"tiebreak": list(codes), "check": False, "unrated": unrated}
    settings["pre_determined" if sheet.round_robin else "swiss"] = True
    with _guarded():
        found = library.tiebreak(event, -1, settings).compute_tiebreaks(event, settings)
    rows = [Standing(each["rank"], list(map(_plain, each["tiebreakScore"]))) for each in found["competitors"]]
    return rows, found["rules"]


def _module(name: str, purpose: str) -> ModuleType:
    return require(f"gacrux.{name}", extra="pairing", purpose=purpose)


@contextmanager
def _guarded() -> Iterator[None]:
    try:
        with redirect_stdout(io.StringIO()):
            yield
    except Exception as error:  # The library meets what it cannot use with errors of every kind.
        raise DataError(f"the gacrux library cannot use this event: {error!r:.200}. Check the results.") from error


def _tournament(sheet: Sheet, rows: Sequence[Row], rounds: int) -> dict[str, Any]:
    """The first `rounds` rounds. The library wants its players numbered without a gap, so they go by `rows`."""
    ids = {row.number: position for position, row in enumerate(rows, start=1)}
    return {
        "tournamentType": "",
        "tournamentInfo": {"startDate": sheet.start and sheet.start.isoformat()},
        "teamTournament": False,
        "teamSize": 1,
        "numRounds": rounds,
        "currentRound": rounds,
        "scoreSystem": {"game": {letter: _decimal(sheet.worth[result]) for letter, result in _PRICED_AS.items()}},
        "competitors": [_competitor(sheet, row, ids[row.number]) for row in rows],
        "gameList": list(_games(sheet, ids, rounds)),
        "matchList": [],
    }


def _competitor(sheet: Sheet, row: Row, position: int) -> dict[str, Any]:
    return {
        "cid": position,
        "rank": position,
        "present": True,
        "rating": {"rating": round(row.rating)} if row.rating else None,
        "adjust": [
            {"round": each.round, "points": _decimal(each.points), "pairing": True}
            for each in sheet.instructions.adjustments.get(row.number, ())
            if each.round != AFTER_THE_EVENT
        ],
    }


def _games(sheet: Sheet, ids: dict[int, int], rounds: int) -> Iterator[dict[str, Any]]:
    """Each game once, from White's row, and each bye."""
    by_number = {row.number: row for row in sheet.rows}

    def side(row: Row, round_: int) -> dict[str, Any]:
        result = row.cell(round_).result or "Z"
        found = {"cid": ids[row.number], "result": _LETTERS[result]}
        is_priced_apart = sheet.worth[result] != sheet.worth[_PRICED_AS[_LETTERS[result]]]
        return found | {"score": _decimal(sheet.worth[result])} if is_priced_apart else found

    for row in sheet.rows:
        for round_, cell in enumerate(row.cells[:rounds]):
            if cell.result and cell.colour != "b":
                yield {
                    "round": round_ + 1,
                    "white": side(row, round_),
                    "black": side(by_number[cell.opponent], round_) if cell.opponent else None,
                    "played": cell.result in _COUNTS_AS_PLAYED,
                    "rated": cell.result in PLAYED,
                }


def _constraints(sheet: Sheet, rows: Sequence[Row]) -> dict[str, Any]:
    ids = {row.number: position for position, row in enumerate(rows, start=1)}

    def during(rounds: range) -> dict[str, int]:
        return {"firstRound": rounds.start, "lastRound": rounds.stop - 1}

    accelerated = [
        during(rounds) | {"gamePoints": _decimal(points), "firstCompetitor": first, "lastCompetitor": last}
        for points, rounds, players in sheet.instructions.accelerations
        for first, last in _runs([ids[number] for number in players if number in ids])
    ]
    prohibited = [
        during(rounds) | {"competitors": [ids[number] for number in players if number in ids]}
        for rounds, players in sheet.instructions.forbidden
    ]
    return {"accelerated": {"name": "Acc", "values": accelerated}, "prohibited": prohibited}


def _runs(numbers: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The first and last of each unbroken run."""
    members = set(numbers)
    firsts, lasts = ([n for n in sorted(members) if n + step not in members] for step in (-1, 1))
    return zip(firsts, lasts, strict=True)


def _decimal(points: float) -> Decimal:
    return Decimal(str(round(float(points), 3) + 0.0))


def _plain(value: Decimal | int | None) -> float | None:
    return float(value) if isinstance(value, Decimal) else value
