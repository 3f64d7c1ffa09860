"""queue."""

from __future__ import annotations

from typing import Annotated

import typer

from elokit.cli.groups import with_groups
from elokit.cli.options import Input, sources_and_names
from elokit.cli.output import Output
from elokit.model.errors import UsageError, counted


@with_groups
def command(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE PARTY...", help="The results, then each party and the seconds it has waited: Ann+Bob=30."
        ),
    ],
    given: Input,
    output: Output,
    team_size: Annotated[int, typer.Option("--team-size", metavar="N", help="The players on each team.")] = 1,
    teams: Annotated[int, typer.Option("--teams", metavar="N", help="The teams in each game.")] = 2,
    tolerance: Annotated[
        float, typer.Option("--tolerance", metavar="POINTS", help="The widest gap in rating, before any waiting.")
    ] = 100,
    widen: Annotated[
        float, typer.Option("--widen", metavar="POINTS", help="What that gap grows by for each second waited.")
    ] = 5,
    max_tolerance: Annotated[
        float | None, typer.Option("--max-tolerance", metavar="POINTS", help="The most that it can grow to.")
    ] = None,
) -> None:
    """Full games from those who are waiting, with parties kept together."""
    from elokit.engine.ratings import rated_pools
    from elokit.matchmaking.queue import QueueTerms, games_from, parties_in

    terms = QueueTerms(team_size=team_size, teams=teams, tolerance=tolerance, widen=widen, max_tolerance=max_tolerance)
    sources, parties = sources_and_names(arguments)
    if not parties:
        raise UsageError("nobody is waiting. Name each party after the results, such as Ann=30 Bob+Cy=5.")
    waiting = [_entry(party) for party in parties]
    ratings = given.ratings(sources)
    holder = rated_pools(ratings)
    table = games_from(parties_in(holder, waiting), terms, holder.naming)
    formats = {"average": ".1f", "waited": "g", "tolerance": ".0f"}
    output.show(table, decimals=ratings.rules.decimals, formats=formats, whole=True)
    games, left = len(set(table["game"]) - {None}), table["game"].count(None)
    output.remark(f"\n{counted(games, 'game')}, and {counted(left, 'player')} left waiting.")


def _entry(text: str) -> tuple[str, float]:
    party, mark, seconds = text.rpartition("=")
    try:
        return (party, float(seconds)) if mark else (text, 0.0)
    except ValueError:
        raise UsageError(f"{text!r:.80} does not end in a number of seconds. Write it as {party:.80}=30.") from None
