"""rules."""

from __future__ import annotations

from typing import Annotated

import typer

from elokit.cli import parsing
from elokit.cli.groups import with_groups
from elokit.cli.options import Settings
from elokit.cli.output import Format, Output
from elokit.model.errors import UsageError


@with_groups
def command(
    output: Output,
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="A preset, a rules file or a league.", show_default=False)
    ] = None,
    settings: Settings = None,
    words: Annotated[bool, typer.Option("--words", help="Say the rules in plain words.")] = False,
) -> None:
    """List the presets, or print one as a TOML file to copy and edit."""
    from elokit.api.inputs import opened
    from elokit.formats.jobs import open_league_in
    from elokit.model.atomic import replacing
    from elokit.systems.loader import presets, rules

    if name is None:
        if settings or words:
            raise UsageError("name the rules too, as in: elokit rules elo --set k=20")
        output.show(presets(), whole=True)
        return
    if output.format is not Format.TABLE or not (output.output or ".toml").lower().endswith(".toml"):
        raise UsageError("rules are written as TOML. Leave out --format, and give -o a name ending in .toml.")
    with opened(name) as ready:
        league = open_league_in(ready)
        chosen = rules(name if league is None else league.rules).changed(parsing.settings(settings))
    if output.output is not None:
        with replacing(output.output) as draft:
            draft.write_text(chosen.to_toml(), encoding="utf-8")
    if words or output.output is None:
        Output().remark("\n".join(chosen.in_words()) if words else chosen.to_toml().rstrip())
