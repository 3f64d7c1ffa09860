"""A row a game with numbered seats: `player1, score1, player2, score2, player3, score3`."""

from __future__ import annotations

import numpy as np

from elokit.formats.cells.numbers import is_blank
from elokit.formats.layouts.seats import Marks, Seats, assembled, marks, stacked
from elokit.formats.layouts.sheet import Sheet
from elokit.formats.layouts.sides import Group, named_sides, numbered
from elokit.model.games import Games

TITLE = "a row a game, with numbered sides"


def claim(sheet: Sheet) -> Group | None:
    given = sheet.given
    is_given = len(given.get("player", ())) > 1
    group = Group("number", (), 0, [[column] for column in given["player"]]) if is_given else named_sides(sheet)
    if group is None:
        return None
    sheet.roles["player"] = [column for side in group.sides for column in side]
    for role in ("score", "place"):
        columns = given[role] if role in given else numbered(sheet, role, group)
        if len(columns) == len(group.sides):
            sheet.roles[role] = columns
    if sheet.roles.keys() & {"score", "place"}:
        return group
    # Four players and two scores are two teams, and who is with whom must be told.
    two_scores = numbered(sheet, "score", Group(group.family, (), 0, group.sides[:2]))
    names = {sheet.key(name) for column in sheet.roles["player"] for name in sheet.table.sample(column)}

    def names_players(column: int) -> bool:
        return not sheet.is_numeric(column) and not names.isdisjoint(
            map(sheet.key, sheet.table.sample(column) or names)
        )

    return (
        group if len(group.sides) > 2 and not two_scores and sheet.find("winner", names_players) is not None else None
    )


def read(sheet: Sheet, group: Group) -> Games:
    table, facts = sheet.table, sheet.facts()
    sides = np.array([side for side, columns in enumerate(group.sides) for _ in columns])
    names = stacked([sheet.names(column) for column in sheet.roles["player"]])
    row = np.repeat(np.arange(len(table)), len(sides))
    seats = Seats(row=row, game=row, names=names, side=np.tile(sides, len(table)))
    named = np.array([not is_blank(name) or name.isalpha() for name in names.values], bool)[names.codes]
    present = named.copy()
    for role in sheet.roles.keys() & {"score", "place"}:
        columns = [marks(sheet, column, are_places=role == "place") for column in sheet.roles[role]]
        found = Marks.stacked([columns[side] for side in sides])
        setattr(seats, role, found.values)
        leads = np.tile(np.diff(sides, prepend=-1) > 0, len(table))
        present = (present | (leads & (np.nan_to_num(found.values) != 0))) & ~found.absent
    if (column := sheet.column("winner")) is not None:
        winners = sheet.names(column)
        codes = sheet.players(winners, names).codes
        won = named & (codes[row] == codes[len(table) :])
        decided = table.test(column, bool)
        table.complain(
            np.flatnonzero(decided & (np.bincount(row, won) == 0)),
            lambda row: sheet.no_such_winner(winners[row]),
        )
        side = row * len(sides) + np.tile(sides, len(table))
        seats.place = np.where(decided[row], 2.0 - np.isin(side, side[won]), np.nan)
    return assembled(sheet, seats.take(present), facts)
