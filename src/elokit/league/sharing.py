"""Games that wait to be recorded at the same time share a transaction, and so one flush to disk."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from elokit.league.errors import StorageError
from elokit.league.handle import Handle, writing
from elokit.league.queries.leaderboard import with_ranks
from elokit.league.receipt import Receipt, Rows
from elokit.league.store import ranking
from elokit.league.store.transaction import Transaction
from elokit.league.writes import places, results
from elokit.model.game import Game, team_names
from elokit.model.games import Games


class Sending(NamedTuple):
    """One writer's games, to be recorded all or none."""

    games: Sequence[Game]
    by: str = ""


def record(league: Handle, sending: Sending, *, preview: bool = False) -> Receipt:
    """Record these games, along with those of any other threads that are waiting to."""
    if preview:
        with writing(league, preview=True) as tx:
            return _alone(tx, sending)
    return league._recorders.join(sending, lambda every: record_together(league, every, one_replay=False))


def record_together(league: Handle, every: Sequence[Sending], *, one_replay: bool) -> list[Receipt | Exception]:
    """Each writer's receipt or error, once all that was accepted is on disk.

    With `one_replay` the games are also rated in one go, so a receipt cannot say whom its own games `moved`.
    Its changes then have each player's `rank` and `tier`.
    """
    if not every:
        return []
    try:
        with writing(league) as tx:
            return [*(_merged(tx, every) if one_replay else (_alone(tx, each) for each in every))]
    except Exception as error:
        if len(every) == 1 or isinstance(error, StorageError):
            return [error] * len(every)
    halves = every[: len(every) // 2], every[len(every) // 2 :]  # Nothing was kept. Halving finds whose fault it was.
    return [outcome for half in halves for outcome in record_together(league, half, one_replay=one_replay)]


def _alone(tx: Transaction, sending: Sending) -> Receipt:
    tx.author = _author(sending.by)
    return results.record(tx, _checked(tx, sending.games))


def _merged(tx: Transaction, every: Sequence[Sending]) -> list[Receipt]:
    names = {by: _author(by) for by in {each.by for each in every}}
    games = _checked(tx, [game for each in every for game in each.games])
    whole, fresh = results.record_each(tx, games, [names[each.by] for each in every for _ in each.games])
    seats: dict[str, Rows] = defaultdict(list)
    ranking.keep_up(tx)
    for row in with_ranks(tx, whole._seats):
        seats[row["game"]].append(row)
    receipts, first = [], 0
    for each in every:
        own = range(first, first := first + len(each.games))
        ids = whole.ids[own.start : own.stop]
        changes = [row for id in dict.fromkeys(ids) for row in seats[id]]
        receipts.append(Receipt(ids, len(fresh.intersection(own)), _seats=changes))
    return receipts


def _checked(tx: Transaction, games: Sequence[Game]) -> Games:
    is_low = {pool: tx.lower_wins(pool) for pool in {game.pool for game in games}}
    for game in games:
        places.check(game.sides, lower_wins=is_low[game.pool])
    return Games.of(games, exact_names=tx.naming.exact)


def _author(by: str) -> str:
    return by and team_names([by])[0]
