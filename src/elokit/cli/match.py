"""match."""

from __future__ import annotations

from typing import Annotated

import typer

from elokit.cli.groups import with_groups
from elokit.cli.options import Input, sources_and_names
from elokit.cli.output import Output


@with_groups
def command(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE PLAYER...", help="The results, then those present. Default: all who are ranked."
        ),
    ],
    given: Input,
    output: Output,
    teams: Annotated[int | None, typer.Option("--teams", metavar="N", help="Split everyone into N even teams.")] = None,
    size: Annotated[int | None, typer.Option("--size", metavar="N", help="Rooms of up to N, not pairs.")] = None,
    together: Annotated[
        list[str] | None, typer.Option("--together", metavar="A+B", help="Keep these players together. Repeatable.")
    ] = None,
    apart: Annotated[
        list[str] | None, typer.Option("--apart", metavar="A+B", help="Keep these players apart. Repeatable.")
    ] = None,
    recent: Annotated[
        int, typer.Option("--recent", metavar="N", help="Avoid the opponents of each player's last N games.")
    ] = 3,
    informative: Annotated[
        bool, typer.Option("--informative", help="Only the pair whose comparison would teach the most.")
    ] = False,
) -> None:
    """Fair pairings, rooms or teams from those present."""
    from elokit.matchmaking.match import arranged

    sources, players = sources_and_names(arguments)
    ratings = given.ratings(sources)
    found = arranged(
        ratings,
        players,
        teams=teams,
        size=size,
        together=together or (),
        apart=apart or (),
        recent=recent,
        informative=informative,
    )
    decimals = ratings.rules.decimals
    hidden = ["average"] if teams is None else []
    output.show(found.table, decimals=decimals, formats={"average": f".{max(decimals, 1)}f"}, hidden=hidden, whole=True)
    output.remark(f"\n{found.summary}")
