"""As much of a pool as matchmaking looks at, without a replay."""

from __future__ import annotations

from collections.abc import Sequence

from elokit.engine.job import Job
from elokit.engine.pool import Pool, PoolState
from elokit.engine.ratings import Ratings
from elokit.league import codec, derived, history, people, standings
from elokit.league.book import Book
from elokit.matchmaking.arrange import MOST_PLAYERS, RECENT_GAMES
from elokit.model.game import team_names
from elokit.model.names import fold
from elokit.systems.base import FittingRules


def ratings_around(
    book: Book, players: Sequence[str], pool: str | None, recent: int | None
) -> tuple[Ratings, list[str]]:
    """The current ratings of these players (or of all) with their latest games, and their names as now spelled."""
    ids = people.find(book, team_names(players) if players else ())
    names = [book.player_names[ids[fold(name)]] if fold(name) in ids else name for name in players]
    chosen, is_fit = standings.playing_pool(book, pool), isinstance(book.rules, FittingRules)
    state, rows = PoolState.empty(book.rules), set()
    if chosen is not None:
        stored = derived.stored_rows(book, chosen.pool, ids.values() if players and not is_fit else None)
        state = derived.state_of(book, stored, chosen.state)
        if is_fit:
            rows = set(history.latest_rows(book, None, chosen.name, None, 0))
        elif len(stored) <= MOST_PLAYERS:
            depth = max(recent if isinstance(recent, int) else 0, 2 * RECENT_GAMES)
            rows = {row for name in state.names for row in history.latest_rows(book, name, chosen.name, depth, 0)}
    games, name = codec.decoded(book, sorted(rows)), "" if chosen is None else chosen.name
    part = Pool(book.rules, games, state, name, book.now, {"state": state})
    return Ratings(Job(games, book.rules), {name: part}), names
