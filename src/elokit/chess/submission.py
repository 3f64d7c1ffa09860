"""An event made ready for a Tournament Report File, and what FIDE would still need from the arbiter."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from elokit.chess.event import Event
from elokit.chess.sheets import with_baku
from elokit.chess.tiebreaks import Order
from elokit.formats.chess.results import PLAYED, UNFINISHED
from elokit.formats.chess.sheet import Row, Sheet
from elokit.formats.chess.trf_records import Record
from elokit.formats.chess.trf_writer import NAME_WIDTH
from elokit.model.errors import DataError, counted, listing
from elokit.systems.events import texts

_OF_EACH_PLAYER: dict[str, Callable[[Row], object]] = {
    "FIDE id": lambda row: row.fide_id and re.fullmatch("[0-9]{1,11}", row.fide_id),
    "federation": lambda row: row.federation and re.fullmatch("[A-Z]{3}", row.federation),
    "sex": lambda row: row.sex,
    "date or year of birth": lambda row: row.birth_year,
}


def sheet_to_submit(event: Event, order: Order) -> Sheet:
    """With the ranks of `order`, and its tie-breaks if it has any."""
    if event.variant:
        raise DataError(f"a TRF is a report of standard chess, and this is {event.variant}. Leave those games out.")
    sheet = event.as_sheet("A TRF is")
    ranks = {entry.row.name: rank for entry, rank in zip(order.entries, order.ranks, strict=True)}
    keeps_ranks = sheet.teams and not order.codes  # A team event's need not go by each player's points.
    rows = [replace(row, rank=row.rank if keeps_ranks and row.rank else ranks[row.name]) for row in sheet.rows]
    sheet = replace(sheet, rows=rows, tiebreaks=order.codes or sheet.tiebreaks)
    if _clash_of_teams(sheet):  # FIDE's checker would refuse the whole file, so the lists of teams become comments.
        sheet = replace(sheet, records=[_as_comment(each) if each.code == "013" else each for each in sheet.records])
    return with_baku(sheet) if sheet.planned_rounds and not sheet.teams else sheet


def _as_comment(record: Record) -> Record:
    return record._replace(text=f"### {record.text}")


def _clash_of_teams(sheet: Sheet) -> str | None:
    """The first sign that the older lists of teams, in record 013, do not fit the games."""
    if sheet.record("310"):
        return None
    team_of = {number: team for team, numbers in sheet.teams.items() for number in numbers}
    boards: dict[tuple[int, str], list[str | None]] = defaultdict(list)  # Each opponent's team, by round and team.
    for row in (row for row in sheet.rows if row.number in team_of):
        for round_, cell in enumerate(row.cells, start=1):
            if cell.opponent or cell.result in ("+", "-"):
                boards[round_, team_of[row.number]].append(team_of.get(cell.opponent))
    size = max((len(list(filter(None, others))) for others in boards.values()), default=0)
    for (round_, team), others in boards.items():
        if len(met := sorted(set(filter(None, others)))) > 1:
            return f"in round {round_}, {team!r} meets {listing(map(repr, met))}"
        if met and len(others) < size:
            return f"in round {round_}, {team!r} has {len(others)} of {size} boards"
    return None


def still_needed(event: Event, sheet: Sheet) -> list[str]:
    """In plain words, a line for each thing. Only what a file can show is checked."""
    return [*_in_the_header(event, sheet), *_of_the_players(sheet), *_of_the_games(event, sheet)]


def _in_the_header(event: Event, sheet: Sheet) -> Iterator[str]:
    days = [*sheet.round_dates, *[None] * sheet.rounds][: sheet.rounds]
    is_known = {
        "the event's name (record 012)": sheet.labels.get("event"),
        "the city (record 022)": sheet.record("022"),
        "the organising federation (record 032)": sheet.host,
        "the first day (record 042)": sheet.start,
        "the last day (record 052)": sheet.labels.get("event_end"),
        "the type of event, such as Swiss (record 092)": sheet.record("092") or sheet.is_swiss or sheet.round_robin,
        "the chief arbiter, with their FIDE id (record 102)": re.search("[0-9]{5}", sheet.record("102")),
        "the time control (record 122)": sheet.record("122") or sheet.labels.get("time_control"),
        "the date of each round (record 132)": all(days),
    }
    yield from (what for what, value in is_known.items() if not value)
    if len(clocks := set(texts(event.games, "time_control")) - {""}) > 1:
        yield f"a report for each time control: the games have {len(clocks)}, and a TRF holds one"


def _of_the_players(sheet: Sheet) -> Iterator[str]:
    def who(rows: list[Row]) -> str:
        names = listing((repr(row.name) for row in rows), 3)
        return "every player" if len(rows) == len(sheet.rows) else f"{counted(len(rows), 'player')}: {names}"

    for what, is_known in _OF_EACH_PLAYER.items():
        if lacking := [row for row in sheet.rows if not is_known(row)]:
            yield f"the {what} of {who(lacking)}"
    if sheet.is_us_chess or not any(row.rating for row in sheet.rows):
        given = "these are from US Chess" if sheet.is_us_chess else "none is given"
        yield f"the FIDE ratings of those who have one: {given}"
    if too_long := [row for row in sheet.rows if len(row.name) > NAME_WIDTH]:
        yield f"a name that fits {NAME_WIDTH} letters, in place of the one that was cut, for {who(too_long)}"
    if unexplained := [row for row in sheet.rows if sheet.unexplained_points(row)]:
        yield f"results that add up to the points of {who(unexplained)}"


def _of_the_games(event: Event, sheet: Sheet) -> Iterator[str]:
    cells = [cell for row in sheet.rows for cell in row.cells]
    waiting = sum(cell.opponent > 0 and cell.result in UNFINISHED for cell in cells) // 2 or len(event.games.fixtures)
    if waiting:
        yield f"the result of {counted(waiting, 'game')}"
    if guessed := sum(cell.is_colour_guessed and cell.result in PLAYED for cell in cells) // 2:
        yield f"the true colours in {counted(guessed, 'game')}: the source does not say who had White"
    met_at = {(meeting.opponent, meeting.rating) for entry in event.entries for meeting in entry.played}
    if event.rules.uses_entrants and len(met_at) > event.field_size:
        yield "one rating for each player: in the source some change from game to game, and the first is written"
    if clash := _clash_of_teams(sheet):
        yield f"lists of teams (record 013) that fit the games: {clash}. Until then they are written as comments"
    if sheet.planned_rounds and sheet.rounds < sheet.planned_rounds:
        yield f"the rounds after round {sheet.rounds}, of {sheet.planned_rounds}"
