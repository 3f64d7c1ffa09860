"""What to tell someone whose table fits no layout."""

from __future__ import annotations

from elokit.formats.cells.dates import moment
from elokit.formats.cells.numbers import number, place
from elokit.formats.layouts.sheet import Sheet
from elokit.formats.layouts.sides import named_sides
from elokit.formats.vocabulary import results_vocabulary
from elokit.model.errors import DataError, listing

_ROLES = (
    "--column winner={0} --column loser={0}; or a, b and result (or score_a and score_b); "
    "or game, player and score (or place)"
)


def unrecognised(sheet: Sheet) -> DataError:
    table = sheet.table
    figures = [table.title(column) for column in sheet.free() if sheet.is_numeric(column)]
    choice = f" The columns of numbers are {listing(figures, 12)}." if figures else ""
    if group := named_sides(sheet):
        sides = listing(table.title(side[0]) for side in group.sides)
        if len(group.sides) > 2:
            return table.error(
                f"cannot tell how {sides} form sides, or who won. For teams give --column a=HEADER,HEADER "
                "--column b=HEADER,HEADER; if they are in finishing order, --column place=FIRST..LAST."
            )
        return table.error(
            f"{sides} name the sides, but no column says who won. Name it with --column result=HEADER or "
            f"--column winner=HEADER, or give --column score_a=HEADER --column score_b=HEADER.{choice}"
        )
    if (player := sheet.find("player")) is not None:
        return table.error(
            f"{table.title(player)} names the players, but nothing says which column is the result. Give "
            f"--column score=HEADER or --column place=HEADER; if each column is a game, score=FIRST..LAST. "
            f"Add --lower-wins for times or strokes.{choice}"
        )
    by_number = f"Name the columns by number, from 1: {_ROLES.format('N')}. Team mates are N,N."
    if not any(table.header):
        return table.error(f"there is no header to go by. {by_number}")
    is_data = any(number(title) is not None or (title and moment(title) is not None) for title in table.header)
    is_data |= any(title in table.sample(column) for column, title in enumerate(table.header[:20]))
    if is_data and not any(map(results_vocabulary().knows, table.header[:1])):
        return table.error(f"the first row looks like a result, not a header. Give --no-header. {by_number}")
    numeric = [
        column for column in sheet.free() if sheet.mostly(column, _is_figure) and _is_unknown(table.header[column])
    ]
    wide = ""
    if len(numeric) > 1:
        span = f"{table.header[numeric[0]]}..{table.header[numeric[-1]]}"
        wide = f" If each column of numbers is a player, give --column 'score={span}' or --column 'place={span}'."
    return table.error(
        f"cannot tell who played and who won from the columns {listing(map(table.title, sheet.free()), 12)}. "
        f"Name them: {_ROLES.format('HEADER')}. If the first row is a result, add --no-header.{wide}"
    )


def _is_figure(text: str) -> bool:
    return place(text) is not None


def _is_unknown(title: str) -> bool:
    return bool(title) and not results_vocabulary().knows(title)
