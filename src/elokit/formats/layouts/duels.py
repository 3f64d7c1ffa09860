"""A row a game between two sides: winner and loser, a winner named again, two scores, a score string, votes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from elokit.formats.cells.numbers import not_a_number, number_cells
from elokit.formats.cells.words import flag, flags
from elokit.formats.layouts.mirrors import second_tellings
from elokit.formats.layouts.outcomes import DRAW, FIRST, SECOND, UNKNOWN, UNPLAYED, read_outcomes, unknown_outcome
from elokit.formats.layouts.sheet import Facts, Sheet, shared_names
from elokit.formats.layouts.sides import Group, named_sides, numbered
from elokit.formats.tables.table import quoted
from elokit.formats.vocabulary import is_word, sided, words
from elokit.model.arrays import Flags, Floats, Labels, offsets
from elokit.model.errors import counted
from elokit.model.games import Games

TITLE = "a row a game, with two sides"

Teams = list[list[Labels]]  # For each side, a column for each team mate.


@dataclass(eq=False)
class Results:
    outcome: NDArray[np.int8]
    scores: tuple[Floats, Floats] | None = None
    shootout: NDArray[np.int8] | None = None


def claim(sheet: Sheet) -> Group | None:
    if (group := claim_sides(sheet)) is None:
        return None
    given = sheet.given
    if not (given.get("result") or (given.get("winner") and group.family != "outcome")) or given.get("score_a"):
        _find_scores(sheet, group)
    if given.get("score") and "result" not in given:
        given["result"] = given.pop("score")
    if not given.get("score_a") or given.get("winner") or given.get("result"):
        if group.family != "outcome" and (not given.get("result") or given.get("winner")):
            sheet.find("winner")
        sheet.find("result", lambda column: sheet.table.sample(column) or "winner" not in sheet.roles)
    if not {"score_a", "winner", "result"} & set(sheet.roles):
        _find_scores(sheet, group, strict=False)
    if not {"score_a", "winner", "result"} & set(sheet.roles):
        return None
    sheet.find("shootout")
    sheet.find("neutral")
    sheet.find("home", lambda column: _tells_home(sheet, column))
    return group


def claim_sides(sheet: Sheet) -> Group | None:
    group = named_sides(sheet)
    if group is None or len(group.sides) != 2:
        return None
    sheet.roles |= zip(("winner", "loser") if group.family == "outcome" else ("a", "b"), group.sides, strict=True)
    sheet.is_votes = group.is_votes
    return group


def _find_scores(sheet: Sheet, group: Group, *, strict: bool = True) -> None:
    given = sheet.given
    if [] in (given.get("score_a"), given.get("score_b")):
        return
    if not given.keys() & {"score_a", "score_b"} and (columns := numbered(sheet, "score", group, strict=strict)):
        sheet.roles |= {"score_a": columns[:1], "score_b": columns[1:]}
        return
    for column in sheet.free() if "score_b" not in given else []:
        if (header := sided(sheet.table.header[column])) and (header.family, header.what) == ("duel", "score"):
            sheet.roles["score_b"] = [column]
    if sheet.find("score_b") is None or sheet.find("score_a") is None:
        sheet.roles.pop("score_b", None)


def _tells_home(sheet: Sheet, column: int) -> bool:
    if "home" in sheet.table.header[column].lower():
        return True
    values = sheet.table.sample(column)
    return bool(values) and all(any(is_word(kind, text) for kind in ("at_home", "away", "neutral")) for text in values)


def read(sheet: Sheet, group: Group) -> Games:
    table, teams, facts = sheet.table, teams_of(sheet, group), sheet.facts()
    results = _results(sheet, group, teams, facts)
    home = _home(sheet, group, teams)
    if "shootout" in sheet.roles:
        _add_shootouts(sheet, group, teams, results)
    kept = table.sound()
    unplayed = (results.outcome == UNPLAYED) & kept
    sheet.note_unplayed(np.flatnonzero(unplayed))
    kept &= ~unplayed
    for team in teams:
        if byes := [code for code, name in enumerate(team[0].values) if len(name) < 10 and name.lower() in _BYES]:
            rows = np.flatnonzero(np.isin(team[0].codes, byes) & kept)
            table.note_rows(f"skipped {counted(len(rows), 'bye')}", rows)
            kept[rows] = False
    if facts.count is not None:
        kept &= facts.count > 0
    if group.family == "duel":
        kept &= ~second_tellings(sheet, teams, results.outcome, facts, kept)
    return duels(teams, results, facts, kept, home)


_BYES = frozenset(words("bye"))


def teams_of(sheet: Sheet, group: Group) -> Teams:
    return [[sheet.names(column) for column in side] for side in group.sides]


def duels(teams: Teams, results: Results, facts: Facts, kept: Flags, home: Flags | None = None) -> Games:
    """The kept rows as games."""
    rows: Any = slice(None) if kept.all() else np.flatnonzero(kept)
    members = [member for team in teams for member in team]
    names, codes = shared_names(members)
    outcome = results.outcome[rows]
    player = np.empty((len(outcome), len(members)), np.int32)
    for column, member in enumerate(members):
        player[:, column] = codes[column][member.codes[rows]]
    seat_start = counting = np.arange(2 * len(outcome) + 1, dtype=np.int32)
    if len(members) > 2:
        seated = player != (names.index("") if "" in names else -1)
        seat_start = offsets(np.add.reduceat(seated, [0, len(teams[0])], axis=1, dtype=np.int32).ravel())
        player = player[seated]
    place = np.ones((len(outcome), 2), np.int16)
    place[:, 0] += outcome == SECOND
    place[:, 1] += outcome == FIRST
    lines = facts.sheet.table.lines
    # Unbroken line numbers can share the memory of the offsets, which count up too.
    shared = isinstance(lines, range) and isinstance(rows, slice) and lines.stop <= len(counting)
    shootout = None if results.shootout is None or not results.shootout.any() else results.shootout[rows]
    games = Games(
        names=names,
        side_start=counting[::2].copy(),
        seat_start=seat_start,
        player=player.ravel(),
        place=place.ravel(),
        score=results.scores and np.column_stack(results.scores)[rows].ravel(),
        home=None if home is None else home[rows].ravel(),
        shootout=None if shootout is None else np.column_stack([shootout == FIRST, shootout == SECOND]).ravel(),
        **facts.of(rows, counting[lines[0] : lines[-1] + 1] if shared and lines else None),
    )
    return games if isinstance(rows, slice) and len(members) == 2 else games.compacted()


def _results(sheet: Sheet, group: Group, teams: Teams, facts: Facts) -> Results:
    """A named winner decides; scores and result cells must agree with it."""
    stated = [role for role in ("winner", "result") if role in sheet.roles and group.family != "outcome"]
    results = None
    if group.family == "outcome":
        named = np.any([np.array(list(map(bool, m.values)), bool)[m.codes] for team in teams for m in team], axis=0)
        results = Results(np.where(named, FIRST, UNPLAYED).astype(np.int8))
    elif stated:
        results = _stated(sheet, stated[0], group, teams, facts)
    if "score_a" in sheet.roles:
        return _with_scores(sheet, results, _scores(sheet), has_draws=group.family != "outcome")
    assert results is not None
    if "winner" in sheet.roles and "result" in sheet.roles:
        _add_score_text(sheet, group, teams, results, facts)
    return results


def _stated(sheet: Sheet, role: str, group: Group, teams: Teams, facts: Facts) -> Results:
    table, column = sheet.table, sheet.roles[role][0]
    found = read_outcomes(sheet, role, group, teams)
    is_only = "score_a" not in sheet.roles
    if is_only and table.from_pandas and role == "result" and sheet.is_numeric(column):
        table.complain(
            np.flatnonzero(found.outcome == UNPLAYED),
            lambda _: f"{table.title(column)} is NaN. Fill it in, or drop the row.",
        )
    if is_only or role == "winner":
        unknown = np.flatnonzero(found.outcome == UNKNOWN)
        table.complain(unknown, lambda row: unknown_outcome(sheet, role, row, teams))
    _add_forfeits(facts, found.by_row("forfeit"))
    if (both_bad := found.by_row("both_bad")) is not None:
        facts.labels["verdict"] = Labels(both_bad.astype(np.int8), ["", "both bad"])
    results = Results(found.outcome, shootout=found.by_row("shootout"))
    if (first := found.by_row("first")) is not None:
        results.scores = first, found.by_row("second")
        if not is_only:  # Beside two score columns, a score string is detail.
            results.outcome[~np.isnan(first)] = UNKNOWN
        elif group.family == "venue" and group.sides[1][0] < group.sides[0][0]:
            table.note("the away side is written first, so its score is taken to be written first too.")
            results.scores = results.scores[::-1]
            results.outcome[~np.isnan(first)] *= -1
            results.shootout = None if results.shootout is None else -results.shootout
    return results


def _add_forfeits(facts: Facts, forfeits: Flags | None) -> None:
    if forfeits is not None:
        facts.forfeit = forfeits if facts.forfeit is None else facts.forfeit | forfeits


def _scores(sheet: Sheet) -> tuple[Floats, Floats]:
    table, scores = sheet.table, []
    columns = sheet.roles["score_a"] + sheet.roles["score_b"]
    for column in columns:
        values, faulty = number_cells(table, column)
        faulty = np.array([row for row in faulty if not is_word("unplayed", table.cell(column, row))], np.intp)
        table.complain(faulty, lambda row, column=column: not_a_number(table, column, row))  # type: ignore[misc]
        scores.append(values)
    first, second = scores
    table.complain(
        np.flatnonzero((np.isnan(first) != np.isnan(second)) & table.sound()),
        lambda row: (
            f"{table.title(columns[int(np.isnan(second[row]))])} is empty, but the other side has a score. "
            "Fill it in (blank is not 0), or empty both."
        ),
    )
    return first, second


def _with_scores(sheet: Sheet, stated: Results | None, scores: tuple[Floats, Floats], *, has_draws: bool) -> Results:
    table, (first, second) = sheet.table, scores
    outcome = (first > second).astype(np.int8) - (first < second)
    outcome *= -1 if sheet.options.lower_wins else 1
    unscored = np.isnan(first)
    if stated is None:
        outcome[unscored] = UNPLAYED
        return Results(outcome, scores)
    said = stated.outcome
    table.complain(
        np.flatnonzero((said <= FIRST) & (outcome != DRAW) & (said != outcome) & table.sound()),
        lambda row: (
            f"the scores {first[row]:g} and {second[row]:g} contradict the stated result. Correct one; "
            "or give --lower-wins if the lower score wins, or --column score_a=none to do without the scores."
        ),
    )
    level = (np.abs(said) == 1) & (outcome == DRAW) & ~unscored
    what = "a win on a shoot-out" if has_draws else "a draw"
    table.note_rows(f"took a winner at a level score for {what}", np.flatnonzero(level))
    outcome[unscored] = np.where(said[unscored] == UNKNOWN, UNPLAYED, said[unscored])
    return Results(outcome, scores, np.where(level, said, DRAW).astype(np.int8) if has_draws else None)


def _add_score_text(sheet: Sheet, group: Group, teams: Teams, results: Results, facts: Facts) -> None:
    """Beside a named winner: the score where it agrees, be it written for the first side or for the winner."""
    found = read_outcomes(sheet, "result", group, teams)
    _add_forfeits(facts, found.by_row("forfeit"))
    if group.family == "outcome":
        drawn = (found.outcome == DRAW) & (results.outcome == FIRST)
        sheet.table.note_rows(f"{sheet.table.title(sheet.roles['result'][0])} shows a draw", np.flatnonzero(drawn))
        results.outcome[drawn] = DRAW
    blank = results.outcome == UNPLAYED
    results.outcome[blank] = np.where(found.outcome[blank] == UNKNOWN, UNPLAYED, found.outcome[blank])
    if (first := found.by_row("first")) is None:
        return
    second, level = found.by_row("second"), found.outcome == DRAW
    if not (found.outcome == SECOND).any():
        swapped = results.outcome == SECOND
        first, second = np.where(swapped, second, first), np.where(swapped, first, second)
    else:
        differs = ~np.isnan(first) & (found.outcome != results.outcome) & ~level
        sheet.table.note_rows("went by the winner where the score says otherwise", np.flatnonzero(differs))
        first[differs] = second[differs] = np.nan
    level &= ~np.isnan(first) & (np.abs(results.outcome) == 1)
    sheet.table.note_rows("took a winner at a level score for a win on a shoot-out", np.flatnonzero(level))
    results.scores, results.shootout = (first, second), np.where(level, results.outcome, DRAW).astype(np.int8)
    results.outcome[level] = DRAW


def _add_shootouts(sheet: Sheet, group: Group, teams: Teams, results: Results) -> None:
    table, column = sheet.table, sheet.roles["shootout"][0]
    if all(flag(text) is not None for text in table.sample(column)) and not _names_a_side(sheet, column, teams):
        # Yes or no: the winner is told elsewhere.
        flagged = flags(table, column)
        known = np.zeros(len(table), np.int8) if results.shootout is None else results.shootout
        table.complain(
            np.flatnonzero(flagged & (results.outcome == DRAW) & (known == DRAW)),
            lambda _: f"{table.title(column)} does not say who won the shoot-out. Write the winner's name there.",
        )
        decided = flagged & (np.abs(results.outcome) == 1) & (results.scores is None)
        results.shootout = np.where(decided, results.outcome, known).astype(np.int8)
        results.outcome[decided] = DRAW
        return
    winner = read_outcomes(sheet, "shootout", group, teams).outcome
    table.complain(np.flatnonzero(winner == UNKNOWN), lambda row: unknown_outcome(sheet, "shootout", row, teams))
    others = DRAW if results.shootout is None else results.shootout
    results.shootout = np.where(np.abs(winner) == 1, winner, others).astype(np.int8)


def _names_a_side(sheet: Sheet, column: int, teams: Teams) -> bool:
    return any(text in team[0].values for text in sheet.table.sample(column) if text.isalpha() for team in teams)


def _home(sheet: Sheet, group: Group, teams: Teams) -> Flags | None:
    table = sheet.table
    home = np.zeros((len(table), 2), bool)
    if (column := sheet.column("home")) is not None:
        home[:, 0] = table.test(column, lambda text: flag(text) or is_word("at_home", text))
        home[:, 1] = table.test(column, lambda text: is_word("away", text))
        known = home.any(axis=1) | table.test(column, lambda text: flag(text) is False or is_word("neutral", text))
        if not known.all():
            side = read_outcomes(sheet, "home", group, teams).outcome
            by_name = ~known | (
                table.test(column, lambda text: text.lower() in ("a", "b"))
                & table.test(column, lambda text: text.lower() == "b").any()
            )
            home[by_name] = np.column_stack([side == FIRST, side == SECOND])[by_name]
            table.complain(
                np.flatnonzero(~known & (np.abs(side) != 1)),
                lambda row: (
                    f"{quoted(table.cell(column, row))} under {table.title(column)} does not say who is at "
                    "home. Name that side or write home, away or neutral; or give --column home=none."
                ),
            )
    elif group.family in ("outcome", "duel") or sheet.is_votes or "home" in sheet.given:
        return None
    else:
        home[:, 0] = True
    if (neutral := sheet.column("neutral")) is not None:
        home[flags(table, neutral)] = False
    return home
