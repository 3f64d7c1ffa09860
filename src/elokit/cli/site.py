"""site."""

from __future__ import annotations

from typing import Annotated

import typer

from elokit.cli import parsing
from elokit.cli.console import clear_progress, say
from elokit.cli.forecast import Ahead
from elokit.cli.groups import with_groups
from elokit.cli.options import Input, Sources
from elokit.model.errors import UsageError
from elokit.report.terminal import printable


@with_groups
def command(
    sources: Sources,
    given: Input,
    ahead: Ahead,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIR", help="A new folder, or that of an earlier site.")
    ],
    title: Annotated[
        str | None, typer.Option("--title", metavar="TEXT", help="The site's name. Default: the league's or file's.")
    ] = None,
) -> None:
    """A website: standings, a page a player, forecasts and the rules."""
    from elokit.api.board import board_for_call
    from elokit.api.board_choice import is_board
    from elokit.api.forecast import forecasts_for_a_site
    from elokit.api.site import site_for_call

    if is_board(sources, given.rules):
        if ahead != Ahead():
            raise UsageError("a forecast needs ratings. Give the league table as --board, and not as --rules.")
        if given.start or given.pool:
            raise UsageError("a board has no starting ratings and no pools. Leave out --start and --pool.")
        settings, reading = parsing.settings(given.settings), given.reading.given()
        counted = board_for_call(sources, given.rules, as_of=given.as_of, settings=settings, reading=reading)
        for note in counted.notes:
            say(f"Note: {note}")
        front_page = site_for_call(counted, output, title=title, origin=sources)
    else:
        ratings, forecasts = given.ratings(sources), None
        if ahead != Ahead():
            forecasts = forecasts_for_a_site(ratings, given.reading.given(), **ahead.given())
            for note in dict.fromkeys(note for forecast in forecasts for note in forecast.notes):
                say(f"Note: {note}")
        front_page = site_for_call(ratings, output, title=title, as_of=given.as_of, forecasts=forecasts, origin=sources)
    clear_progress()
    print(printable(f"Open {front_page} in a browser."))
