"""What front ends ask of a league beyond `League`'s public members. Each call is one transaction."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from elokit.engine import queries
from elokit.engine.explanation import Explanation
from elokit.engine.ratings import Ratings
from elokit.league.handle import Handle, reading, writing
from elokit.league.queries import history, matches
from elokit.league.queries.standings import StoredPools
from elokit.league.queries.view import holder_in
from elokit.league.receipt import Rows
from elokit.league.store import codec, people, seasons
from elokit.league.store.transaction import Transaction
from elokit.league.writes import activities, hiding, players
from elokit.model.game import Game
from elokit.report.results import Results
from elokit.systems.rules import Rules


class PlayerProfile(NamedTuple):
    player: str
    banned: bool
    ratings: Rows  # Their row of the standings in each pool where they have one, with the pool's name.
    hidden: bool


class GameVersion(NamedTuple):
    game: Game
    is_void: bool
    version: str  # Changes whenever either of the others does.


class ExplainedGame(NamedTuple):
    results: Results
    is_void: bool
    explanations: dict[str, Explanation | None]  # By player.


def standings_page(
    league: Handle,
    pool: str | None,
    limit: int,
    offset: int,
    *,
    season: str | None = None,
    if_private: Callable[[], object] | None = None,
) -> queries.StandingsPage:
    """`if_private` may refuse the reader, which saves a busy route from asking first."""
    with reading(league) as tx:
        if if_private and tx.settings["private"]:
            if_private()
        return queries.standings(holder_in(tx, pool, season), limit, offset)


def player_profile(league: Handle, player: str) -> PlayerProfile:
    with reading(league) as tx:
        return _profile(tx, player)


def change_player(
    league: Handle, player: str, *, name: str | None, banned: bool | None, by: str, hidden: bool | None = None
) -> PlayerProfile:
    """Make the changes that are given, all or none."""
    with writing(league, by) as tx:
        if banned is not None:
            activities.ban(tx, player, banned)
        if hidden is not None:
            hiding.hide(tx, player, hidden)
        if name is not None:
            players.rename(tx, player, name)
        return _profile(tx, name or player)


def _profile(tx: Transaction, player: str) -> PlayerProfile:
    id, holder = people.id_of(tx, player), StoredPools(tx)
    rows = [{"pool": pool} | row for pool, row in holder.standings_rows(player, holder.pool_names).items()]
    return PlayerProfile(tx.player_names[id], people.is_banned(tx, id), rows, seasons.is_hidden(tx, id))


def newcomers(league: Handle, names: Sequence[str]) -> list[str]:
    """Those of these names that the league does not know."""
    with reading(league) as tx:
        known = StoredPools(tx).spellings(None, names)
    return [name for name in names if name not in known]


def game_version(league: Handle, id: str) -> GameVersion:
    with reading(league) as tx:
        row = codec.row_of(tx, id)
        version = codec.fingerprint([row.time, row.body, bool(row.void)])
        return GameVersion(codec.decoded(tx, [row])[0], row.void, version)


def explained_game(league: Handle, id: str, pool: str | None, *, most: int, also: str) -> ExplainedGame:
    """A game, with explanations for the `most` players who were placed best, and for the player `also`."""
    with reading(league) as tx:
        row, key = codec.row_of(tx, id), tx.naming.key
        results = history.results_of(tx, [row], pool)
        names = [] if row.void else [seat.player for side in results.game(0).sides for seat in side.seats]
        wanted = [name for at, name in enumerate(names) if at < most or key(name) == key(also)]
        return ExplainedGame(results, row.void, {name: history.explain(tx, name, row.id, pool) for name in wanted})


def latest_results(league: Handle, pool: str | None, limit: int, offset: int = 0, player: str | None = None) -> Results:
    """The latest games, in the order of play. A pool that has none yet stands for all."""
    with reading(league) as tx:
        pool = pool if pool is None or pool in StoredPools(tx).pool_names else None
        return history.results_of(tx, history.latest_rows(tx, player, pool, limit, offset)[::-1], pool)


def ratings_to_match(league: Handle, pool: str | None) -> Ratings:
    """A whole pool as matchmaking needs it, without a replay."""
    with reading(league) as tx:
        return matches.ratings_around(tx, (), pool, None)[0]


def board_rules(league: Handle, name: str) -> Rules:
    with reading(league) as tx:
        return activities.board_named(tx, name)
