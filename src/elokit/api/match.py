"""`elokit.match`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from elokit.api.inputs import AnySource, ratings_for
from elokit.engine.ratings import Ratings
from elokit.matchmaking.arrange import RECENT_GAMES
from elokit.matchmaking.match import arranged
from elokit.model.game import Team
from elokit.model.options import RateKeywords
from elokit.model.table import as_frame
from elokit.systems.loader import RulesSource

if TYPE_CHECKING:
    import polars as pl


def match(
    source: AnySource | Ratings,
    players: Sequence[str] = (),
    rules: RulesSource | None = None,
    *,
    teams: int | None = None,
    size: int | None = None,
    together: Sequence[Team] = (),
    apart: Sequence[Team] = (),
    recent: int = RECENT_GAMES,
    informative: bool = False,
    **options: Unpack[RateKeywords],
) -> pl.DataFrame:
    """Say who should play whom next: fair pairs, unless `teams`, `size` or `informative` asks otherwise.

    Args:
        source: Finished `Ratings`, or whatever `rate` takes.
        players: Who is present. By default, all who are ranked.
        rules: As for `rate`.
        teams: Make this many even teams.
        size: Make rooms of up to this many players.
        together: Groups of names to keep together.
        apart: Groups of names to keep apart.
        recent: How many of each player's latest games not to repeat.
        informative: Give the one pair whose result would teach the most.
        **options: The keywords of `rate`.

    Returns:
        A row for each player. The `team` column numbers the pair, room or team.
    """
    ratings = ratings_for(source, rules, **options)
    found = arranged(
        ratings, players, teams=teams, size=size, together=together, apart=apart, recent=recent, informative=informative
    )
    return as_frame(found.table)
