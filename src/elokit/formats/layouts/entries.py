"""A row a player, or a team: rows with the same game, or the same date and venue, met each other."""

from __future__ import annotations

import math

import numpy as np

from elokit.formats.cells.numbers import is_blank, number, number_cells, place, spread
from elokit.formats.cells.words import flag, flags, folded, names
from elokit.formats.layouts.partners import is_partner, opponents_in
from elokit.formats.layouts.profile import Profile, game_keys, profiles
from elokit.formats.layouts.seats import Seats, assembled, first_of, marks, outcome_place, without_lone_players
from elokit.formats.layouts.sheet import Facts, Sheet, give
from elokit.formats.layouts.sides import named_sides
from elokit.formats.tables import TEAM_JOINER
from elokit.formats.tables.table import quoted
from elokit.formats.vocabulary import is_word, tokens
from elokit.model.arrays import Flags, Floats, Ints, Labels
from elokit.model.games import Games
from elokit.model.remedies import option
from elokit.model.times import DAY

TITLE = "a row a player"

_ROWS_COMPARED = 100_000
_OCCASIONS = ("event", "section", "venue", "season", "kind", "stage", "pool")


def claim(sheet: Sheet) -> bool:
    mates = named_sides(sheet) if sheet.candidates("game") and not sheet.given else None
    if mates and mates.family == "number" and not any(is_word("team", word) for word in mates.stem):
        sheet.roles["player"] = [column for side in mates.sides for column in side]  # A row a team.
    elif sheet.find("player") is None:
        return False
    told = {role for role in ("score", "place", "result", "winner") if sheet.given.get(role)}

    def has_figures(column: int) -> bool:
        return sheet.mostly(column, lambda text: any(map(str.isdigit, text)) or number(text) is not None)

    if not told or "place" in told:
        sheet.find("place", lambda column: has_figures(column) and not _is_unused(sheet, column))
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
    if not sheet.candidates("game") and "game" not in sheet.given and (opponents := opponents_in(sheet)):
        partners = [column for column in sheet.free() if is_partner(sheet.table.header[column])]
        sheet.roles |= {"b": opponents} | ({"a": partners} if partners else {})
    _find_division(sheet)
    _find_key(sheet)
    sheet.is_votes = is_word("voted", sheet.table.header[sheet.roles["player"][0]])
    return True


def _is_unused(sheet: Sheet, column: int) -> bool:
    """Apps write 0 for a rank that nobody gave."""
    cells = sheet.table.head(column)
    return cells.count("0") > len(cells) / (10 if sheet.candidates("winner") else 1.5)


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


def _find_key(sheet: Sheet) -> None:
    """If names come again and no known header tells the games apart, a column's runs of rows may."""
    table, column = sheet.table, sheet.roles["player"][0]
    if sheet.given.keys() & {"game", "venue"} or sheet.candidates("game") or "b" in sheet.roles:
        return
    known = [*sheet.roles.get("venue", []), *(c for role in ("date", *_OCCASIONS) for c in sheet.candidates(role)[:1])]
    rows = [row for row in zip(*(table.head(c)[:400] for c in (column, *known)), strict=True) if all(row)]
    if len(set(rows)) >= 0.9 * len(rows):
        return
    columns = profiles(sheet)
    player = Profile(column, "", table.head(column)[:400])
    for key in game_keys(player, columns)[:1]:
        sheet.given["game"] = [part.at for part in key]
        table.note(f"told the games apart as if given {give(game=sheet.address(*sheet.given['game']))}.")


def _is_outcome(sheet: Sheet, column: int) -> bool:
    return sheet.mostly(column, lambda text: outcome_place(text) is not None)


def _is_home(text: str) -> bool | None:
    return is_word("at_home", text) or (False if is_word("away", text) else flag(text))


