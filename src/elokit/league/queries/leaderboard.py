"""The standings as a game shows them: a page, the rows around a player, or a list of friends."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from elokit.engine import queries
from elokit.engine.memory import RatedPools
from elokit.league.queries.ranks import Ranks, WholeTable
from elokit.league.queries.standings import StoredPools
from elokit.league.receipt import Rows
from elokit.league.store import people
from elokit.league.store.transaction import Transaction
from elokit.league.writes import display
from elokit.model.errors import UnknownError, UsageError
from elokit.model.game import team_names
from elokit.model.table import Columns, row_count

AROUND_ROWS = 11


class Leaderboard(NamedTuple):
    table: Columns
    total: int
    offset: int  # How many rows come before these.


def leaderboard(
    tx: Transaction,
    holder: StoredPools | RatedPools,
    limit: int | None,
    offset: int,
    around: str | None = None,
    players: Sequence[str] | None = None,
) -> Leaderboard:
    """Rows of the standings, with `display_name` and `percentile`."""
    pools = queries.shown_pools(holder)
    ranks = {pool: _ranks_in(holder, pool) for pool in pools}
    if around is not None:
        if offset or players is not None:
            raise UsageError("`around` chooses the rows by itself. Leave out the offset and the list of players.")
        pool, row = _find(tx, holder, ranks, around)
        count, total = AROUND_ROWS if limit is None else limit, holder.size(pool)
        offset = max(min(row - count // 2, total - count), 0)
        parts = {pool: ranks[pool].rows(offset, min(offset + count, total))}
    elif players is not None:
        ids = people.find(tx, team_names(players) if players else ()).values()
        parts = {pool: ranks[pool].rows_of({id: tx.player_names[id] for id in ids}) for pool in pools}
        total = sum(map(row_count, parts.values()))
    else:
        sizes = {pool: holder.size(pool) for pool in pools}
        parts = {pool: ranks[pool].rows(*span) for pool, span in queries.spans(sizes, limit, offset).items()}
        total = sum(sizes.values())
    parts = {pool: _with_details(tx, part, ranks[pool].ranked) for pool, part in parts.items()}
    table = queries.stacked(parts, names_pools=len(pools) > 1)
    if players is not None:
        table = {name: cells[offset:][:limit] for name, cells in table.items()}
    return Leaderboard(table, total, offset)


def _ranks_in(holder: StoredPools | RatedPools, pool: str) -> Ranks:
    return holder.ranks(pool) if isinstance(holder, StoredPools) else WholeTable(holder.tables[pool], holder.naming)


def _find(tx: Transaction, holder: queries.StateHolder, ranks: dict[str, Ranks], player: str) -> tuple[str, int]:
    """The one pool whose table has the player, and their row in it."""
    id = people.id_of(tx, player)
    rows = {pool: row for pool, own in ranks.items() if (row := own.row_number(id, tx.player_names[id])) is not None}
    if not rows:
        raise UnknownError(f"{player!r} is not in these standings: they are hidden, or have no rating here.")
    pool = queries.only_pool(holder, list(rows))
    return pool, rows[pool]


def _with_details(tx: Transaction, table: Columns, ranked: int) -> Columns:
    shown = display.names_shown(tx, table["player"])
    return table | {
        "display_name": [shown.get(name) for name in table["player"]],
        "percentile": [rank and 100 * (ranked - rank + 1) / ranked for rank in table["rank"]],
    }


def with_ranks(tx: Transaction, seats: Rows) -> Rows:
    """Rows of a history, each with its player's present `rank` and `tier`."""
    names: dict[str, set[str]] = defaultdict(set)
    for seat in seats:
        names[seat["pool"]].add(seat["player"])
    holder, found = StoredPools(tx), {}
    for pool, own in names.items():
        wanted = {tx.player_ids[name]: name for name in own if name in tx.player_ids}
        table = holder.ranks(pool).rows_of(wanted, brief=True)
        for row, name in enumerate(table["player"]):
            found[pool, name] = {"rank": table["rank"][row], "tier": table["tier"][row] if "tier" in table else None}
    return [seat | found.get((seat["pool"], seat["player"]), {"rank": None, "tier": None}) for seat in seats]
