"""Games that a table tells more than once: from each side, as logs do, or on a row for each of their parts."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np

from elokit.formats.layouts.outcomes import FIRST, SECOND
from elokit.formats.layouts.results import Results
from elokit.formats.layouts.seats import first_of
from elokit.formats.layouts.sheet import Facts, Sheet, give
from elokit.formats.layouts.sides import Group, Teams
from elokit.formats.tables.table import quoted, recoded
from elokit.formats.vocabulary import tokens
from elokit.model.arrays import Flags, Ints, Labels
from elokit.model.errors import counted, listing

_NONE = np.empty(0, np.intp)
_FEWEST_PAIRS = 6  # Fewer may pair off by chance, unless the table is plainly a log.


class _Telling(NamedTuple):
    player: frozenset[str]
    opponent: frozenset[str]
    result: tuple[float, ...]  # Its outcome and margin, which the other side tells with the opposite sign.
    occasion: tuple[object, ...]

    def mirrored(self) -> _Telling:
        return _Telling(self.opponent, self.player, tuple(-part for part in self.result), self.occasion)


def repeated_rows(sheet: Sheet, teams: Teams, results: Results, kept: Flags) -> Ints:
    """Rows that only repeat the one above, id and all, if no id ever has two results: they are rounds of one game."""
    table, column = sheet.table, sheet.column("game")
    if (
        column is None
        or "id" not in tokens(table.header[column])
        or not isinstance(ids := table.columns[column], Labels)
    ):
        return _NONE
    rows = np.flatnonzero(ids.codes[1:] == ids.codes[:-1]) + 1 if len(ids.values) < 0.8 * len(table) else _NONE
    rows = rows[kept[rows] & kept[rows - 1] & table.test(column, bool)[rows]] if len(rows) else rows
    if len(rows) < _FEWEST_PAIRS:
        return _NONE
    first, second = sheet.players(teams[0][0], teams[1][0]).codes.reshape(2, -1)
    turn = np.where(first < second, 1, -1)  # The sides may change places from row to row.
    told = (
        np.minimum(first, second),
        np.maximum(first, second),
        results.outcome * turn,
        *np.sort(results.scores or [turn * 0], axis=0),
    )
    is_same = np.all([part[rows] == part[rows - 1] for part in told], axis=0)
    if is_same.mean() < 0.97:
        return _NONE
    rows = rows[is_same]
    remedy = f"if each is a game, give {give(game='none')}"
    table.note_rows(f"left out {{}} with the {table.title(column)} and result of the row above; {remedy}", rows, "row")
    return rows


def second_copies(sheet: Sheet, teams: Teams, results: Results, facts: Facts, kept: Flags) -> Ints:
    """If nearly every dated and scored game stands twice, as when each team's list is pasted in, the later rows."""
    if facts.time is None or results.scores is None or "game" in sheet.given:
        return _NONE
    if np.mean(np.bincount(teams[0][0].codes[kept], minlength=1) % 2) > 0.2:
        return _NONE
    rows = np.flatnonzero(kept)
    told: Any = (facts.time, *results.scores, teams[0][0].codes, teams[1][0].codes)
    first = first_of(*(part[rows] for part in told))
    if len(rows) < 2 * _FEWEST_PAIRS or np.mean(np.bincount(first)[first] == 2) < 0.9:
        return _NONE
    order = np.argsort(first, kind="stable")
    copies = np.sort(order[(np.arange(len(rows)) - np.searchsorted(first[order], first[order])) % 2 == 1])
    if (column := sheet.column("game")) is not None:  # Games with ids of their own are rematches.
        ids = sheet.table.texts(column).codes[rows]
        if np.mean(ids[copies] == ids[first[copies]]) < 0.5:
            return _NONE
    sheet.table.note(f"every game stands twice, and counts once. If not, give {give(game='none')}.")
    return np.take(rows, copies)


