"""Doubles: the columns that hold the team mates of two sides already found."""

from __future__ import annotations

from itertools import count, takewhile

import numpy as np

from elokit.formats.layouts.sheet import Sheet
from elokit.formats.tables.table import recoded
from elokit.formats.vocabulary import is_word, sided, tokens
from elokit.model.arrays import Ints, Labels

Sides = list[list[int]]


def with_partners(sheet: Sheet, sides: Sides) -> Sides:
    """Each partner goes with the side that its header names, or else with the nearest side to its left."""
    header, taken = sheet.table.header, {column for side in sides for column in side}
    free = [column for column in sheet.free() if column not in taken]
    partners = [column for column in free if is_partner(header[column]) and not sheet.is_numeric(column)]
    if len(partners) == 1 and sides[1] != opponents_in(sheet):  # Only a log names just its keeper's partner.
        partners = []
    partners = partners or _by_contents(sheet, sides, free)
    whole = [list(side) for side in sides]
    for column in partners:
        number = next((int(part) for part in tokens(header[column]) if part in ("1", "2")), None)
        nearest = max(sides, key=lambda side: side[0] if side[0] < column else -side[0] - 1)
        side = number - 1 if number and len(partners) == 2 and is_partner(header[column]) else sides.index(nearest)
        whole[0 if len(partners) == 1 and not number and len(sides[1]) > 1 else side].append(column)
    return whole


def is_partner(title: str) -> bool:
    """'Partner', 'Your partner' or 'Partner 2', but not 'Partner rating'."""
    others = [part for part in tokens(title) if not is_word("partner", part)]
    return len(others) < len(tokens(title)) and all(
        part in ("1", "2", "a", "b") or is_word("own", part) or is_word("name", part) for part in others
    )


def opponents_in(sheet: Sheet) -> list[int]:
    """'Opponent', and any team mates: 'Opponent 1' and 'Opponent 2', or 'Opponent' and 'Opponent's partner'."""
    found = [
        (column, header)
        for column in sheet.free()
        if (header := sided(sheet.table.header[column]))
        and (header.family, header.side, header.what) == ("duel", 1, "name")
    ]
    if not found:
        return sheet.candidates("opponent")[:1]
    (first, leading), *others = sorted(found, key=lambda one: sheet.is_numeric(one[0]))  # `Against` may be goals.
    mates = [c for c, header in others if header.member and header.stem == leading.stem and not sheet.is_numeric(c)]
    return [first, *mates]


def with_mates_from_next_row(sheet: Sheet, teams: list[list[Labels]]) -> tuple[list[list[Labels]], Ints]:
    """`Ann &` has a partner on the row below. Gives the teams, and the rows that only continue another."""
    if any(len(team) > 1 or " &\n" not in "\n".join([*team[0].values, ""]) for team in teams):
        return teams, np.empty(0, np.intp)
    whole, rows = [], np.empty(0, np.intp)
    for (lead,) in teams:
        opening = np.flatnonzero(np.array([name.endswith(" &") for name in lead.values])[lead.codes[:-1]])
        mates = np.full(len(sheet.table), len(lead.values))
        mates[opening], rows = lead.codes[opening + 1], np.union1d(rows, opening + 1)
        names = [name.removesuffix(" &") for name in lead.values]
        whole.append([recoded(lead, names), recoded(Labels(mates, [*names, ""]), [*names, ""])])
    sheet.table.note_rows("took the names under one that ends in & for partners", rows)
    return whole, rows


def _by_contents(sheet: Sheet, sides: Sides, free: list[int]) -> list[int]:
    """As many columns right after each side, if those in them also appear as the sides, though in other rows."""
    table, seats = sheet.table, [column for side in sides for column in side]
    leaders = {sheet.key(name) for column in seats for name in table.sample(column)}

    def is_mate(column: int) -> bool:
        if column not in free or sheet.is_numeric(column) or not table.sample(column):
            return False
        names = set(map(sheet.key, table.sample(column)))
        if len(names & leaders) < (len(names) / 3 if table.header[column] else 1):
            return False
        rows = list(zip(*(map(sheet.key, table.head(c)[:200]) for c in (column, *seats)), strict=True))
        return 2 * sum(bool(name) and name in seated for name, *seated in rows) < sum(bool(row[0]) for row in rows)

    first, second = (list(takewhile(is_mate, count(side[-1] + 1))) for side in sides)
    return first + second if len(first) == len(second) else []
