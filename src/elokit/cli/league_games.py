"""league import, record, amend and void."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

import typer

from elokit.cli.console import say
from elokit.cli.groups import with_groups
from elokit.cli.league_options import Address, GameFacts, Id, Preview, opened, show_moves, show_rows, user
from elokit.cli.options import StartFile
from elokit.cli.output import Output
from elokit.cli.reading_options import Reading
from elokit.model.errors import UsageError, counted

_SIDES = "In finishing order, unless there are scores or places. A team is Ann+Bob."


@with_groups
def import_games(
    address: Address,
    reading: Reading,
    output: Output,
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="SOURCE...", help="Results files, or a league's export.")
    ] = None,
    start: StartFile = None,
    append: Annotated[
        bool, typer.Option("--append", help="The games are all new, even those that look like old ones.")
    ] = False,
    preview: Preview = False,
) -> None:
    """Add the games that the league lacks. A spreadsheet that has grown adds only its new rows."""
    if not sources and start is None:
        raise UsageError("name the results to import, or give starting ratings with --start FILE.")
    with opened(address) as league:
        if not sources:
            receipt, counts = league.set_starts(start, preview=preview, by=user()), "Set the starting ratings"
        else:
            source = sources[0] if len(sources) == 1 else sources
            receipt = league.import_games(
                source, start=start, append=append, preview=preview, by=user(), **reading.given()
            )
            known = len(receipt.ids) - receipt.added
            counts = f"{'Would add' if preview else 'Added'} {counted(receipt.added, 'game')}"
            counts += f" ({known:,} already there)" if known else ""
        for note in receipt.notes:
            say(f"Note: {note}")
        if preview and sources:
            output.remark(f"{counts}.")
        show_moves(league, receipt, output, counts, preview=preview)


@with_groups
def record(
    address: Address,
    sides: Annotated[list[str], typer.Argument(metavar="SIDE SIDE...", help=_SIDES)],
    facts: GameFacts,
    output: Output,
    id: Annotated[str | None, typer.Option("--id", metavar="ID", help="With one, running this twice is safe.")] = None,
) -> None:
    """Add one game, of any date."""

    with opened(address) as league:
        receipt = league.record(facts.game(league, sides), id=id, by=user())
        output.remark(f"Recorded {receipt.id}." if receipt.added else f"{receipt.id} was already recorded.")
        show_rows(league, receipt.changes, output, hidden=["game", "date", "side"])


@with_groups
def amend(
    address: Address,
    id: Id,
    facts: GameFacts,
    output: Output,
    sides: Annotated[list[str] | None, typer.Argument(metavar="SIDE SIDE...", help=_SIDES)] = None,
    preview: Preview = False,
) -> None:
    """Correct a game, or bring back a voided one. Whatever is not given stays as it was."""
    from elokit.league.calls import game_version
    from elokit.league.writes.results import refuse_emptying

    with opened(address) as league:
        stored, entries = game_version(league, id), league.summary().entries
        # Between names since merged, a void game is a game again only with other sides.
        was = stored.game if sides else league.game(id, void=True)
        refuse_emptying(was, pool=facts.pool, date=facts.date)
        game = facts.game(league, sides or (), was)
        receipt = league.amend(id, game, preview=preview, by=user())
        done = f"Amended {id}" if league.summary().entries > entries else f"{id} was already so"
        show_moves(league, receipt, output, done, preview=preview)


@with_groups
def void(address: Address, id: Id, output: Output, preview: Preview = False) -> None:
    """Rate the league as if a game had never been."""
    with opened(address) as league:
        show_moves(league, league.void(id, preview=preview, by=user()), output, f"Voided {id}", preview=preview)


COMMANDS: dict[str, Callable[..., None]] = {"import": import_games, "record": record, "amend": amend, "void": void}
