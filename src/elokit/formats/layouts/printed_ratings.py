"""Ratings printed beside the players of a chess game, as under `WhiteElo` and `BlackElo`."""

from __future__ import annotations

import math

import numpy as np

from elokit.formats.cells.numbers import is_blank, number, spread
from elokit.formats.layouts.sheet import Sheet, give
from elokit.formats.layouts.sides import Group
from elokit.formats.vocabulary import header_key, is_word, marker_words, words
from elokit.model.arrays import Flags, Floats
from elokit.model.errors import UsageError

_ROLES = ("rating_a", "rating_b")
_HIGHEST = 9999


def find_ratings(sheet: Sheet, group: Group) -> None:
    """Only White's and Black's are taken unasked: in other sports such columns are somebody's own model."""
    is_single = all(len(side) == 1 for side in group.sides)
    for side, role in enumerate(_ROLES):
        if sheet.given.get(role) and not is_single:
            raise UsageError(f"{sheet.table.name}: {give(role)} is for one player a side. Give teams starting ratings.")
        if role in sheet.given:
            sheet.find(role)
        elif group.family == "chess" and is_single:
            pairs = [(colour, word) for colour in marker_words("chess", side) for word in words("printed_rating")]
            keys = {header_key(" ".join(order)) for pair in pairs for order in (pair, pair[::-1])}
            if found := [column for column in sheet.free() if header_key(sheet.table.header[column]) in keys]:
                sheet.roles[role] = found[:1]


def ratings_by_seat(sheet: Sheet, kept: Flags) -> Floats | None:
    if not sheet.roles.keys() & _ROLES:
        return None
    ratings = np.column_stack([_ratings(sheet, sheet.column(role), kept) for role in _ROLES]).ravel()
    return None if np.isnan(ratings).all() else ratings


def _ratings(sheet: Sheet, column: int | None, kept: Flags) -> Floats:
    """Most rules have no use for the column, so a strange cell is a note and not an error."""
    table = sheet.table
    if column is None:
        return np.full(int(kept.sum()), math.nan)
    cells = table.texts(column)
    ratings, strange = spread([_rating(text.strip()) for text in cells.values], cells)
    note = f"what stands under {table.title(column)} is not a plain number, so it is no rating"
    table.note_rows(note, strange[kept[strange]] if len(strange) else strange)
    return ratings[kept]


def _rating(text: str) -> float | None:
    """No rating is as small as 1.800, so of two readings the larger is meant."""
    readings = [value for mark in ".," if (value := number(text, mark)) is not None]
    if is_blank(text) or is_word("unrated", text) or readings == [0, 0]:
        return math.nan
    return max(readings) if readings and 0 < max(readings) <= _HIGHEST else None
