"""Choosing the layout. To add one, write its module and list it here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from elokit.formats.layouts.advice import unrecognised
from elokit.formats.layouts.doubts import refuse_golf_backwards
from elokit.formats.layouts.pairings import with_pairing_split
from elokit.formats.layouts.sheet import Sheet
from elokit.formats.tables.table import TextTable
from elokit.model.errors import UsageError
from elokit.model.games import Games
from elokit.model.reading import ReadOptions

# Each module has TITLE; claim(sheet), which gives roles to columns and returns something true if the table
# is its kind; and read(sheet, that something). The first to claim a table reads it.
LAYOUTS = (
    "counts",
    "duels",
    "swiss",
    "crosstable",
    "place_columns",
    "many_sides",
    "wide_nights",
    "rosters",
    "entries",
    "wide_players",
)


@dataclass(frozen=True)
class Plan:
    layout: Any
    sheet: Sheet
    claim: Any

    def games(self) -> Games:
        games: Games = self.layout.read(self.sheet, self.claim)
        return games


def plan_for(table: TextTable, options: ReadOptions, aliases: Mapping[str, str]) -> Plan | None:
    for name in LAYOUTS:
        layout = import_module(f"{__package__}.{name}")
        sheet, noted = Sheet(table, options, aliases), len(table.notes)
        if claim := layout.claim(sheet):
            sheet.find_facts()
            return Plan(layout, sheet, claim)
        del table.notes[noted:]
    return None


def detect(table: TextTable, options: ReadOptions, aliases: Mapping[str, str]) -> Plan:
    plan = plan_for(table, options, aliases)
    if plan is None and (split := with_pairing_split(Sheet(table, options, aliases))):
        plan = plan_for(split, options, aliases)
    if plan is None:
        raise unrecognised(Sheet(table, options, aliases))
    refuse_golf_backwards(plan.sheet)
    used = {column for columns in plan.sheet.roles.values() for column in columns}
    for role, columns in plan.sheet.given.items():
        if not used.issuperset(columns):
            raise UsageError(f"{table.name} reads as {plan.layout.TITLE}, where {role} is no role. Leave it out.")
    return plan
