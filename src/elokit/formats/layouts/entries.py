"""A row a player, or a team: rows with the same game, or the same date and venue, met each other."""

from __future__ import annotations

import math

import numpy as np

from elokit.formats.cells.numbers import is_blank, number, place, spread
from elokit.formats.cells.words import flag, flags, folded, names
from elokit.formats.layouts.seats import Seats, assembled, first_of, marks, outcome_place, without_lone_players
from elokit.formats.layouts.sheet import Facts, Sheet, give
from elokit.formats.tables.table import quoted
from elokit.formats.vocabulary import is_word, tokens
from elokit.model.arrays import Flags, Floats, Ints, Labels
from elokit.model.games import Games
from elokit.model.times import DAY

TITLE = "a row a player"

_ROWS_COMPARED = 100_000
_OCCASIONS = ("event", "section", "venue", "season", "kind", "stage", "pool")


def claim(sheet: Sheet) -> bool:
    if sheet.find("player") is None:
        return False
    told = {role for role in ("score", "place", "result", "winner") if sheet.given.get(role)}

    def has_figures(column: int) -> bool:
        return sheet.mostly(column, lambda text: any(map(str.isdigit, text)) or number(text) is not None)

    if not told or "place" in told:
        sheet.find("place", has_figures)
    if not told or "score" in told:
        sheet.find("score", has_figures)
    if not told or told & {"result", "winner"}:
        if "winner" in told or (not told and not sheet.candidates("result")):
            sheet.given["result"] = sheet.given.pop("winner", []) or sheet.candidates("winner")[:1]
        if told or "place" not in sheet.roles:
            sheet.find("result", lambda column: "score" not in sheet.roles or _is_outcome(sheet, column))
    for role in ("score", "place"):  # Failing all else, one that is empty or mistyped.
        if not sheet.roles.keys() & {"score", "place", "result"}:
            sheet.find(role)
    if not sheet.roles.keys() & {"score", "place", "result"} and not _find_last_resort(sheet):
        return False
    for role in ("side", "status", "shootout", "neutral"):
        sheet.find(role)
    sheet.find("home", lambda column: sheet.mostly(column, lambda text: _is_home(text) is not None))
    sheet.find("venue")
    _find_division(sheet)
    sheet.is_votes = is_word("voted", sheet.table.header[sheet.roles["player"][0]])
    return True


def _find_last_resort(sheet: Sheet) -> bool:
    """`Finished`, `Profit`, `Net` or `Strokes`; or a `Time`, once the lowest is said to win."""
    for column in sheet.candidates("finished") if "place" not in sheet.given else []:
        if {1, 2} <= (found := set(map(place, sheet.table.sample(column)))) and 0 not in found:
            sheet.roles["place"] = [column]
            return True
    columns = sheet.candidates("profit") + sheet.candidates("net")
    columns += sheet.candidates("duration") if sheet.options.lower_wins else []
    if "score" not in sheet.given and (numeric := list(filter(sheet.is_numeric, columns))):
        sheet.roles["score"] = numeric[:1]
    return "score" in sheet.roles


def _find_division(sheet: Sheet) -> None:
    """Divisions played apart if each has its own first place every time. Otherwise they may be only labels."""
    table = sheet.table
    if sheet.given.keys() & {"venue", "game"} or sheet.candidates("game"):
        return
    for column in [column for column in sheet.candidates("division") if len(table.sample(column)) > 1][:1]:
        if (by_place := sheet.column("place")) is None:
            title = table.header[column]
            table.note(f"players of every {title!r} met each other. If they did not, give {give(venue=title)}.")
            return
        groups = list(zip(*map(table.head, [column, *sheet.candidates("date")[:1]]), strict=True))
        won = {group for group, text in zip(groups, table.head(by_place), strict=True) if place(text) == 1}
        if len(won) >= 0.9 * len(set(groups)):
            sheet.roles.setdefault("venue", []).append(column)


def _is_outcome(sheet: Sheet, column: int) -> bool:
    return sheet.mostly(column, lambda text: outcome_place(text) is not None)


def _is_home(text: str) -> bool | None:
    return is_word("at_home", text) or (False if is_word("away", text) else flag(text))


