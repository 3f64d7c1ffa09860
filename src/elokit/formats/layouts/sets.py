"""A match told set by set: `Set 1, Set 2` holding 11-7, or `P1 Game 1, P2 Game 1` holding 11 and 7."""

from __future__ import annotations

import math
import re
from collections import defaultdict

import numpy as np

from elokit.formats.cells.numbers import is_blank, numbers, spread
from elokit.formats.layouts.outcomes import score_text
from elokit.formats.layouts.sheet import Sheet
from elokit.formats.layouts.sides import Group
from elokit.formats.tables.table import quoted
from elokit.formats.vocabulary import is_word, sided, tokens
from elokit.model.arrays import Floats

Sets = list[list[int]]  # For each set, its one column, or a column for each side.


def sets_in(sheet: Sheet, group: Group, columns: list[int]) -> Sets:
    """The sets among these columns, if there are several."""
    given = [sheet.given.get(role, []) for role in ("result", "score_a", "score_b")]
    if len(given[0]) > 1 or len(given[1]) == len(given[2]) > 1:
        return [[column] for column in given[0]] or list(map(list, zip(*given[1:], strict=True)))
    if sheet.options.lower_wins:
        return []
    by_set: dict[str, dict[int, int]] = defaultdict(dict)
    for column in columns:
        parts = tokens(
            re.sub(r"(?i)\b(\d)(?:st|nd|rd|th|er|e|o|[.º°])? ?(set|satz|game)\b", r"\2 \1", sheet.table.header[column])
        )
        for at in (at for at in range(len(parts) - 1) if is_word("set", parts[at]) and parts[at + 1].isdecimal()):
            rest = " ".join((*parts[:at], *parts[at + 2 :]))
            if not rest and sheet.mostly(column, score_text, if_empty=True):
                by_set[parts[at + 1]][-1] = column
            elif (header := sided(rest)) and header.family == group.family:
                by_set[parts[at + 1]][header.side] = column
    sets = [[found[side] for side in sorted(found)] for found in by_set.values() if set(found) in ({-1}, {0, 1})]
    is_whole = len(sets) == len(by_set) > 1
    sets += [[column] for column in columns if is_word("decider", " ".join(tokens(sheet.table.header[column])))][:1]
    return sets if is_whole and any(sheet.table.sample(columns[0]) for columns in sets) else []


def sets_won(sheet: Sheet, group: Group) -> tuple[Floats, Floats]:
    sets = sets_in(sheet, group, sheet.roles["sets"])
    leads = np.array([_lead(sheet, group, columns) for columns in sets])
    if is_word("decider", " ".join(tokens(sheet.table.header[sets[-1][0]]))):  # It may be a set's own tie-break.
        leads[-1, np.nansum(np.sign(leads[:-1]), axis=0) != 0] = np.nan
    unplayed = np.where(np.isnan(leads).all(axis=0), np.nan, 0)
    sheet.table.note(f"a side's score is the number of sets that it won, from {sheet.table.title(sets[0][0])} on.")
    return (leads > 0).sum(axis=0) + unplayed, (leads < 0).sum(axis=0) + unplayed


def _lead(sheet: Sheet, group: Group, columns: list[int]) -> Floats:
    """The first side's lead in one set."""
    table = sheet.table
    if len(columns) == 2:
        first, second = (numbers(table, column) for column in columns)
        message = f"only one of {' and '.join(map(table.title, columns))} is filled in. Give both, or neither."
        table.complain(np.flatnonzero((np.isnan(first) != np.isnan(second)) & table.sound()), message)
        return first - second
    cells = table.texts(columns[0])
    scores = [(math.nan, math.nan) if is_blank(text) else score_text(text.strip()) for text in cells.values]
    lead, faulty = spread([score and score[0] - score[1] for score in scores], cells)
    table.complain(
        faulty, lambda row: f"{quoted(cells[row])} under {table.title(columns[0])} is not a score. Write it as 11-7."
    )
    return lead if group.sides[0][0] < group.sides[1][0] else -lead
