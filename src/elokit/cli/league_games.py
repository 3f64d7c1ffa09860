"""league record, amend and void."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

import typer

from elokit.cli.groups import with_groups
from elokit.cli.league_options import Address, GameFacts, Id, Preview, opened, show_moves, show_rows, user
from elokit.cli.output import Output

_SIDES = "In finishing order, unless there are scores or places. A team is Ann+Bob."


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


COMMANDS: dict[str, Callable[..., None]] = {"record": record, "amend": amend, "void": void}
