"""Why a rating moved: the period is run again while its kernel records its terms."""

from __future__ import annotations

import datetime
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from elokit.engine import wording
from elokit.engine.history import seat_values
from elokit.engine.pool import Pool
from elokit.engine.replay import Cursor
from elokit.model.arrays import owners
from elokit.model.errors import UnknownError, did_you_mean, listing
from elokit.model.games import Games
from elokit.model.table import Columns
from elokit.systems.base import RatingRules
from elokit.systems.kernel import ESTABLISHED, GAMES, RATING
from elokit.systems.terms import Term, Terms


@dataclass(frozen=True)
class Line:
    text: str
    points: float | None = None  # None for a fact that bears on the other lines.


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """Why one player's rating moved. `str()` of it is a table to print.

    Attributes:
        game: The game's id. None under a fit, which explains the rating as a whole.
        date: The day of that game, if it has one.
        before: The rating going in, or NaN for none. Where a period holds several games, it covers them all.
        after: The rating coming out.
        summary: One sentence: what the player did, what it was worth, and the chief cause.
        lines: Each has `text` and `points`. The points add up to `change`; a line without any states a fact.
    """

    player: str
    game: str | None
    date: datetime.date | None
    before: float
    after: float
    summary: str
    lines: tuple[Line, ...]

    @property
    def change(self) -> float:
        """`after` less `before`."""
        return self.after - self.before

    def __str__(self) -> str:
        rows = [("" if line.points is None else f"{line.points:+.2f}", line.text) for line in self.lines]
        if self.game is not None:
            before, after = ("unrated" if math.isnan(r) else f"{r:.2f}" for r in (self.before, self.after))
            when = f"game {self.game}" + (f", {self.date}" if self.date else "")
            rows.append(("" if math.isnan(self.change) else f"{self.change:+.2f}", f"{before} → {after} ({when})"))
        return "\n".join([self.summary, "", *(f"{points:>9}  {text}" for points, text in rows)])


class ExplainedSeat(NamedTuple):
    game: int  # An index into `pool.rated`.
    player: int
    explanation: Explanation


def explanation_table(explanation: Explanation) -> Columns:
    """The opening sentence, then a row for each line."""
    lines = (Line(explanation.summary), *explanation.lines)
    same = {name: getattr(explanation, name) for name in ("player", "game", "before", "after")}
    columns: Columns = {name: [None if value != value else value] * len(lines) for name, value in same.items()}
    return columns | {"points": [line.points for line in lines], "text": [line.text for line in lines]}


def explain(pool: Pool, player: str, game: str | int | None = None) -> Explanation:
    """Of the player's game with that id or number, or else of their last."""
    if pool.key(player) not in pool.codes:
        raise UnknownError(f"nobody called {player!r} has played.{did_you_mean(player, pool.games.names)}")
    code = pool.codes[pool.key(player)]
    if not pool.rules.changes_by_game:
        return _of_fit(pool, code)
    if left_out := of_left_out(pool.rules, pool.entered, player, game):
        return left_out
    index = _find(pool.games, code, game)
    if pool.unrated is not None and pool.unrated[index]:
        return _of_unrated(pool, code, index)
    rated_index = index if pool.unrated is None else index - int(pool.unrated[:index].sum())
    cursor = Cursor(pool.replay)
    cursor.advance(pool.replay.period_of(rated_index))
    return next(_of_next_period(cursor, code, rated_index)).explanation


def of_left_out(rules: RatingRules, games: Games, player: str, game: str | int | None) -> Explanation | None:
    """If the player was absent from that game, or is ignored. Without a game: if that is so of all theirs."""
    key, out = games.naming.key(player), rules.left_out(games)
    if out is None or key not in games.player_keys:
        return None
    code = games.player_keys.index(key)
    seats = np.flatnonzero(games.player == code)
    own = owners(games.first_seats)[seats].tolist()
    if game is None:
        missed = own if out[seats].all() else []
    else:
        missed = [index for index in compress(own, out[seats]) if games.id_of(index) == str(game)]
    if not missed:
        return None
    reason = "the rules ignore them" if key in games.naming.keys(rules.ignored) else "they played none of it"
    return Explanation(
        player=games.names[code],
        game=games.id_of(missed[-1]),
        date=games.day_of(missed[-1]),
        before=math.nan,
        after=math.nan,
        summary=f"{games.names[code]} was left out of the game, because {reason}.",
        lines=(Line(f"Left out: {reason}"),),
    )


def explanations(pool: Pool) -> Iterator[ExplainedSeat]:
    """One for each player in each period, at their last game of it."""
    if pool.rules.changes_by_game:
        cursor = Cursor(pool.replay)
        while cursor.position < pool.replay.period_count:
            yield from _of_next_period(cursor)


