"""What a duel was played under, for the rulebooks that ask: a match's length, a handicap, a tournament's class."""

from __future__ import annotations

from dataclasses import replace

from elokit.formats.layouts.sheet import Sheet
from elokit.formats.layouts.sides import Group
from elokit.model.arrays import Flags, Labels
from elokit.model.games import Games
from elokit.model.limits import NAME_LENGTH

ROLES = ("length", "handicap", "class")
# A handicap is the first side's. Where the first column is White or the winner, a label says who had Black.
_BLACK = {"chess": "second", "outcome": "weaker"}


def find_terms(sheet: Sheet) -> None:
    for role in ROLES:
        sheet.find(role)


def with_terms(games: Games, sheet: Sheet, group: Group, rows: Flags) -> Games:
    """As text: only the rules that use one know what it may be."""
    labels = {}
    for role in ROLES:
        if (column := sheet.column(role)) is not None:
            cells = sheet.table.texts(column)
            labels[role] = Labels(cells.codes[rows], [text.strip()[:NAME_LENGTH] for text in cells.values])
    if "handicap" in labels and group.family in _BLACK:
        labels["black"] = Labels.repeated(_BLACK[group.family], len(games))
    return replace(games, labels={**games.labels, **labels}) if labels else games
