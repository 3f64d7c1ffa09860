"""Row filters on a chess file. It has no columns, so they go by what is known of each game."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from elokit.formats.tables.reading import filtered
from elokit.formats.tables.table import TextTable, compact
from elokit.formats.vocabulary import header_key
from elokit.model.arrays import Flags, Floats, Ints, Labels
from elokit.model.errors import DataError, Problem
from elokit.model.reading import ReadOptions
from elokit.model.times import DAY, day_of


def passing(
    file: str, lines: Ints, time: Floats, *facts: Mapping[str, Labels], options: ReadOptions
) -> tuple[Flags, list[str]]:
    """Which games pass the filters, and notes on that. Of two facts with one name, the first is meant."""
    days, codes = np.unique(time // DAY, return_inverse=True)
    columns = {"date": Labels(codes.astype(np.int32), [str(day_of(day * DAY) or "") for day in days.tolist()])}
    columns["round"] = facts[0].get("stage") or Labels.repeated("", len(lines))
    for name, column in (item for each in facts for item in each.items()):
        if header_key(name) not in map(header_key, columns):
            columns[name] = column
    table = filtered(TextTable(file, list(columns), list(map(compact, columns.values())), range(len(lines))), options)
    if table.problems:
        raise DataError(*(Problem(each.message, file, int(lines[each.line or 0]) or None) for each in table.problems))
    kept = np.zeros(len(lines), bool)
    kept[table.line_numbers()] = True
    return kept, list(table.notes)
