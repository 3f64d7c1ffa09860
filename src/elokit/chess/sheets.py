"""Any event as a sheet, a row a player and a cell a round: the form that pairings, tie-breaks and reports need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from elokit.chess.reading import Rounds
from elokit.formats.chess.fields import sex_of, title_of
from elokit.formats.chess.sheet import UNFINISHED, Cell, Row, Sheet, SheetGames
from elokit.model.errors import DataError
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.start import Start

MOST_ROUNDS = 99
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
        "federation": (start.federation or "").upper(),
        "sex": sex_of((start.sex or "")[:1]),
        "fide_id": start.fide_id,
    }
    return replace(row, **{name: value for name, value in facts.items() if value})


def with_start(row: Row, start: Start | None) -> Row:
    return replace(with_facts(row, start), rating=start.rating or row.rating) if start else row


def seeded(rows: Iterable[Row]) -> list[Row]:
    """C.04.2: by rating, then title, then name."""
    return sorted(rows, key=lambda row: (-(row.rating or 0), _TITLE_ORDER.index(row.title), fold(row.name)))


def rows_of(games: Games, starts: Sequence[Start]) -> list[Row]:
    """A row without cells for everyone who has a game, a bye or a start."""
    printed = [] if games.listed is None else zip(games.player.tolist(), games.listed.tolist(), strict=True)
    ratings = {code: rating for code, rating in printed if rating > 0}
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
            raise DataError(games.problem(game, f"round {round_} is not a round of one Swiss. Give one event."))
        colours = "bw" if games.home is not None and games.home[2 * game + 1] else "wb"
        for number, opponent, colour, result in zip(pair, pair[::-1], colours, _results(games, game), strict=True):
            cells[number][round_] = Cell(opponent, colour, result)
    for bye, round_ in zip(games.byes, rounds.byes, strict=True):
        own = cells[numbers[games.naming.key(bye.player)]]
        if round_ in own or round_ > MOST_ROUNDS:
            raise DataError(f"the bye of {bye.player!r} does not fit round {round_}. Give one game or bye a round.")
        own[round_] = Cell(result="U" if bye.is_allocated else "ZHF"[int(2 * (bye.points or 0))])
    every_round = range(1, max([0, *rounds.games, *rounds.byes]) + 1)
    return Sheet(
        rows=[
            replace(row, number=number, cells=[cells[number].get(round_, Cell()) for round_ in every_round])
            for number, row in enumerate(rows, start=1)
        ]
    )


def _results(games: Games, game: int) -> str:
    """Both sides' results, as a TRF spells them."""
    lead = int(games.place[2 * game + 1]) - int(games.place[2 * game])
    is_forfeit = games.forfeit is not None and games.forfeit[game]
    return (("-+", "--", "+-") if is_forfeit else ("01", "==", "10"))[lead + 1]
