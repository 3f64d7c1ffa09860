"""Any event as a sheet, a row a player and a cell a round: the form that pairings, tie-breaks and reports need."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from elokit.chess.reading import Rounds, first_free_rounds, rounds_of
from elokit.formats.chess.fields import federation_of, sex_of, title_of
from elokit.formats.chess.results import UNFINISHED, results_of
from elokit.formats.chess.sheet import MOST_ROUNDS, Cell, Row, Sheet, SheetGames
from elokit.formats.chess.trf_records import Acceleration
from elokit.model.errors import DataError, listing, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.remedies import option
from elokit.model.start import Start
from elokit.model.times import day_of
from elokit.systems.events import event_names, events_of, game_days, texts

# What each result means in a cell without an opponent. Files of 2006 have +, = and - for their byes.
_AS_A_BYE = dict(zip("U+F1WH=DZ-0L", "UUFFFHHHZZZZ", strict=True)) | {"": ""}
_ONE_EVENT = f"Give one event, of up to {MOST_ROUNDS} rounds, with one game or bye a round for each player."
_TITLE_ORDER = ("GM", "IM", "WGM", "FM", "WIM", "CM", "WFM", "WCM", None)


def sheet_of(games: Games) -> Sheet | None:
    """The sheet that the games came from, under their present names, unless some have been left out since."""
    if not isinstance(games, SheetGames) or len(games.entrants) != len(games.sheet.rows):
        return None
    cells = [cell for row in games.sheet.rows for cell in row.cells]
    if sum(cell.opponent > 0 and cell.result not in UNFINISHED for cell in cells) != 2 * len(games):
        return None
    rows = [replace(row, name=entrant.player) for row, entrant in zip(games.sheet.rows, games.entrants, strict=True)]
    return replace(games.sheet, rows=rows)


def with_facts(row: Row, start: Start) -> Row:
    """The row with what `start` says of the player, other than their rating."""
    facts: dict[str, Any] = {
        "title": title_of(start.title or ""),
        "federation": federation_of(start.federation or ""),
        "sex": sex_of((start.sex or "")[:1]),
        "fide_id": start.fide_id,
        "birth_year": None if row.born else int(start.birth_year or 0),
    }
    return replace(row, **{name: value for name, value in facts.items() if value})


def with_start(row: Row, start: Start | None) -> Row:
    return replace(with_facts(row, start), rating=start.rating or row.rating) if start else row


def seeded(rows: Iterable[Row]) -> list[Row]:
    """C.04.2: by rating, then title, then name."""
    return sorted(rows, key=lambda row: (-(row.rating or 0), _TITLE_ORDER.index(row.title), fold(row.name)))


def printed_ratings(games: Games) -> dict[int, float]:
    """By player's code, the last rating that is printed beside them."""
    printed = [] if games.listed is None else zip(games.player.tolist(), games.listed.tolist(), strict=True)
    return {code: rating for code, rating in printed if rating > 0}


def rows_of(games: Games, starts: Sequence[Start]) -> list[Row]:
    """A row without cells for everyone who has a game, a bye or a start."""
    ratings = printed_ratings(games)
    rows = {key: Row(name=games.names[code], rating=ratings.get(code)) for code, key in enumerate(games.player_keys)}
    for start in (*(Start(bye.player, bye.rating) for bye in games.byes), *games.entrants, *starts):
        key = games.naming.key(start.player)
        rows[key] = with_start(rows.get(key) or Row(name=start.player), start)
    return list(rows.values())


def sheet_from(players: Iterable[Row], games: Games, rounds: Rounds) -> Sheet:
    """The players numbered by seeding, with these games and their byes. Any other round is left blank."""
    rows = seeded(players)
    numbers = {games.naming.key(row.name): number for number, row in enumerate(rows, start=1)}
    cells: dict[int, dict[int, Cell]] = defaultdict(dict)
    for game, round_ in enumerate(rounds.games):
        pair = [numbers[games.player_keys[code]] for code in games.player[2 * game : 2 * game + 2]]
        if round_ > MOST_ROUNDS or any(round_ in cells[number] for number in pair):
            raise DataError(
                games.problem(
                    game,
                    f"round {round_} does not fit. {_ONE_EVENT}",
                )
            )
        home = [False, False] if games.home is None else games.home[2 * game : 2 * game + 2].tolist()
        colours = "bw" if home[1] else "wb"
        for number, opponent, colour, result in zip(pair, pair[::-1], colours, results_of(games, game), strict=True):
            cells[number][round_] = Cell(opponent, colour, result, is_colour_guessed=not any(home))
    for bye, round_ in zip(games.byes, rounds.byes, strict=True):
        own = cells[numbers[games.naming.key(bye.player)]]
        if round_ in own or round_ > MOST_ROUNDS:
            raise DataError(f"the bye of {bye.player!r} does not fit round {round_}. {_ONE_EVENT}")
        own[round_] = Cell(result="U" if bye.is_allocated else "ZHF"[int(2 * (bye.points or 0))])
    every_round = range(1, max([0, *rounds.games, *rounds.byes]) + 1)
    return Sheet(
        rows=[
            replace(row, number=number, cells=[cells[number].get(round_, Cell()) for round_ in every_round])
            for number, row in enumerate(rows, start=1)
        ]
    )


