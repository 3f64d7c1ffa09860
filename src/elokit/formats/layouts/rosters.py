"""A row a game, with everyone who played in one cell: beside the winner, beside a list of results, or in order."""

from __future__ import annotations

import math
import re
from itertools import combinations

import numpy as np

from elokit.formats.cells.kinds import CLOCK, DATE, kind_of_column
from elokit.formats.cells.numbers import is_blank, place
from elokit.formats.layouts.seats import Seats, assembled
from elokit.formats.layouts.sheet import Sheet
from elokit.formats.tables import TEAM_JOINER
from elokit.formats.vocabulary import is_word, tokens
from elokit.model.arrays import Labels
from elokit.model.games import Games

TITLE = "a row a game, with a list of players"

_MARKS = (TEAM_JOINER, "|", ";", ">", ",")  # Where two are used, the earlier parts the sides and the later, team mates.
_BETWEEN = re.compile(rf"\s*[{''.join(_MARKS)}]\s*")
_BETWEEN_FIGURES = re.compile(rf"{_BETWEEN.pattern}|(?<=\d) ?[-–:] ?(?=\d)")


def claim(sheet: Sheet) -> str | None:
    """The marks that part the sides."""
    columns = [*(c for role in ("player", "place", "score") for c in sheet.given.get(role, [])), *sheet.free()[:60]]
    lists = [column for column in columns if sheet.mostly(column, _BETWEEN.search)]
    figures = [column for column in columns if lists and sheet.mostly(column, _is_figures)]
    lists = [column for column in lists if column not in figures]
    people = [{name for text in sheet.table.sample(c, 50) for name in _BETWEEN.split(text)} for c in lists[:9]]
    are_teams = any(2 * len(one & other) > len(one) > 3 for one, other in combinations(people, 2))
    figures = [] if are_teams and not sheet.given and not sheet.candidates("player") else figures
    for players, results in (
        (players, results) for results in figures for players in lists if not _is_one_name(sheet, players)
    ):
        if kind_of_column(sheet.table.sample(results, 9)) not in (DATE, CLOCK) and (
            mark := _parallel(sheet, players, results)
        ):
            ranked = any(
                is_word("place", part) or part.startswith("rank") for part in tokens(sheet.table.header[results])
            )
            is_place = results in sheet.given.get("place", []) or (ranked and "score" not in sheet.given)
            sheet.roles |= {"player": [players], "place" if is_place else "score": [results]}
            return mark
    if len(sheet.given.get("place", ())) == 1 and sheet.given["place"][0] in lists and "player" not in sheet.given:
        sheet.roles["player"] = sheet.given.pop("place")
        return _first_mark(sheet)
    if (
        (roster := sheet.find("player")) is not None
        and sheet.mostly(roster, _BETWEEN.search)
        and (winner := sheet.find("winner")) is not None
    ):
        # "Last, First" is one name if the winner is written that way too.
        whole = set(sheet.table.sample(roster))
        is_one = sheet.mostly(winner, lambda text: text not in whole and (len(text) > 1 or text.isdecimal()))
        return "".join(_MARKS) if is_one else None
    if roster is None and (ordered := [column for column in sheet.candidates("order") if column in lists]):
        sheet.roles["player"] = ordered[:1]
        sheet.table.note(f"the names under {sheet.table.title(ordered[0])} are taken to run from first to last.")
        return _first_mark(sheet)
    return None


def _is_one_name(sheet: Sheet, column: int) -> bool:
    """`Varn, Ilka` beside `3,5` is a name and a number."""
    return all(text.count(",") == 1 and len(_BETWEEN.findall(text)) == 1 for text in sheet.table.sample(column))


def _first_mark(sheet: Sheet) -> str:
    return next(mark for mark in _MARKS if mark in "".join(sheet.table.sample(sheet.roles["player"][0])))


def _is_figures(text: str) -> bool:
    return len(parts := _BETWEEN_FIGURES.split(text)) > 1 and all(place(part) is not None for part in parts)


def _parallel(sheet: Sheet, players: int, results: int) -> str | None:
    """The mark that cuts nearly every list of players into as many sides as there are results."""
    rows = [row for row in zip(*(sheet.table.head(c)[:200] for c in (players, results)), strict=True) if all(row)]
    for mark in _MARKS:
        if sum(names.count(mark) + 1 == len(_BETWEEN_FIGURES.split(figures)) for names, figures in rows) > 0.8 * len(
            rows
        ):
            return mark
    return None


def read(sheet: Sheet, marks: str) -> Games:
    table, facts = sheet.table, sheet.facts()
    role = next((role for role in ("winner", "place", "score") if role in sheet.roles), "player")
    players, said = (sheet.names(sheet.roles[name][0]) for name in ("player", role))

    def listed(cell: str) -> list[str]:
        return [sheet.aliases.get(sheet.key(name), name) for name in _BETWEEN.split(cell.strip()) if name]

    seats, faulty = [], []
    for row in range(len(table)):
        sides = [team for cell in re.split(f"[{marks}]", players[row]) if (team := listed(cell))]
        if (
            results := _results(
                sheet, role, sides, listed(said[row]) if role == "winner" else _BETWEEN_FIGURES.split(said[row])
            )
        ) is None:
            faulty.append(row)
        else:
            seats += [(row, side, name, results[side]) for side, team in enumerate(sides) for name in team]
    mismatch = f"{table.title(sheet.roles[role][0])} does not give one result for each side. Correct it."
    table.complain(
        np.array(faulty, np.intp), lambda row: sheet.no_such_winner(said[row]) if role == "winner" else mismatch
    )
    game, side, result = (
        np.array([seat[part] for seat in seats], kind) for part, kind in ((0, int), (1, int), (3, float))
    )
    found = Seats(row=game, game=game, side=side, names=Labels.of(seat[2] for seat in seats))
    setattr(found, "score" if role == "score" else "place", result)
    return assembled(sheet, found, facts)


def _results(sheet: Sheet, role: str, sides: list[list[str]], said: list[str]) -> list[float] | None:
    """A place or a score for each side, or None if the cell does not fit them."""
    if not any(said):
        return [math.nan] * len(sides)
    if role == "player":
        return list(range(len(sides)))
    if role == "winner":
        won, keys = set(map(sheet.key, said)), [sheet.key(team[0]) for team in sides]
        if not any(map(str.isdecimal, keys)) and won <= set(map(str, range(len(keys) + 1))):  # By position.
            keys = [str(at + ("0" not in sheet.table.sample(sheet.roles["winner"][0]))) for at in range(len(keys))]
        return [2.0 - (key in won) for key in keys] if won <= set(keys) else None
    results = [value for text in said if (value := math.nan if is_blank(text) else place(text)) is not None]
    return results if len(results) == len(said) == len(sides) else None
