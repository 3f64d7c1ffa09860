"""As much of a pool as matchmaking looks at, without a replay."""

from __future__ import annotations

from collections.abc import Sequence

from elokit.engine.job import Job
from elokit.engine.pool import Pool
from elokit.engine.ratings import Ratings
from elokit.league.queries import history
from elokit.league.queries.standings import StoredPools
from elokit.league.store import codec, seasons
from elokit.league.store.transaction import Transaction
from elokit.matchmaking.arrange import MOST_PLAYERS, RECENT_GAMES
from elokit.model.game import team_names
from elokit.model.names import tidy


def ratings_around(
    tx: Transaction, players: Sequence[str], pool: str | None, recent: int | None
) -> tuple[Ratings, list[str]]:
    """The current ratings of these players (or of all) with their latest games, and their names as now spelled."""
    holder = StoredPools(tx, pool)
    known = holder.spellings(pool, team_names(players) if players else ())
    chosen = holder.playing_pool()
    state, rows, needs_all = holder.state(None, ()), set(), holder.rules_of(chosen).needs_whole_pool
    if chosen is not None:
        ids = dict.fromkeys(tx.player_ids[name] for name in known.values())
        state = holder.state_of(chosen, ids if players and not needs_all else None)
        if needs_all:
            rows = set(history.latest_rows(tx, None, chosen, None, 0))
        elif len(state.names) <= MOST_PLAYERS:
            depth = max(recent if isinstance(recent, int) else 0, 2 * RECENT_GAMES)
            rows = {row for name in state.names for row in history.latest_rows(tx, name, chosen, depth, 0)}
    games = codec.decoded(tx, sorted(rows))
    part = Pool(tx.rules_of(chosen or ""), games, state, chosen or "", tx.now, {"state": state})
    return Ratings(Job(games, part.rules, hidden=seasons.hidden_names(tx)), {part.name: part}), [
        known.get(tidy(name), name) for name in players
    ]