def second_tellings(
    sheet: Sheet, group: Group, teams: Teams, results: Results, facts: Facts, kept: Flags
) -> tuple[Teams, Ints]:
    """The rows that repeat an earlier one from the opponent's side, and the teams with one spelling for each."""
    table, is_log = sheet.table, group.family == "duel"
    if sheet.given.get("game") == [] or not (is_log or _may_pair_off(sheet, group, results, facts)):
        return teams, _NONE
    repeats, lone = _paired_off(sheet, teams, results, facts, kept)
    named, spellings = teams, _other_spellings(lone) if len(teams[1]) == len(teams[0]) == 1 else {}
    if spellings:
        keepers = {sheet.key(name): name for name in teams[0][0].values}
        whole = {name: keepers[spellings[key]] for name in teams[1][0].values if (key := sheet.key(name)) in spellings}
        named = [teams[0], [recoded(teams[1][0], [whole.get(name, name) for name in teams[1][0].values])]]
        repeats, lone = _paired_off(sheet, named, results, facts, kept)
    # A game against someone who keeps no log of their own can be told only once.
    logged = set(_sides(sheet, named[0], np.flatnonzero(kept)))
    once, twice = sum(telling.opponent in logged or not is_log for telling in lone.elements()), len(repeats)
    if not twice or (once > twice and once > 2) or (not is_log and (once or twice < _FEWEST_PAIRS)):
        return teams, _NONE
    if once:
        raise table.error(
            f"{counted(twice, 'game')} seem to be told twice, once from each side, but {counted(once, 'row')} "
            f"only once. Add the missing rows; or, if each row is a game, give {give(game='none')}.",
            int(repeats[0]),
        )
    if spellings:
        pairs = listing(f"{quoted(short)} for {quoted(name)}" for short, name in whole.items())
        table.note(f"took {pairs}, as their games match.")
    table.note(f"{counted(twice, 'game')} told from both sides counted once each. If not, give {give(game='none')}.")
    return named, repeats


def _may_pair_off(sheet: Sheet, group: Group, results: Results, facts: Facts) -> bool:
    """Votes and return games may mirror each other by right, so there must be dates or scores to go by."""
    is_told = results.scores is not None or (facts.time is not None and group.family != "chess") or "a" in sheet.given
    wins = [np.count_nonzero(results.outcome == side) for side in (FIRST, SECOND)]
    if not is_told or sheet.is_votes or wins[0] != wins[1]:
        return False
    first, second = (np.bincount(sheet.table.texts(side[0]).codes).tolist() for side in group.sides)
    return sorted(first) == sorted(second)


def _paired_off(
    sheet: Sheet, teams: Teams, results: Results, facts: Facts, kept: Flags
) -> tuple[Ints, Counter[_Telling]]:
    """The rows that answer an earlier one, and the tellings that nothing answers."""
    rows = np.flatnonzero(kept)
    marks = [cells.codes[rows].tolist() for cells in facts.labels.values()]
    marks.append([0] * len(rows) if facts.time is None else np.nan_to_num(facts.time[rows]).tolist())
    margins = np.nan_to_num(np.subtract(*results.scores)) if results.scores else results.outcome
    told = zip(results.outcome[rows].tolist(), margins[rows].tolist(), strict=True)
    tellings = map(_Telling, *(_sides(sheet, team, rows) for team in teams), told, zip(*marks, strict=True))
    waiting: Counter[_Telling] = Counter()
    repeats = []
    for row, telling in zip(rows.tolist(), tellings, strict=True):
        if waiting[mirror := telling.mirrored()]:
            waiting[mirror] -= 1
            repeats.append(row)
        else:
            waiting[telling] += 1
    return np.array(repeats, np.intp), +waiting


def _other_spellings(lone: Counter[_Telling]) -> dict[str, str]:
    """Opponents who keep no log, each with the keeper whose unanswered games are most of theirs."""
    keepers, opponents = ({getattr(telling, side) for telling in lone} for side in ("player", "opponent"))
    claimants = defaultdict(set)
    for telling in lone:
        claimants[telling.mirrored()._replace(opponent=frozenset())].add(telling.player)
    votes: dict[frozenset[str], Counter[frozenset[str]]] = defaultdict(Counter)
    for telling in lone:
        if telling.opponent not in keepers:
            votes[telling.opponent].update(claimants[telling._replace(opponent=frozenset())] - opponents)
    games = Counter(telling.opponent for telling in lone)
    best = {short: found.most_common(1)[0] for short, found in votes.items() if found}
    return {min(short): min(name) for short, (name, times) in best.items() if times >= max(2, 0.6 * games[short])}


def _sides(sheet: Sheet, team: list[Labels], rows: Ints) -> list[frozenset[str]]:
    keys = (np.array(sheet.options.naming.keys(member.values), object)[member.codes[rows]] for member in team)
    return list(map(frozenset, zip(*keys, strict=True)))
