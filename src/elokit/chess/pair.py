"""Seeding, team boards and the next Swiss round. The pairing itself is the gacrux library's."""

from __future__ import annotations

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace

from elokit.chess.event import sheet_of, with_facts
from elokit.chess.reading import Bye, round_numbers
from elokit.formats.chess.sheet import UNFINISHED, Cell, Row, Sheet
from elokit.model.errors import DataError, UnknownError, did_you_mean, listing, require, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.remedies import option
from elokit.model.start import Start
from elokit.model.table import Columns

_TITLE_ORDER = ("GM", "IM", "WGM", "FM", "WIM", "CM", "WFM", "WCM", None)
_MOST_ROUNDS = 99


def pairing(
    sheet: Sheet, show: str, rounds: int | None, absent: Sequence[str], teams: Mapping[str, Sequence[str]] | None
) -> Columns:
    away = {_row(sheet, name).number for name in ([absent] if isinstance(absent, str) else absent)}
    present = _seeded([row for row in sheet.rows if row.number not in away])
    if show == "round":
        return _next_round(sheet, rounds, away)
    if show == "seeds":
        return {"seed": list(range(1, len(present) + 1)), **_described(present)}
    named = {team: names.split("+") if isinstance(names, str) else names for team, names in (teams or {}).items()}
    members = {team: [_row(sheet, name).number for name in names] for team, names in named.items()}
    if not (members or sheet.teams):
        raise DataError(f"the file names no teams. Give each as in {option(teams={'NAME': 'Ann+Bob+Cy'})}.")
    boards = [
        (team, board, row)
        for team, numbers in (members or sheet.teams).items()
        for board, row in enumerate((row for row in present if row.number in numbers), start=1)
    ]
    return {"team": [b[0] for b in boards], "board": [b[1] for b in boards], **_described([b[2] for b in boards])}


def _seeded(rows: Sequence[Row]) -> list[Row]:
    """C.04.2: by rating, then title, then name."""
    return sorted(rows, key=lambda row: (-(row.rating or 0), _TITLE_ORDER.index(row.title), fold(row.name)))


def _described(rows: Sequence[Row]) -> Columns:
    return {
        "player": [row.name for row in rows],
        "title": [row.title for row in rows],
        "rating": [row.rating for row in rows],
    }


def _row(sheet: Sheet, name: str) -> Row:
    found = [row for row in sheet.rows if fold(name) in (fold(row.name), str(row.number))]
    if not found:
        raise UnknownError(f"nobody is called {name!r}.{did_you_mean(name, (row.name for row in sheet.rows))}")
    return found[0]


def sheet_to_pair(games: Games, byes: Sequence[Bye], starts: Sequence[Start], *, whole: bool) -> Sheet:
    """The event so far. If it must be `whole`, a game without a result is an error."""
    sheet = sheet_of(games)
    for note in games.notes:
        if whole and sheet is None and "without a result" in note:
            raise DataError(f"{note} Enter every result, a bye's too, before pairing the next round.")
        warn(note)
    if sheet is None:
        return _sheet_from(games, byes, starts)
    given = {fold(each.player): each for each in starts}
    return replace(sheet, rows=[_with_start(row, given.get(fold(row.name))) for row in sheet.rows])


def _with_start(row: Row, start: Start | None) -> Row:
    return replace(with_facts(row, start), rating=start.rating or row.rating) if start else row


def _sheet_from(games: Games, byes: Sequence[Bye], starts: Sequence[Start]) -> Sheet:
    """Numbered by seeding. A round without a game or a bye is an absence."""
    if not games.all_duels:
        raise DataError("chess is one player against one, but some of these games have teams or more sides.")
    games = games.in_order()
    rows = {fold(name): Row(number=0, name=name) for name in games.names}
    for code, rating in zip(games.player.tolist(), () if games.listed is None else games.listed.tolist(), strict=False):
        if rating > 0:
            rows[fold(games.names[code])] = replace(rows[fold(games.names[code])], rating=rating)
    for start in (*(Start(bye.player, bye.rating) for bye in byes), *games.entrants, *starts):
        rows[fold(start.player)] = _with_start(rows.get(fold(start.player)) or Row(number=0, name=start.player), start)
    seeded = _seeded(list(rows.values()))
    numbers = {fold(row.name): number for number, row in enumerate(seeded, start=1)}
    cells: dict[int, dict[int, Cell]] = defaultdict(dict)
    for game, round_ in enumerate(round_numbers(games)):
        pair = [numbers[fold(games.team(side)[0])] for side in games.sides(game)]
        is_forfeit = games.forfeit is not None and games.forfeit[game]
        white = int(games.home is not None and games.home[2 * game + 1])
        for own in (0, 1):
            if round_ in cells[pair[own]] or round_ > _MOST_ROUNDS:
                raise DataError(games.problem(game, f"round {round_} is not a round of one Swiss. Give one event."))
            half_points = 1 + int(games.place[2 * game + 1 - own]) - int(games.place[2 * game + own])
            result = ("--+" if is_forfeit else "0=1")[half_points]
            cells[pair[own]][round_] = Cell(pair[1 - own], "w" if own == white else "b", result)
    for bye in byes:
        own_cells = cells[numbers[fold(bye.player)]]
        if bye.round in own_cells or bye.round > _MOST_ROUNDS:
            raise DataError(f"the bye of {bye.player!r} does not fit round {bye.round}. Give one game or bye a round.")
        own_cells[bye.round] = Cell(result="ZHU"[int(2 * bye.points)])
    played = max((r for own in cells.values() for r, cell in own.items() if cell.opponent), default=0)
    last = max((round_ for own in cells.values() for round_ in own), default=0)
    so_far = set(range(1, played + 1))
    if missed := [row.name for number, row in enumerate(seeded, start=1) if so_far - cells[number].keys()]:
        warn(f"{listing(missed)} missed a round, which scores nothing. Write a bye as a game against BYE.")
    return Sheet(
        rows=[
            replace(row, number=number, cells=[cells[number].get(r, Cell()) for r in range(1, last + 1)])
            for number, row in enumerate(seeded, start=1)
        ]
    )


def _next_round(sheet: Sheet, rounds: int | None, away: set[int]) -> Columns:
    round_, total = sheet.rounds + 1, sheet.planned_rounds if rounds is None else rounds
    if sheet.round_robin or sheet.teams:
        raise DataError("only an individual Swiss is paired here, and this is a round robin or a team event.")
    if waiting := [row.name for row in sheet.rows if any(c.opponent and c.result in UNFINISHED for c in row.cells)]:
        raise DataError(f"{listing(waiting)} have a game without a result. Enter it before pairing the next round.")
    if total is not None and not round_ <= total <= _MOST_ROUNDS:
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