def read(sheet: Sheet, _: bool) -> Games:
    table, facts = sheet.table, sheet.facts()
    players = sheet.names(sheet.roles["player"][0])
    seats = Seats(row=np.arange(len(table)), game=_games(sheet, facts, sheet.players(players)), names=players)
    absent = _add_results(sheet, seats)
    _add_sides(sheet, seats)
    if "result" in sheet.roles and seats.side is None and not sheet.options.column.keys() & {"result", "winner"}:
        _rank_losers(sheet, seats)
    if (column := sheet.column("home")) is not None:
        seats.home = table.test(column, _is_home)
        if (neutral := sheet.column("neutral")) is not None:
            seats.home &= ~flags(table, neutral)
    if (column := sheet.column("shootout")) is not None:
        seats.shootout = flags(table, column)
        leads = first_of(seats.game, seats.row if seats.side is None else seats.side)
        marked = np.isin(seats.row, leads[seats.shootout])
        table.complain(
            np.flatnonzero(seats.shootout & (seats.in_game(marked) > 1)),
            f"{table.title(column)} marks more than one side. Mark only the winner of the shoot-out.",
        )
    if absent.any():
        table.note_rows("left out {} that did not start", seats.row[absent], "entry/entries")
        seats = without_lone_players(sheet, seats.take(~absent))
    if facts.time is None and not seats.game.any() and (day := sheet.date_in_file_name()) is not None:
        facts.time = np.full(len(table), day)
    return assembled(sheet, seats, facts)


def _add_results(sheet: Sheet, seats: Seats) -> Flags:
    """Fills in places and scores, and gives the rows of those who never started."""
    table = sheet.table
    absent = np.zeros(len(table), bool)
    for role in ("score", "place"):
        if (column := sheet.column(role)) is not None:
            found = marks(sheet, column, are_places=role == "place")
            setattr(seats, role, found.values)
            absent |= found.absent
    if (column := sheet.column("result")) is not None:
        seats.place = _outcome_places(sheet, column, seats)
    if (column := sheet.column("status")) is not None:
        absent |= table.test(column, lambda text: is_word("did_not_start", text))
    if seats.place is not None and seats.score is not None and "place" in sheet.roles and "place" not in sheet.given:
        _check_places(sheet, seats.game, seats.place, seats.score)
    return absent


def _rank_losers(sheet: Sheet, seats: Seats) -> None:
    """If the winners have the best scores, the scores rank the others too."""
    if seats.place is None or seats.score is None or not (won := seats.place == 1).any():
        return
    keys = seats.score if sheet.options.lower_wins else -seats.score
    best = np.full(len(sheet.table), np.inf)
    np.fmin.at(best, seats.game, keys)
    decided = seats.in_game(won) > 0
    is_odd = (won & (keys != best[seats.game])) | (~won & (seats.place != 3)) | np.isnan(keys)
    fits = decided & (seats.in_game(is_odd) == 0)
    if fits.sum() >= 0.8 * decided.sum():
        seats.place = np.where(fits & ~won, 2 + keys - best[seats.game], seats.place)


def _check_places(sheet: Sheet, game: Ints, places: Floats, score: Floats) -> None:
    """A "position" may be a seat and a "rank" a seeding. Real places follow the scores, up or down."""
    table, order = sheet.table, np.lexsort((places[:_ROWS_COMPARED], game[:_ROWS_COMPARED]))
    is_next = (np.diff(game[order]) == 0) & (np.diff(places[order]) > 0)
    falls, rises = (order[1:][is_next & (sign * np.diff(score[order]) > 0)] for sign in (-1, 1))
    odd = rises if len(rises) <= len(falls) else falls
    by_place, by_score = (table.header[sheet.roles[role][0]] for role in ("place", "score"))
    if 5 * len(odd) > len(falls) + len(rises):
        raise table.error(
            f"{by_place!r} and {by_score!r} rank the players differently. "
            f"Choose with {give(place=by_place)} or {give(score=by_score)}.",
            int(odd[0]),
        )
    table.note_rows(f"went by {by_place!r} where {by_score!r} gives another order", np.sort(odd))


def _outcome_places(sheet: Sheet, column: int, seats: Seats) -> Floats:
    """From won, drew and lost; from a mark on the winners alone; or from the winner's name."""
    table, cells = sheet.table, sheet.names(column)
    only_marks = all(flag(text) or is_word("won", text) for text in table.sample(column))
    meanings = [math.nan if is_blank(t) else 1.0 if only_marks else outcome_place(t) for t in cells.values]
    ranks, faulty = spread(meanings, cells)
    if only_marks:
        ranks[np.isnan(ranks)] = 3.0
        ranks[seats.in_game(ranks == 1) == 0] = np.nan
    elif len(faulty):
        both = sheet.players(cells, seats.names).codes
        is_winner = both[: len(table)] == both[len(table) :]
        named = faulty[seats.in_game(is_winner)[faulty] > 0]
        ranks[named] = np.where(is_winner[named], 1.0, 3.0)
        title = table.header[column]
        table.complain(
            np.setdiff1d(faulty, named),
            lambda row: (
                f"{quoted(cells[row])} under {title!r} is not win, draw or loss. Correct it; or, if the "
                f"column holds scores or places, give {give(score=title)} or {give(place=title)}."
            ),
        )
    return ranks


