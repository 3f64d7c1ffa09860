"""What to tell someone whose table fits no layout. Readings that work are offered beside this."""

from __future__ import annotations

from elokit.formats.layouts.partners import opponents_in
from elokit.formats.layouts.sheet import Sheet, give
from elokit.formats.layouts.sides import named_sides
from elokit.formats.tables import TEAM_JOINER
from elokit.model.errors import DataError, listing
from elokit.model.remedies import option

_ANY, _SEVERAL = "HEADER", "HEADER,HEADER"


def unrecognised(sheet: Sheet) -> DataError:
    return sheet.table.error(_advice(sheet))


def _advice(sheet: Sheet) -> str:
    table = sheet.table
    if len(table.header) == 1:
        return "the file has one value a line. It needs a row for each game, with the players and the result."
    if group := named_sides(sheet):
        sides = listing(table.title(side[0]) for side in group.sides)
        if len(group.sides) > 2:
            return (
                f"cannot tell how {sides} form sides, or who won. For teams give {give(a=_SEVERAL, b=_SEVERAL)}; "
                f"if they are in finishing order, {give(place='FIRST..LAST')}."
            )
        return (
            f"{sides} name the sides, but no column says who won. Name it with {give(result=_ANY)} or "
            f"{give(winner=_ANY)}, or give {give(score_a=_ANY, score_b=_ANY)}."
        )
    if (player := sheet.find("player")) is not None and sheet.mostly(player, lambda text: TEAM_JOINER in text):
        title = sheet.address(player)
        return f"nothing says who won. If {title!r} runs from first to last, give {give(place=title)}."
    if player is not None:
        return (
            f"{table.title(player)} names the players, but nothing says which column is the result. Give "
            f"{give(score=_ANY)} or {give(place=_ANY)}; if each column is a game, {give(score='FIRST..LAST')}. "
            f"Add {option(lower_wins=True)} for times or strokes."
        )
    if opponents_in(sheet):
        return f"this is one player's own log, and no column names that player. Name them: {give(player='=Me')}."
    return (
        f"cannot tell who played and who won from {listing(map(table.title, sheet.free()), 12)}. Name the columns, by "
        f"header or by number from 1: {give(winner=_ANY, loser=_ANY)}; or a, b and result (or score_a and score_b); "
        "or game, player and score (or place)."
        + f" If the first row is a result, add {option(no_header=True)}."
        * any(table.header)
    )
