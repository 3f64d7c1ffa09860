"""Seeding, team boards and the next Swiss round. The pairing itself is the gacrux library's."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace

from elokit.chess.reading import byes_of_event, check_duels, rounds_of
from elokit.chess.sheets import MOST_ROUNDS, rows_of, seeded, sheet_from, sheet_of, with_start
from elokit.formats.chess.sheet import UNFINISHED, Cell, Row, Sheet
from elokit.model.bye import Bye
from elokit.model.errors import DataError, Problem, UnknownError, did_you_mean, listing, require, warn
from elokit.model.fixture import Fixture
from elokit.model.games import Games
from elokit.model.names import Naming
from elokit.model.remedies import option
from elokit.model.start import Start
from elokit.model.table import Columns


def pairing(
    sheet: Sheet,
    naming: Naming,
    show: str,
    rounds: int | None,
    absent: Sequence[str],
    teams: Mapping[str, Sequence[str]] | None,
) -> Columns:
    away = {_row(sheet, naming, name).number for name in ([absent] if isinstance(absent, str) else absent)}
    present = seeded([row for row in sheet.rows if row.number not in away])
    if show == "round":
        return _next_round(sheet, rounds, away)
    if show == "seeds":
        return {"seed": list(range(1, len(present) + 1)), **_described(present)}
    named = {team: names.split("+") if isinstance(names, str) else names for team, names in (teams or {}).items()}
    members = {team: [_row(sheet, naming, name).number for name in names] for team, names in named.items()}
    if not (members or sheet.teams):
        raise DataError(f"the file names no teams. Give each as in {option(teams={'NAME': 'Ann+Bob+Cy'})}.")
    boards = [
        (team, board, row)
        for team, numbers in (members or sheet.teams).items()
        for board, row in enumerate((row for row in present if row.number in numbers), start=1)
    ]
    return {"team": [b[0] for b in boards], "board": [b[1] for b in boards], **_described([b[2] for b in boards])}


def _described(rows: Sequence[Row]) -> Columns:
    return {
        "player": [row.name for row in rows],
        "title": [row.title for row in rows],
        "rating": [row.rating for row in rows],
    }


def _row(sheet: Sheet, naming: Naming, name: str) -> Row:
    found = [row for row in sheet.rows if naming.key(name) in (naming.key(row.name), str(row.number))]
    if not found:
        raise UnknownError(f"nobody is called {name!r}.{did_you_mean(name, (row.name for row in sheet.rows))}")
    return found[0]


def sheet_to_pair(games: Games, starts: Sequence[Start], *, whole: bool) -> Sheet:
    """The event so far. If it must be `whole`, a game without a result is an error."""
    sheet = sheet_of(games)
    if whole and sheet is None:
        _refuse_missing_results(games)
    for note in games.notes:
        warn(note)
    if sheet is None:
        return _sheet_of_results(games, starts)
    given = {games.naming.key(start.player): start for start in starts}
    return replace(sheet, rows=[with_start(row, given.get(games.naming.key(row.name))) for row in sheet.rows])


def _refuse_missing_results(games: Games) -> None:
    waiting: list[Fixture | Bye] = [*games.fixtures[:100], *(bye for bye in games.byes if bye.points is None)]
    message = "there is no result. Enter every result, a bye's too, before pairing the next round."
    if waiting:
        raise DataError(*(Problem(message, each.file, each.line) for each in waiting))


def _sheet_of_results(games: Games, starts: Sequence[Start]) -> Sheet:
    check_duels(games)
    games = replace(games.in_order(), byes=byes_of_event(games, None))
    sheet = sheet_from(rows_of(games, starts), games, rounds_of(games, games.byes))
    played = sheet.rounds
    if missed := [row.name for row in sheet.rows if Cell() in row.cells[:played]]:
        warn(f"{listing(missed)} missed a round, which scores nothing. Write a bye as a game against BYE.")
    return sheet


def _next_round(sheet: Sheet, rounds: int | None, away: set[int]) -> Columns:
    round_, total = sheet.rounds + 1, sheet.planned_rounds if rounds is None else rounds
    if sheet.round_robin or sheet.teams:
        raise DataError("only an individual Swiss is paired here, and this is a round robin or a team event.")
    if waiting := [row.name for row in sheet.rows if any(c.opponent and c.result in UNFINISHED for c in row.cells)]:
        raise DataError(f"{listing(waiting)} have a game without a result. Enter it before pairing the next round.")
    if total is not None and not round_ <= total <= MOST_ROUNDS:
        raise DataError(f"the event has {total} rounds, so there is no round {round_}. Give more {option(rounds=...)}.")
    if total is None and round_ > 1:
        warn(f"The last round has rules of its own. If round {round_} is the last, give {option(rounds=round_)}.")
    if any(line.startswith("XXP") for line in sheet.pairing_records):
        warn("The pairing does not follow the forbidden pairs in XXP. Write them as record 260.")
    rows = {row.number: row for row in sheet.rows}
    pairs = _dutch(_trf(sheet, total or round_ + 1, away), round_)
    if not pairs:
        raise DataError(f"round {round_} cannot be paired: too few players are left who have not met.")
    columns: Columns = {"round": [round_] * len(pairs), "board": list(range(1, len(pairs) + 1))}
    for seat, colour in enumerate(("white", "black")):
        players = [rows.get(pair[seat]) for pair in pairs]
        columns[colour] = [row and row.name for row in players]
        columns[f"{colour}_rating"] = [row and row.rating for row in players]
        columns[f"{colour}_points"] = [
            row and sum(sheet.worth[c.result] for c in row.cells[: round_ - 1]) for row in players
        ]
    return columns | {"remark": [None if all(pair) else "bye" for pair in pairs]}


def _trf(sheet: Sheet, total: int, away: set[int]) -> str:
    """The event as a TRF16 with every quirk ironed out. Names play no part."""
    lines, played = ["012 Event", f"142 {total}", *sheet.pairing_records], sheet.rounds
    if not played and not any(line[:3] in ("152", "XXC") for line in lines):
        lines.append("152 W")
    for row in sheet.rows:
        cells = [row.cell(round_) for round_ in range(played)]
        if row.cell(played).result or row.number in away:
            cells.append(row.cell(played))
        byes = {"+": "U", "1": "F", "W": "F", "=": "H", "D": "H", "F": "F", "H": "H", "U": "U"}
        cells = [cell if cell.opponent else Cell(0, "", byes.get(cell.result, "Z")) for cell in cells]
        points = sum(sheet.worth[cell.result] for cell in cells)
        games = "".join(f"  {c.opponent or '0000':>4} {c.colour or '-'} {c.result}" for c in cells)
        rating = min(max(int(row.rating or 0), 0), 9999)
        lines.append(
            f"001 {row.number:4}{'':6}{f'P{row.number}':33} {rating:4}{'':28}{points:4.1f} {row.number:4}{games}"
        )
    return "\n".join(lines) + "\n"


def _dutch(trf: str, round_: int) -> list[tuple[int, int]]:
    """(White, Black) by board, with 0 for the bye. The top seed begins with White, unless the file says not."""
    reader, dutch, errors = (
        require(f"gacrux.{module}", extra="pairing", purpose="Pairing a Swiss round")
        for module in ("trf2json", "pairingdutch", "gacruxexeptions")
    )
    event = reader.trf2json()
    try:
        with redirect_stdout(io.StringIO()):
            event.parse_file(trf, 0)
            if event.get_status() > 400:
                raise errors.GacruxInputError(event.chessjson["status"]["error"])
            settings = {"experimental": [], "verbose": 0, "top_color": "w"}
            brackets = dutch.pairing_dutch(event.get_tournament(1), round_, settings).compute_pairing(False)
    except errors.GacruxNoLegalPairing:
        return []
    except Exception as error:  # The library meets bad records with errors of every kind.
        raise DataError(
            f"the pairing library cannot use this event: {error!s:.200}. Check its pairing records."
        ) from error
    boards = [pair for bracket in brackets if bracket for pair in bracket.get("pairs", ())]
    return [(pair["w"], pair["b"]) for pair in sorted(boards, key=lambda pair: pair["board"])]
