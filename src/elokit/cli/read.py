"""`elokit read`: how a file was understood."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from elokit.cli.console import say
from elokit.cli.groups import with_groups
from elokit.cli.options import RulesName, Sources
from elokit.cli.output import Output
from elokit.cli.reading_options import Reading
from elokit.model.errors import counted, listing

if TYPE_CHECKING:
    from elokit.formats.games_in_table import Understanding


@with_groups
def command(
    sources: Sources,
    reading: Reading,
    output: Output,
    rules: RulesName = None,
    near_matches: Annotated[
        bool, typer.Option("--near-matches", help="List names that may be one player, as a file for --alias.")
    ] = False,
) -> None:
    """How a file was understood.

    A row for each player in each game. A higher score always wins.
    """
    from elokit.api.inputs import read
    from elokit.formats import spellings
    from elokit.formats.jobs import is_league
    from elokit.formats.listing import listing_of
    from elokit.formats.sources import read_sources
    from elokit.model.reading import ReadOptions
    from elokit.systems import loader

    if any(map(is_league, sources)):
        games = read(sources, **reading.given())
    else:
        saved = ReadOptions() if rules is None else loader.rules(rules).read
        games, files = read_sources(sources, saved.updated(reading.given()))
        for file in files:
            _describe(file)
    for note in games.notes:
        say(f"Note: {note}")
    if near_matches:
        pairs = spellings.near_matches(games)
        output.show({"alias": [alias for alias, _ in pairs], "player": [player for _, player in pairs]}, whole=True)
    else:
        output.show(listing_of(games), formats={"score": "g"})


def _describe(file: Understanding) -> None:
    say(f"{file.name}: {file.layout}; {counted(len(file.games), 'game')}, {counted(len(file.games.names), 'player')}.")
    for role, headers in file.roles.items():
        say(f"  {role:<12} {listing(headers, 8)}")
    if file.ignored:
        say(f"  {'ignored':<12} {listing(file.ignored, 8)}")