def _add_sides(sheet: Sheet, seats: Seats) -> None:
    if (column := sheet.column("side")) is None:
        return
    table, title = sheet.table, sheet.table.header[column]
    if (side := table.integers(column)) is None:
        cells = folded(names(table, column))
        side = np.where(table.test(column, is_blank), len(cells.values) + seats.row, cells.codes)
    seats.side = side.astype(np.int64)
    if "side" in sheet.given or title.lower() == "side":
        return
    lead = first_of(seats.game, side)
    result = np.nan_to_num(next(values for values in (seats.place, seats.score) if values is not None))
    if 2 * (result != result[lead]).sum() > (lead != seats.row).sum():
        table.note(f"each player is rated alone, as those with the same {title!r} have results of their own.")
        seats.side = None
        del sheet.roles["side"]


def _games(sheet: Sheet, facts: Facts, players: Labels) -> Ints:
    """For each row, the first row of its game: the finest grouping that leaves nobody alone."""
    table = sheet.table
    occasions = [_filled_down(sheet, column) for role in _OCCASIONS for column in sheet.roles.get(role, [])]
    game = [_filled_down(sheet, column) for column in sheet.roles.get("game", [])]
    instants = days = []
    if facts.time is not None and len(table):
        time = facts.time
        if game and np.isnan(time).any():  # A date on one row of a game holds for all its rows.
            run = np.cumsum(np.append(True, game[0][1:] != game[0][:-1])) - 1
            time = np.where(np.isnan(time), np.fmax.reduceat(time, np.flatnonzero(np.diff(run, prepend=-1)))[run], time)
        elif np.isnan(time).any() and not np.isnan(time[0]):
            time = time[_last_filled(sheet, sheet.roles["date"][0])]
        facts.time = time
        instants, days = ([np.floor(np.nan_to_num(time / unit, nan=-1e18)).astype(np.int64)] for unit in (1e-3, DAY))
    everyone: Ints = np.zeros(len(table), np.int64)
    is_vague = bool(game) and "game" not in sheet.given and table.header[sheet.roles["game"][0]].lower() == "id"
    if game and not days and not occasions and not is_vague:
        return first_of(*game)
    choices = [game + days + occasions, game + days, game] if game else []
    if is_vague or not game:  # A bare "id" may be the row's, or the player's.
        choices += [instants + occasions, days + occasions]
    best, fewest, by_game = everyone, math.inf, False
    for keys in choices:
        first = first_of(*keys or [everyone])
        faults = (np.bincount(first) == 1).sum() + _repeats(first, players)
        if faults < fewest:
            best, fewest, by_game = first, faults, bool(game) and any(key is game[0] for key in keys)
        if not faults:
            break
    if "venue" in sheet.roles and "venue" not in sheet.given and len(table) > 1 and np.bincount(best).max() == 1:
        del sheet.roles["venue"]  # At a quiz each team has a table of its own.
        return _games(sheet, facts, players)
    if not by_game:
        sheet.roles.pop("game", None)
        _check_grouping(sheet, best, players)
    return best


def _repeats(first: Ints, players: Labels) -> int:
    """How often a player is in one game again."""
    entries = np.sort(first * len(players.values) + players.codes)
    return int((entries[1:] == entries[:-1]).sum())


def _check_grouping(sheet: Sheet, first: Ints, players: Labels) -> None:
    table = sheet.table
    again = np.flatnonzero((first_of(first, players.codes) != np.arange(len(table))) & table.sound())
    by = [table.title(sheet.roles[role][0]) for role in ("date", *_OCCASIONS) if role in sheet.roles]
    if len(again) and (not sheet.options.skip_bad or not by):
        raise table.error(
            f"{quoted(players[again[0]])} appears again{f' with the same {by[0]}' if by else ''}, and no column "
            f"tells the games apart. Name one with {give(game='HEADER')}, or correct the name.",
            int(again[0]),
        )
    if not by and len(table):
        result = table.title(next(sheet.roles[role][0] for role in ("place", "result", "score") if role in sheet.roles))
        message = f"read the whole file as one game, ranked by {result}."
        numbered = [title for title in table.header if title[-1:].isdigit()]
        if len(rounds := [title for title in numbered if tokens(title)[:-1] == tokens(numbered[0])[:-1]]) > 1:
            span = f"{rounds[0]}..{rounds[-1]}"
            message += f" If its numbered columns are games, not rounds, give {give(score=span)}."
        table.note(message)


def _filled_down(sheet: Sheet, column: int) -> Ints:
    """A column's codes, each blank standing for the value above it if the column is kept that way."""
    if (whole := sheet.table.integers(column)) is not None:
        return whole
    codes = folded(names(sheet.table, column)).codes
    filled = sheet.table.test(column, bool)
    repeats = (filled[1:] & (codes[1:] == codes[:-1])).any()
    return codes if repeats or not filled[:1].any() else codes[_last_filled(sheet, column)]


def _last_filled(sheet: Sheet, column: int) -> Ints:
    table = sheet.table
    filled = table.test(column, bool)
    table.note_rows(f"took an empty {table.title(column)} from the row above", np.flatnonzero(~filled))
    return np.maximum.accumulate(np.where(filled, np.arange(len(table)), 0))