def _of_next_period(cursor: Cursor, only: int | None = None, at: int | None = None) -> Iterator[ExplainedSeat]:
    """Rates the cursor's next period. Explains everyone at their last game of it, or `only` one player `at` a game."""
    games, rules, terms = cursor.replay.games, cursor.replay.rules, Terms()
    sides, last_game = _appearances(games, cursor.replay.games_of(cursor.position), only)
    cursor.apply_starts(terms)
    before = {player: float(cursor.rows[player, RATING]) for player in sides}
    base = int(games.seat_start[games.side_start[cursor.replay.games_of(cursor.position)[0]]])
    cursor.advance(cursor.position + 1, terms=terms)
    for player, rating in before.items():
        if math.isnan(rating):  # A rating from the event's own paperwork arrives with the period.
            seat = next(seat for seat in games.seats(sides[player][0]) if games.player[seat] == player)
            before[player] = float(cursor.before[seat - base])
    for player in sides:
        game = last_game[player] if at is None else at
        name, own, after = games.names[player], terms.by_player[player], float(cursor.rows[player, RATING])
        change = after - before[player]
        if 0 < (count := cursor.rows[player, GAMES]) <= rules.placement_games and not cursor.rows[player, ESTABLISHED]:
            terms.add(player, "placement", game_count=count, of=rules.placement_games)
        explanation = Explanation(
            player=name,
            game=games.id_of(game),
            date=games.day_of(game),
            before=before[player],
            after=after,
            summary=rules.opening(name, change, own) or wording.opening(games, name, sides[player], change, own),
            lines=_lines(games, rules.phrases, own),
        )
        yield ExplainedSeat(game, player, explanation)


def _appearances(games: Games, period: Iterable[int], only: int | None) -> tuple[dict[int, list[int]], dict[int, int]]:
    """By player: the sides that they were on, and their last game."""
    sides, last_game = defaultdict(list), {}
    for game in period:
        for side in games.sides(game):
            for player in games.player[games.seat_start[side] : games.seat_start[side + 1]].tolist():
                if only in (None, player):
                    sides[player].append(side)
                    last_game[player] = game
    return sides, last_game


def _lines(games: Games, phrases: Mapping[str, str], terms: Sequence[Term]) -> tuple[Line, ...]:
    return tuple(Line(wording.term_text(games, phrases, term), term.points) for term in terms)


def _of_fit(pool: Pool, player: int) -> Explanation:
    name, rating = pool.games.names[player], float(pool.final_rows[player, RATING])
    rules, terms = pool.rules, pool.account(player)
    summary = rules.opening(name, 0.0, terms) or f"{name} is rated {rating:.0f} by a fit to all the games."
    lines = _lines(pool.rated, rules.phrases, terms)
    return Explanation(player=name, game=None, date=None, before=rating, after=rating, summary=summary, lines=lines)


def _of_unrated(pool: Pool, player: int, game: int) -> Explanation:
    games = pool.games
    seats = range(games.first_seats[game], games.first_seats[game + 1])
    rating = float(seat_values(pool).after[next(seat for seat in seats if games.player[seat] == player)])
    names, bots = [games.names[games.player[seat]] for seat in seats], set(map(pool.key, pool.rules.unrated))
    seated = [name for name in names if pool.key(name) in bots]
    reason = f"a game with {listing(seated)} in it counts for nobody" if seated else "it was not played"
    if not seated and (games.forfeit is None or not games.forfeit[game]):
        reason = "only one side is left without the absent and the ignored"
    reason = pool.rules.why_unrated(games, game) or reason
    return Explanation(
        player=games.names[player],
        game=games.id_of(game),
        date=games.day_of(game),
        before=rating,
        after=rating,
        summary=f"{games.names[player]} stayed put: the game was unrated, because {reason}.",
        lines=(Line(f"Unrated: {reason}", 0.0),),
    )


def _find(games: Games, player: int, wanted: str | int | None) -> int:
    """The player's game with that id, or else that number; by default the last that they played."""
    own = np.searchsorted(games.first_seats, np.flatnonzero(games.player == player), "right") - 1
    name = games.names[player]
    if not len(own):
        raise UnknownError(f"{name} played none of these games, so there is no change to explain.")
    if wanted is None:
        played = own if games.forfeit is None or games.forfeit[own].all() else own[~games.forfeit[own]]
        return int(played[-1])
    ids = [games.id_of(game) for game in own.tolist()]
    for known in (ids, [str(number) for number in games.numbers()[own]]):
        if str(wanted) in known:
            return int(own[known.index(str(wanted))])
    raise UnknownError(f"{name} is not in a game {str(wanted)!r}. Their latest games are {listing(ids[::-1])}.")
