"""A row a game and a column a finishing place: `1st, 2nd, 3rd`."""

from __future__ import annotations

import re

import numpy as np

from elokit.formats.cells.numbers import is_blank
from elokit.formats.layouts.seats import Seats, assembled, stacked
from elokit.formats.layouts.sheet import Sheet
from elokit.formats.tables import TEAM_JOINER
from elokit.formats.tables.table import quoted
from elokit.formats.vocabulary import is_word, tokens, unaccented, words
from elokit.model.arrays import Labels, offsets, owners, spans
from elokit.model.games import Games
from elokit.model.remedies import option

TITLE = "a row a game, with a column for each place"

_PLACE = "|".join((*words("place"), "rank", "rang", "lugar"))
_ORDINAL = re.compile(
    rf"(?:(?:{_PLACE}) )?(\d+)(?: (?:st|nd|rd|th|er|e|eme|o|ter|位|着|{unaccented('등|위')}|место))?(?: (?:{_PLACE}))?"
)
_TIES = re.compile(rf"[=,;{TEAM_JOINER}]")
_MAYBE_TIES = re.compile(r"[/&+]| and ")


def claim(sheet: Sheet) -> bool:
    given = sheet.given
    if len(given.get("place", ())) > 1 and not given.get("player"):
        columns = given["place"]
    elif given.keys() & {"a", "b", "player", "winner", "score"}:
        return False
    else:
        by_place = _by_place(sheet)
        columns = [by_place[place] for place in range(1, len(by_place) + 1) if place in by_place]
        titles = [tokens(sheet.table.header[column]) for column in columns]
        # `first, second, winner` names two sides, not two places.
        is_final = titles[:1] in ([("winner",)], [("winners",)])
        if len(columns) < len(by_place) or (not is_final and sheet.candidates("winner")):
            return False
        if len(columns) > 1:
            columns += _last_place(sheet, columns)
        if len(columns) == 2 and (sheet.candidates("result") or is_final) and titles[-1][-1] != "up":
            return False
    if len(columns) < 2 or sheet.is_numeric(columns[0]) or sheet.is_numeric(columns[1]):
        return False
    sheet.roles["place"] = columns
    return True


def ends_with_loser(sheet: Sheet) -> bool:
    """`Winner, Second, Loser` are three places, not two sides."""
    if sheet.given.keys() & {"a", "b", "winner", "loser"} or not (by_place := _by_place(sheet)).keys() >= {1, 2}:
        return False
    return not sheet.is_numeric(by_place[2]) and any(
        by_place[1] < by_place[2] < last for last in _last_place(sheet, list(by_place.values()))
    )


def _by_place(sheet: Sheet) -> dict[int, int]:
    header = sheet.table.header
    return {place: column for column in reversed(sheet.free()) if (place := _place_of(header[column])) is not None}


def _last_place(sheet: Sheet, columns: list[int]) -> list[int]:
    """A column such as `Last`, unless it names again someone who has a place."""
    table = sheet.table
    for last in sheet.free():
        if is_word("last", table.header[last]) and not sheet.is_numeric(last):
            rows = zip(*(map(sheet.key, table.head(column)) for column in (last, *columns)), strict=True)
            return [] if any(name and name in placed for name, *placed in rows) else [last]
    return []


def _place_of(header: str) -> int | None:
    text = " ".join(tokens(header))
    if found := _ORDINAL.fullmatch(text):
        if text.endswith(" rd") and not found[1].endswith("3"):  # "1.Rd" is a round.
            return None
        return int(found[1]) if text != found[1] or header.endswith((".", "º", "°")) else None
    text = re.sub(rf" ({_PLACE})$|(?<=nner)s\b", "", text)
    for kind in ("ordinal", "medal", "podium"):
        if text in words(kind):
            return words(kind).index(text) + 1
    return None


def read(sheet: Sheet, _: bool) -> Games:
    table, columns = sheet.table, sheet.roles["place"]
    cells = stacked([sheet.names(column) for column in columns])
    alone = {sheet.key(text) for text in cells.values}
    tied = [_tied(sheet, text, alone) for text in cells.values]
    people = Labels.of(name for names in tied for name in names)
    starts, items = spans(offsets([len(names) for names in tied]), np.asarray(cells.codes, np.intp))
    row, place = np.divmod(owners(starts), len(columns))
    sheet.note_unplayed(np.setdiff1d(np.arange(len(table)), row))
    return assembled(sheet, Seats(row=row, game=row, names=people.take(items), place=place + 1.0), sheet.facts())


def _tied(sheet: Sheet, text: str, alone: set[str]) -> list[str]:
    """Several names in one cell share the place. They are a team only if the user says so."""
    if not text or (is_blank(text) and not text.isalpha()):
        return []
    if sheet.options.team_separator is not None or (sheet.options.exact_names and TEAM_JOINER not in text):
        return [text]
    for marks in (_TIES, _MAYBE_TIES):
        parts = [part.strip() for part in marks.split(text)]
        if len(parts) > 1 and all(parts) and (TEAM_JOINER in text or any(sheet.key(part) in alone for part in parts)):
            if not sheet.table.notes or "share a place" not in sheet.table.notes[-1]:
                sheet.table.note(
                    f"names in one cell, as in {quoted(text)}, share a place. "
                    f"For teams, give {option(team_separator=...)}."
                )
            return parts
    return [text]
