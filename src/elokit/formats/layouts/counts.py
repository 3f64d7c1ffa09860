"""A row a pair, with how often each side won: `model_a, model_b, wins_a, wins_b, ties, both_bad`."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from elokit.formats.layouts.duels import claim_sides, duels, teams_of
from elokit.formats.layouts.outcomes import DRAW, FIRST, SECOND
from elokit.formats.layouts.results import Results
from elokit.formats.layouts.sheet import Sheet
from elokit.formats.layouts.sides import Group, numbered
from elokit.model.arrays import Labels
from elokit.model.games import Games

TITLE = "a row a pair, with counts of wins"

_OUTCOMES = {"wins_a": FIRST, "wins_b": SECOND, "ties": DRAW, "both_bad": DRAW}


def claim(sheet: Sheet) -> Group | None:
    if sheet.given.keys() & {"score_a", "result", "winner"} or (group := claim_sides(sheet)) is None:
        return None
    if not sheet.given.get("wins_a"):
        # Beside a result of the game itself, wins are each side's record so far.
        if sheet.candidates("winner") or sheet.candidates("result") or numbered(sheet, "score", group):
            return None
        sheet.roles |= {role: [c] for role, c in zip(_OUTCOMES, numbered(sheet, "wins", group), strict=False)}
    for role in _OUTCOMES:
        sheet.find(role)
    return group if "wins_a" in sheet.roles and "wins_b" in sheet.roles else None


def read(sheet: Sheet, group: Group) -> Games:
    teams, facts = teams_of(sheet, group), sheet.facts()
    roles = [role for role in _OUTCOMES if role in sheet.roles]
    counts = np.column_stack([sheet.counts(sheet.roles[role][0]) for role in roles])
    kept = sheet.table.sound() & (counts > 0).any(axis=1)
    pairs, kinds = np.nonzero(counts[kept] > 0)
    games = duels(teams, Results(np.zeros(len(kept), np.int8)), facts, kept).take(pairs)
    outcome = np.array([_OUTCOMES[role] for role in roles])[kinds]
    labels = {role: cells for role, cells in games.labels.items() if role != "id"}
    if "both_bad" in roles:
        labels["verdict"] = Labels((kinds == len(roles) - 1).astype(np.int8), ["", "both bad"])
    place = np.column_stack([outcome == SECOND, outcome == FIRST]).ravel().astype(np.int16) + 1
    count = counts[kept][pairs, kinds]
    return replace(games, place=place, count=count if (count > 1).any() else None, labels=labels, number=None)
