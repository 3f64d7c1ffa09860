"""calc."""

from __future__ import annotations

from typing import Annotated

import typer

from elokit.cli import parsing
from elokit.cli.groups import with_groups
from elokit.cli.options import Details, Kind, Neutral, RulesName, Settings
from elokit.cli.output import Output


@with_groups
def command(
    ratings: Annotated[
        list[str],
        typer.Argument(
            metavar="RATING RATING...",
            help="One for each side, in finishing order unless --scores or --places say otherwise. "
            "A team is 1500+1620; a rating with its deviation is 1500/200.",
        ),
    ],
    output: Output,
    scores: Annotated[str | None, typer.Option(metavar="3,1", help="Each side's score.")] = None,
    places: Annotated[str | None, typer.Option(metavar="2,1", help="Each side's place; equal is a tie.")] = None,
    games: Annotated[str | None, typer.Option(metavar="60,5", help="Games that each has played before.")] = None,
    rules: RulesName = None,
    settings: Settings = None,
    neutral: Neutral = False,
    kind: Kind = None,
    stage: Annotated[str | None, typer.Option(metavar="TEXT", help="The stage, such as final.")] = None,
    details: Details = None,
) -> None:
    """Rate one game from typed ratings, without a file."""
    from elokit.engine.calculator import calculate
    from elokit.engine.job import rating_rules

    chosen = rating_rules(rules or "elo").changed(parsing.settings(settings))
    table = calculate(
        ratings,
        chosen,
        parsing.numbers(scores, "--scores"),
        parsing.numbers(places, "--places"),
        parsing.numbers(games, "--games"),
        neutral,
        {"kind": kind, "stage": stage, "details": parsing.pairs(details, "--details", "length=7")},
    )
    output.show(table, decimals=max(chosen.decimals, 2), whole=True)
