"""As much of a pool as matchmaking looks at, without a replay."""

from __future__ import annotations

from collections.abc import Sequence

from elokit.engine.job import Job
from elokit.engine.pool import Pool, PoolState
from elokit.engine.ratings import Ratings
from elokit.league.queries import history, standings
from elokit.league.store import codec, derived, people
from elokit.league.store.transaction import Transaction
from elokit.matchmaking.arrange import MOST_PLAYERS, RECENT_GAMES
from elokit.model.game import team_names
from elokit.model.names import fold
from elokit.systems.base import FittingRules


def ratings_around(
    tx: Transaction, players: Sequence[str], pool: str | None, recent: int | None
) -> tuple[Ratings, list[str]]:
    """The current ratings of these players (or of all) with their latest games, and their names as now spelled."""
    ids = people.find(tx, team_names(players) if players else ())
    names = [tx.player_names[ids[fold(name)]] if fold(name) in ids else name for name in players]
    chosen, is_fit = standings.playing_pool(tx, pool), isinstance(tx.rules, FittingRules)
    state, rows = PoolState.empty(tx.rules), set()
    if chosen is not None:
        stored = derived.stored_rows(tx, chosen.pool, ids.values() if players and not is_fit else None)
        state = derived.state_of(tx, stored, chosen.state)
        if is_fit:
            rows = set(history.latest_rows(tx, None, chosen.name, None, 0))
        elif len(stored) <= MOST_PLAYERS:
            depth = max(recent if isinstance(recent, int) else 0, 2 * RECENT_GAMES)
            rows = {row for name in state.names for row in history.latest_rows(tx, name, chosen.name, depth, 0)}
    games, name = codec.decoded(tx, sorted(rows)), "" if chosen is None else chosen.name
    part = Pool(tx.rules, games, state, name, tx.now, {"state": state})
    return Ratings(Job(games, tx.rules), {name: part}), names