def sheet_of_event(players: Iterable[Row], games: Games) -> Sheet:
    """For the games of one event that came without a sheet: with its name, its days and its time control."""
    rounds = rounds_of(games, games.byes)
    seats = {(round_, code) for round_, code in zip(np.repeat(rounds.games, 2), games.player, strict=True)}
    if len(seats) < len(games.player):  # As where two games of a match share one round.
        warn("Some players have two games in one round, so the rounds are numbered afresh, in the order of play.")
        rounds = first_free_rounds(games, games.byes)
    sheet, dates = sheet_from(players, games, rounds), events_of(games)[0]
    days: dict[int, date | None] = {}
    for round_, midnight in zip(rounds.games, game_days(games).tolist(), strict=True):
        days.setdefault(round_, day_of(midnight))
    labels = {
        "event": event_names(games)[0] or games.label("section", 0),
        "event_end": str(day_of(dates.end) or ""),
        "time_control": next((text for text, _ in Counter(texts(games, "time_control")).most_common() if text), ""),
    }
    round_dates = [days.get(round_) for round_ in range(1, sheet.rounds + 1)]
    return replace(sheet, labels=labels, start=day_of(dates.start), round_dates=round_dates)


def completed(sheet: Sheet) -> Sheet:
    """As FIDE's programs need it: every bye has its code, and every game its colours."""
    by_number = {row.number: row for row in sheet.rows}
    rows = [
        replace(row, cells=[_completed_cell(sheet, by_number, row, round_) for round_ in range(len(row.cells))])
        for row in sheet.rows
    ]
    sheet = replace(sheet, rows=rows)
    rows = [_with_uncoded_byes(sheet, row) for row in sheet.rows]
    if mended := [repr(row.name) for row, before in zip(rows, sheet.rows, strict=True) if row is not before]:
        warn(f"The points of {listing(mended, 3)} hold byes that have no code. They are put in the first free rounds.")
    return replace(sheet, rows=rows)


def _completed_cell(sheet: Sheet, rows: Mapping[int, Row], row: Row, round_: int) -> Cell:
    """Where neither line gives a colour, the lower number has White."""
    cell = row.cell(round_)
    if not cell.opponent:
        is_an_empty_board = bool(sheet.teams) and cell.result in ("+", "-")
        return Cell(result=cell.result if is_an_empty_board else _AS_A_BYE[cell.result])
    cell = cell._replace(result="") if cell.result in UNFINISHED else cell
    if cell.colour:
        return cell
    theirs = rows[cell.opponent].cell(round_).colour
    is_white = theirs == "b" if theirs else row.number < cell.opponent
    return cell._replace(colour="w" if is_white else "b", is_colour_guessed=not theirs)


def _with_uncoded_byes(sheet: Sheet, row: Row) -> Row:
    """Older files count half-point byes in the total, and leave their rounds empty."""
    rest, half = sheet.unexplained_points(row), sheet.worth["H"]
    if rest <= 0 or not half or rest % half:
        return row
    cells = [row.cell(round_) for round_ in range(max(sheet.rounds, len(row.cells)))]
    free = [round_ for round_ in range(sheet.rounds) if cells[round_] in (Cell(), Cell(result="Z"))]
    halves = int(rest / half)
    if halves > 2 * len(free):
        return row
    whole = max(halves - len(free), 0)
    for round_, result in zip(free, "F" * whole + "H" * (halves - 2 * whole), strict=False):
        cells[round_] = Cell(result=result)
    return replace(row, cells=cells)


def first_colour(sheet: Sheet) -> str:
    """The colour that was drawn for round 1: as the file states it, or as that round shows it, or else White."""
    if sheet.instructions.first_colour:
        return sheet.instructions.first_colour
    for position, cell in enumerate(row.cell(0) for row in sheet.rows_by_seeding if row.was_paired(0)):
        if cell.colour and not cell.is_colour_guessed:
            return "w" if (cell.colour == "w") == (position % 2 == 0) else "b"  # C.04.3, 5.2.5: colours alternate.
    return "w"


def with_baku(sheet: Sheet) -> Sheet:
    """With the Baku acceleration (C.04.7) written out, if the file asks for it and gives no points of its own."""
    if "BAKU" not in (sheet.record("192") or sheet.record("092")).upper() or sheet.record("250") or sheet.record("XXA"):
        return sheet
    if not sheet.planned_rounds:
        raise DataError(f"the Baku acceleration depends on the number of rounds. Give {option(rounds=...)}.")
    starters = [row.number for row in sheet.rows if row.was_paired(0) or not (sheet.rounds or row.cell(0).result)]
    if len(starters) < 2:
        return sheet
    upper_half = range(1, starters[2 * math.ceil(len(starters) / 4) - 1] + 1)
    last = math.ceil(sheet.planned_rounds / 2)
    last_at_full = math.ceil(last / 2)
    steps = (
        Acceleration(sheet.worth["1"], range(1, last_at_full + 1), upper_half),
        Acceleration(sheet.worth["1"] / 2, range(last_at_full + 1, last + 1), upper_half),
    )
    return replace(sheet, instructions=replace(sheet.instructions, accelerations=[s for s in steps if s.rounds]))
