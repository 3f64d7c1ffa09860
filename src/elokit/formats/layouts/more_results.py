"""Columns that the headers left unread, though the rows show that they tell results."""

from __future__ import annotations

from elokit.formats.cells.numbers import number
from elokit.formats.layouts.sheet import Sheet
from elokit.formats.layouts.sides import Group, numbered

_FEWEST_ROWS = 100  # From which it shows that level scores are rare.


def find_more_results(sheet: Sheet, group: Group) -> None:
    if "score_a" not in sheet.roles or "sets" in sheet.roles:
        return
    leads = _leads(sheet, sheet.roles["score_a"] + sheet.roles["score_b"])
    if None in leads and "score_a" not in sheet.given and (others := numbered(sheet, "score", group)):
        # League matches may be told by points, and cup ties by a score. Fixtures to come may show 0 points each.
        instead = [late for lead, late in zip(leads, _leads(sheet, others), strict=True) if lead is None]
        if 2 * sum(map(bool, instead)) > instead.count(0):
            sheet.roles["second_scores"] = others
    if group.family == "outcome":
        return
    if not {*sheet.roles, *sheet.given} & {"winner", "result"} and "score_a" not in sheet.given:
        for column in [column for column in sheet.free()[:60] if _names_leaders(sheet, group, column, leads)][:1]:
            sheet.roles["winner"] = [column]
    if "winner" in sheet.roles and "shootout" not in sheet.roles and all(sheet.table.head(sheet.roles["winner"][0])):
        # Where games go to shoot-outs, many do. A rare level score is a slip, or a win on priority.
        is_rare = len(leads) >= _FEWEST_ROWS and 50 * leads.count(0) < len(leads)
        sheet.roles |= {"outright": []} if is_rare else {}


def _names_leaders(sheet: Sheet, group: Group, column: int, leads: list[float | None]) -> bool:
    """Whether it names the side that is ahead wherever one is, and one of the two wherever they are level."""
    if not sheet.table.sample(column, 5) or sheet.is_numeric(column):
        return False
    rows = zip(leads, *map(sheet.table.head, (column, group.sides[0][0], group.sides[1][0])), strict=True)
    return sum(map(bool, leads)) > 10 and all(
        name in ((first, second) if not lead else (first,) if lead > 0 else (second,))
        for lead, name, first, second in rows
        if lead is not None
    )


def _leads(sheet: Sheet, columns: list[int]) -> list[float | None]:
    """In each of the first rows, by how much the first score is ahead."""
    heads = [sheet.table.head(column) for column in columns]
    values = {text: number(text) for text in {*heads[0], *heads[1]}}
    pairs = zip(*([values[text] for text in head] for head in heads), strict=True)
    return [None if one is None or other is None else one - other for one, other in pairs]
