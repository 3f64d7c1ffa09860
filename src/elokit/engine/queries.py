"""The questions that ratings answer, each written once for ratings in memory and ratings in a database."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from elokit.engine import prediction
from elokit.engine.pool import PoolState
from elokit.engine.standings import Rating, rating_from
from elokit.model.errors import UnknownError, UsageError, listing
from elokit.model.game import Team, team_names
from elokit.model.names import Naming, fold
from elokit.model.remedies import option
from elokit.model.table import Columns
from elokit.systems.base import RatingRules

OVERALL = ""  # The name of the only pool, or of the one that rates every game.


class StateHolder(Protocol):
    """Where ratings are kept: `RatedPools` in memory, or a league's `StoredPools`. A `pool` is an exact name."""

    naming: Naming
    now: float  # When the ratings are read.
    pool_names: Sequence[str]
    chosen: str | None  # The pool that the user asked for, as they spelled it.
    season: str | None  # Where a game goes that names no pool, if that is settled.
    without_pools: str  # The sentence which says that it has none.

    def rules_of(self, pool: str | None) -> RatingRules:
        """Those that rate the pool. With none named, those that divide games into pools."""

    def size(self, pool: str) -> int:
        """How many rows the pool's standings have."""

    def rows(self, pool: str, first: int, last: int) -> Columns:
        """The rows of the pool's standings from `first` up to `last`, counting from 0."""

    def standings_rows(self, player: str, pools: Sequence[str]) -> Mapping[str, Mapping[str, Any]]:
        """The player's row in each of these pools where they have one. A stranger is an error."""

    def playing_pool(self, sides: Sequence[Team]) -> str | None:
        """The pool that would rate a game of these sides; None if it would be that pool's first."""

    def spellings(self, pool: str | None, names: Sequence[str], *, strict: bool = False) -> Mapping[str, str]:
        """The name shown for each of these who could play in the pool. With `strict`, any other is an error."""

    def state(self, pool: str | None, players: Sequence[str]) -> PoolState:
        """At least as much of the pool as a game among these players needs."""


class StandingsPage(NamedTuple):
    table: Columns
    total: int  # The rows of all the pages together.


def pool_named(holder: StateHolder, name: str) -> str:
    for known in holder.pool_names:
        if fold(known) == fold(name):
            return known
    named = [known for known in holder.pool_names if known]
    choices = f"The pools are {listing(named, 20)}." if named else holder.without_pools
    raise UnknownError(f"there is no pool {name!r}. {choices}")


def shown_pools(holder: StateHolder) -> Sequence[str]:
    """The chosen pool; else the overall one, where the rules keep one; else all of them."""
    if holder.chosen is not None:
        return [pool_named(holder, holder.chosen)]
    has_overall = holder.rules_of(None).pool_share() is not None and OVERALL in holder.pool_names
    return [OVERALL] if has_overall else holder.pool_names


def only_pool(holder: StateHolder, candidates: Sequence[str]) -> str:
    """The one candidate; of several, this season's. Otherwise the user must choose."""
    for name in candidates:
        if len(candidates) == 1 or (holder.season is not None and fold(name) == fold(holder.season)):
            return name
    choices = listing(filter(None, candidates or holder.pool_names), 20)
    raise UsageError(f"choose a pool ({option(pool=...)}, or .pool(NAME) of ratings in Python): {choices}.")


def standings(holder: StateHolder, limit: int | None = None, offset: int = 0) -> StandingsPage:
    """Part of the standings. Several pools follow one another, under a `pool` column."""
    sizes = {pool: holder.size(pool) for pool in shown_pools(holder)}
    parts = {pool: holder.rows(pool, *span) for pool, span in spans(sizes, limit, offset).items()}
    return StandingsPage(stacked(parts, names_pools=len(parts) > 1), sum(sizes.values()))


def spans(sizes: Mapping[str, int], limit: int | None, offset: int) -> dict[str, tuple[int, int]]:
    """Which of each pool's rows are on a page, given how many it has."""
    end, found = sum(sizes.values()) if limit is None else offset + limit, {}
    for pool, size in sizes.items():
        found[pool] = min(max(offset, 0), size), min(max(end, offset, 0), size)
        offset, end = offset - size, end - size
    return found


def stacked(tables: Mapping[str, Columns], *, names_pools: bool) -> Columns:
    """These pools' rows, one pool after another."""
    parts = [{"pool": [pool] * len(own["player"])} | own if names_pools else own for pool, own in tables.items()]
    if len(parts) == 1:
        return parts[0]
    names = dict.fromkeys(name for part in parts for name in part)
    return {name: [cell for part in parts for cell in part.get(name, [None] * len(part["player"]))] for name in names}


def rating(holder: StateHolder, player: str) -> Rating:
    rows = holder.standings_rows(player, shown_pools(holder))
    if not rows:
        raise UnknownError(f"{player!r} has played no rated game.")
    return rating_from(rows[only_pool(holder, list(rows))])


def teams_in(sides: Sequence[Team], spellings: Callable[[list[str]], Mapping[str, str]]) -> list[tuple[str, ...]]:
    """Each side's players. 'Ann+Bob' is a team, unless that is somebody's name."""
    whole = spellings([side for side in sides if isinstance(side, str) and "+" in side])
    return [team_names(side.split("+") if isinstance(side, str) and side not in whole else side) for side in sides]


def forecast(
    holder: StateHolder,
    sides: Sequence[Team],
    *,
    neutral: bool,
    newcomers: bool = False,
    details: Mapping[str, str | float] | None = None,
    **labels: str | None,
) -> Columns:
    """Chances and stakes, a row for each side. `labels` are the game's, such as its kind."""
    if len(sides) < 2:
        raise UsageError("a prediction needs at least two sides.")
    share, pool = holder.rules_of(None).pool_share(), holder.playing_pool(sides)
    rules = holder.rules_of(pool)
    roster = pool if share is None else OVERALL
    teams = teams_in(sides, lambda names: holder.spellings(roster, names))
    bots = set(holder.naming.keys(rules.bot_names()))
    people = [name for team in teams for name in team if holder.naming.key(name) not in bots]
    shown = holder.spellings(roster, people, strict=not newcomers)
    teams = [tuple(shown.get(name, name) for name in team) for team in teams]
    rules.refuse_unknown_details(details or {})
    facts = {"pool": pool, "exact_names": holder.naming.exact, "details": details or {}, **labels}
    game = prediction.fixture(teams, holder.now, neutral=neutral, **facts)
    state = holder.state(pool, game.names)
    if share is None or pool == OVERALL:
        return prediction.predict(rules, state, game)
    overall = prediction.pairwise(holder.rules_of(OVERALL), holder.state(OVERALL, game.names), game)
    own = prediction.pairwise(rules, state, game)
    return prediction.predict(rules, state, game, prediction.blended(overall, own, share))
