"""What the league's commands share: opening one, describing a game, and saying what a write did."""

from __future__ import annotations

import getpass
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from elokit.cli import parsing
from elokit.cli.console import say
from elokit.cli.output import Output
from elokit.model.errors import UsageError, counted, require

if TYPE_CHECKING:
    from elokit.league.league import League
    from elokit.league.receipt import Receipt
    from elokit.model.game import Game, Side

Address = Annotated[str, typer.Argument(metavar="LEAGUE", help="A league's file, or a postgresql:// URL.")]
Player = Annotated[str, typer.Argument(metavar="PLAYER")]
Id = Annotated[str, typer.Argument(metavar="ID", help="As `elokit league log` shows it.")]
Preview = Annotated[bool, typer.Option("--preview", help="Say what would happen, and keep nothing.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]
_LABELS = ("date", "pool", "kind", "stage", "season", "event")


def opened(address: str, **options: Any) -> League:
    """A mistyped name must not make a new league, so only `init` asks to create one."""
    require("sqlalchemy", extra="server", purpose="A league")
    from elokit.league.league import League

    return League.open(address, **{"create": False, **options})


def user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return ""


def _option(name: str, metavar: str | None, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="The game", show_default=False, **more)


@dataclass(frozen=True)
class GameFacts:
    scores: Annotated[str | None, _option("--scores", "3,1", "Each side's score; higher is better.")] = None
    places: Annotated[str | None, _option("--places", "2,1", "Each side's place; 1,1 is a draw.")] = None
    date: Annotated[str | None, _option("--date", "DATE", "A day or an instant.", callback=parsing.checked_date)] = None
    pool: Annotated[str | None, _option("--pool", "NAME", "A separate set of ratings, such as blitz.")] = None
    home: Annotated[str | None, _option("--home", "PLAYER", "A player on the home side.")] = None
    kind: Annotated[str | None, _option("--kind", "TEXT", "The kind of match, such as Friendly.")] = None
    stage: Annotated[str | None, _option("--stage", "TEXT", "Such as Final.")] = None
    season: Annotated[str | None, _option("--season", "TEXT", "For rules that revert between seasons.")] = None
    event: Annotated[str | None, _option("--event", "TEXT", "The tournament or the evening.")] = None
    forfeit: Annotated[bool | None, _option("--forfeit/--played", None, "A forfeit is never rated.")] = None

    def game(self, league: League, typed: Sequence[str], was: Game | None = None) -> Game:
        """A new game; or `was`, with whatever is given put in its place."""
        from elokit.league.handle import naming_of
        from elokit.league.queries.view import lower_wins, teams_named
        from elokit.league.writes import places
        from elokit.model.game import Game

        teams, old, key = teams_named(league, typed), was.sides if was else (), naming_of(league).key
        sides = self._with_result(_seated(teams, old, key) if teams else list(old), old, is_ranking=bool(teams))
        sides = places.by_low_score(sides, lower_wins=lower_wins(league, self.pool or (was.pool if was else None)))
        if self.home is not None:
            sides = [replace(side, home=key(self.home) in map(key, side.players)) for side in sides]
            if not any(side.home for side in sides):
                raise UsageError(f"--home is {self.home!r}, who is not in the game. Name a player on that side.")
        facts = {name: value for name in (*_LABELS, "forfeit") if (value := getattr(self, name)) is not None}
        if self.date:
            facts["date"] = _questioned(league, self.date)
        return replace(was, sides=sides, **facts) if was else Game(sides, **facts, exact_names=naming_of(league).exact)

    def _with_result(self, sides: list[Side], old: Sequence[Side], *, is_ranking: bool) -> list[Side]:
        """With `is_ranking`, the sides were typed, so their order is the result unless something else is."""
        if self.scores is not None:
            sides = [replace(side, score=s) for side, s in zip(sides, self._numbers("scores", len(sides)), strict=True)]
        if self.scores or self.places:
            return [replace(side, place=p) for side, p in zip(sides, self._numbers("places", len(sides)), strict=True)]
        if not is_ranking:
            return sides
        is_in_old_order = [side.place for side in sides] == sorted(side.place or 0 for side in old)
        if is_in_old_order and {side.players for side in sides} != {side.players for side in old}:
            return sides  # Only names are being corrected, so a draw stays a draw.
        ranked = [replace(side, place=place) for place, side in enumerate(sides, start=1)]
        if ranked != sides and any(side.score is not None for side in sides):
            raise UsageError(
                "the game's scores do not fit this finishing order. Give --scores, or --scores '' for none."
            )
        return ranked

    def _numbers(self, name: str, sides: int) -> Sequence[float | None]:
        numbers = parsing.numbers(getattr(self, name) or None, f"--{name}")
        if numbers is not None and len(numbers) != sides:
            raise UsageError(f"--{name} has {counted(len(numbers), 'number')} for {sides} sides. Give one for each.")
        return numbers or [None] * sides


def _questioned(league: League, typed: str) -> Any:
    """A date as the league's clocks have it. If it is unlikely, a person is asked, and a script is told."""
    from elokit.league.dates import doubt
    from elokit.model.zones import typed_in, zone_of

    if why := doubt(league, typed):
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            say(f"Note: {why} If that is a slip, amend the game.")
        elif not typer.confirm(f"{why} Is that right?", err=True):
            raise UsageError("nothing was saved. Give the right --date.")
    return typed_in(typed, zone_of(league.summary().timezone))


def _seated(teams: Sequence[Sequence[str]], old: Sequence[Side], key: Callable[[str], str]) -> list[Side]:
    """A team keeps its old side. A new one takes over the score, place and ground of a side that has gone."""
    from elokit.model.game import Side

    known = {frozenset(map(key, side.players)): side for side in sorted(old, key=lambda side: side.place or 0)}
    kept = [known.pop(frozenset(map(key, team)), None) for team in teams]
    gone = list(known.values()) if len(teams) == len(old) else []
    return [
        side or (replace(gone.pop(0), players=tuple(team), listed=(), played=(), left=()) if gone else Side(team))
        for side, team in zip(kept, teams, strict=True)
    ]


def show_moves(league: League, receipt: Receipt, output: Output, done: str, *, preview: bool = False) -> None:
    moved = receipt.moved
    verb = "would change" if preview else "changed"
    head = "This is a preview, and nothing was kept" if preview else done
    output.remark(f"{head}: {counted(moved.height, 'rating') if moved.height else 'no rating'} {verb}.")
    if moved.height or not output.is_for_people:
        show_rows(league, moved, output)


def show_rows(league: League, table: Any, output: Output, hidden: Sequence[str] = ()) -> None:
    if output.is_for_people:
        print()
    unused = [name for name in table.columns if table[name].null_count() == table.height]
    unused += [] if table["pool"].str.len_chars().sum() else ["pool"]
    output.show(table, decimals=max(league.rules.decimals, 1), hidden=[*hidden, *unused])