def read(sheet: Sheet, _: bool) -> Games:
    table, facts = sheet.table, sheet.facts()
    players, *mates = map(sheet.names, sheet.roles["player"])
    if mates:
        players = Labels.of(TEAM_JOINER.join(one[row] for one in (players, *mates)) for row in range(len(table)))
    meeting, side = _meetings(sheet) if "b" in sheet.roles else ([], None)
    games = _games(sheet, facts, sheet.players(players), meeting)
    seats = Seats(row=np.arange(len(table)), game=games, names=players, side=side)
    absent = _add_results(sheet, seats)
    _add_sides(sheet, seats)
    if "result" in sheet.roles and "side" not in sheet.given and not sheet.options.column.keys() & {"result", "winner"}:
        _rank_losers(sheet, seats)
    if "result" in sheet.roles and seats.side is None and seats.score is None and "side" not in sheet.given:
        _join_winners(sheet, seats)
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
    seats, absent = _with_one_entry_each(sheet, seats, absent)
    if absent.any():
        table.note_rows("left out {} that did not start", seats.row[absent], "entry/entries")
        seats = without_lone_players(sheet, seats.take(~absent))
    if "result" in sheet.roles and "game" in sheet.roles:
        seats = _with_opponents(sheet, seats)
    if facts.time is None and not seats.game.any() and (day := sheet.date_in_file_name()) is not None:
        facts.time = np.full(len(table), day)
    return assembled(sheet, seats, facts)


def _meetings(sheet: Sheet) -> tuple[list[Ints], Ints]:
    """Where each row names its opponents: keys that the rows of one meeting share, and each row's side."""
    ours = sheet.roles["player"] + sheet.roles.get("a", [])
    everyone = sheet.players(*map(sheet.names, ours + sheet.roles["b"]))
    codes = everyone.codes.reshape(-1, len(sheet.table))
    is_bye = np.array([is_word("bye", name) for name in everyone.values])[codes].any(axis=0)
    sheet.table.note_rows("skipped {} with a bye", np.flatnonzero(is_bye), "row")
    sheet.table.bad = is_bye | ~sheet.table.sound()
    met = list(np.sort(codes, axis=0))
    order = np.argsort(own := first_of(*met, codes[0]), kind="stable")
    rematch = np.empty_like(order)  # How often the row's player has had this meeting before.
    rematch[order] = np.arange(len(order)) - np.searchsorted(own[order], own[order])
    return [*met, rematch], codes[: len(ours)].min(axis=0)


def _with_one_entry_each(sheet: Sheet, seats: Seats, absent: Flags) -> tuple[Seats, Flags]:
    """One who is placed twice in a race, as by taking over a car, keeps the better place."""
    players = sheet.players(seats.names)
    if "game" in sheet.roles or "place" not in sheet.roles or seats.place is None or not _repeats(seats.game, players):
        return seats, absent
    order = np.argsort(np.where(absent, np.nan, seats.place), kind="stable")
    again = np.sort(order[first_of(seats.game[order], players.codes[order]) != np.arange(len(order))])
    again = again[seats.in_game(seats.place == 1)[again] < 2]  # With two winners, these may be two games.
    sheet.table.note_rows("kept only the better place of a player who is in a game twice", again)
    return seats.take(kept := np.setdiff1d(seats.row, again)), absent[kept]


def _with_opponents(sheet: Sheet, seats: Seats) -> Seats:
    """A log of plays also holds those played alone or all on one side, and those that nobody won."""
    assert seats.place is not None
    leads = first_of(seats.game, seats.row if seats.side is None else seats.side) == np.arange(len(seats.row))
    is_shared = (seats.in_game(seats.place != 1) == 0) & (
        seats.side is None or seats.in_game(leads) == seats.in_game(seats.row >= 0)
    )
    idle = (seats.in_game(leads) == 1) | (seats.in_game(seats.place != 3) == 0) | is_shared
    if not idle.any() or idle.all():
        return seats
    sheet.table.note_rows("skipped {} without both a winner and a loser", np.unique(seats.game[idle]), "game")
    return seats.take(~idle)


def _add_results(sheet: Sheet, seats: Seats) -> Flags:
    """Fills in places and scores, and gives the rows of those who never started."""
    table = sheet.table
    absent = np.zeros(len(table), bool)
    for role in ("score", "place"):
        if (column := sheet.column(role)) is not None and role == "score" and "result" in sheet.roles:
            seats.score, strange = number_cells(table, column)
            absent |= table.test(column, lambda text: is_word("did_not_start", text)) if len(strange) else False
            table.note_rows(f"went by the result alone where {table.title(column)} is no number", strange)
        elif column is not None:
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
    if seats.side is not None:  # A team has one place.
        alone = seats.in_game(first_of(seats.game, seats.side) != seats.row) == 0
        fits, decided = fits & alone, decided & alone
    if fits.sum() >= 0.8 * decided.sum():
        seats.place = np.where(fits & ~won, 2 + keys - best[seats.game], seats.place)


def _join_winners(sheet: Sheet, seats: Seats) -> None:
    """Where most games have several winners and no draws, they won together."""
    assert seats.place is not None
    won, lost = seats.in_game(seats.place == 1), seats.in_game(seats.place == 3)
    if len(won) and not (seats.place == 2).any() and np.mean((won > 1) & (lost > 0)) > 0.6:
        seats.side = (seats.place != 1).astype(np.int64)
        sheet.table.note(
            f"took each game's winners for one team, and its losers for the other. If not, give {give(side='none')}."
        )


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
    if "result" in sheet.roles:  # A team that has both winners and losers was none.
        seats.side = np.where(seats.in_game(result != result[lead]) > 0, seats.row, seats.side)
    elif 2 * (result != result[lead]).sum() > (lead != seats.row).sum():
        table.note(f"each player is rated alone, as those with the same {title!r} have results of their own.")
        seats.side = None
        del sheet.roles["side"]


def _games(sheet: Sheet, facts: Facts, players: Labels, meeting: list[Ints]) -> Ints:
    """For each row, the first row of its game: the finest grouping that leaves nobody alone."""
    table = sheet.table
    occasions = [_filled_down(sheet, column) for role in _OCCASIONS for column in sheet.roles.get(role, [])]
    game = [_filled_down(sheet, column) for column in sheet.roles.get("game", [])]
    game = [first_of(*game)] if len(game) > 1 else game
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
        first = first_of(*keys + meeting or [everyone])
        faults = (np.bincount(first) == 1).sum() + _repeats(first, players)
        if faults < fewest:
            best, fewest, by_game = first, faults, bool(game) and any(key is game[0] for key in keys)
        if not faults:
            break
    if "venue" in sheet.roles and "venue" not in sheet.given and len(table) > 1 and np.bincount(best).max() == 1:
        del sheet.roles["venue"]  # At a quiz each team has a table of its own.
        return _games(sheet, facts, players, meeting)
    if fewest and _repeats(best, players):
        best = _in_blocks(sheet, best, players)
    if not by_game:
        sheet.roles.pop("game", None)
        _check_grouping(sheet, best, players)
    return best


def _in_blocks(sheet: Sheet, first: Ints, players: Labels) -> Ints:
    """Games that only an empty row sets apart, or that each begin with their winner or with the same player."""
    table, column = sheet.table, sheet.column("place")
    starts = {"an empty row": np.diff(table.line_numbers(), prepend=0) > 1}
    if column is not None:
        won = table.test(column, lambda text: place(text) == 1)
        starts["first place"] = won & ~np.roll(won, 1)
    returns = players.codes == players.codes[first]
    if _repeats(first, players) >= 2 * np.count_nonzero(returns & (first != np.arange(len(first)))):  # Not alone.
        starts["the return of the first name"] = returns
    if (column := sheet.column("score")) is not None:  # The same scores again are a game pasted twice.
        pasted = len(first) - len(np.unique(first_of(first, players.codes, table.texts(column).codes)))
        if 2 * pasted > _repeats(first, players):
            starts.pop("the return of the first name", None)
    for what, opens in starts.items():
        blocks = first_of(first, np.cumsum(opens))
        if opens[1:].any() and not _repeats(blocks, players) and 1 not in np.bincount(blocks):
            table.note(f"took {what} for the start of each game.")
            return blocks
    return first


def _repeats(first: Ints, players: Labels) -> int:
    """How often a player is in one game again."""
    entries = np.sort(first * len(players.values) + players.codes)
    return int((entries[1:] == entries[:-1]).sum())


def _check_grouping(sheet: Sheet, first: Ints, players: Labels) -> None:
    table = sheet.table
    again = np.flatnonzero((first_of(first, players.codes) != np.arange(len(table))) & table.sound())
    by = [table.title(sheet.roles[role][0]) for role in ("date", *_OCCASIONS) if role in sheet.roles]
    is_slip = by and "place" in sheet.roles and 10 * len(again) <= len(table)
    if len(again) and not is_slip and (not sheet.options.skip_bad or not by):
        raise table.error(
            f"{quoted(players[again[0]])} appears again{f' with the same {by[0]}' if by else ''}, and no column "
            f"tells the games apart. Name one with {give(game='HEADER')}, or correct the name."
            + f" {option(skip_bad=True)} leaves such games out."
            * bool(by),
            int(again[0]),
        )
    if not by and len(table) and not first.any():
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
