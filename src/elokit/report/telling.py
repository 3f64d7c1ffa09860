"""One game in words and figures, ready for a page."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable
from typing import NamedTuple

from elokit.model.errors import listing

_LETTERS = r"\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT = re.compile(rf"[{_LETTERS}](?:[{_LETTERS} \u200c'.-]*[{_LETTERS}])?")


class Seat(NamedTuple):
    player: str
    after: float
    change: float  # NaN unless it is this game's own.
    period: str = ""  # The change of a period of several games, in words.


class SideResult(NamedTuple):
    place: int
    score: str
    seats: list[Seat]
    won_shootout: bool = False


class GameResult(NamedTuple):
    id: str
    date: datetime.date | None
    label: str
    sides: list[SideResult]
    pool: str = ""
    is_forfeit: bool = False
    times: int = 1  # How many like games it stands for.

    @property
    def is_unplayed(self) -> bool:
        """Nobody turned up."""
        return self.is_forfeit and all(side.place == 1 for side in self.sides)

    @property
    def remark(self) -> str:
        """What places and scores do not tell."""
        shootout = [isolated(listing([s.player for s in side.seats], 3)) for side in self.sides if side.won_shootout]
        remarks = ["Both forfeited" if len(self.sides) == 2 else "All forfeited"] * self.is_unplayed
        remarks += ["Won by forfeit"] * (self.is_forfeit and not self.is_unplayed)
        remarks += [f"{name} won the shoot-out" for name in shootout] + [f"{self.times:,} times"] * (self.times > 1)
        return ", ".join(remarks)


class Appearance(NamedTuple):
    """One game from one player's point of view. Of a room's sides, only a duel's opponents are named."""

    id: str
    date: datetime.date | None
    label: str
    outcome: str
    result: str
    score: str
    opponents: list[str]
    mates: list[str]
    after: float
    change: float
    expected: float
    remark: str = ""
    period: str = ""


def isolated(text: str) -> str:
    """Right-to-left names are set apart, or the 10–7 after one would be drawn as 7–10."""
    return _RIGHT_TO_LEFT.sub("\u2067\\g<0>\u2069", text)


def headline(game: GameResult, shown: Callable[[str], str] = str) -> str:
    """'Ann beat Bob 3–1', 'Ann won a game of 6'."""
    names = [isolated(listing([shown(seat.player) for seat in side.seats], 3)) for side in game.sides]
    if game.is_unplayed:
        return f"{listing(names, 3)} {'both' if len(names) == 2 else 'all'} forfeited"
    how = " by forfeit" * game.is_forfeit + f", {game.times:,} times" * (game.times > 1)
    if len(names) > 2:
        winners = [name for name, side in zip(names, game.sides, strict=True) if side.place == 1]
        won = "won" if len(winners) == 1 else "shared first place in"
        return f"{listing(winners, 3)} {won} a game of {len(names)}{how}"
    first, second = game.sides
    how = f" {first.score}–{second.score}{how}" if first.score and second.score else how
    how += " and won the shoot-out" * first.won_shootout + " and lost the shoot-out" * second.won_shootout
    return f"{names[0]} {'beat' if second.place > 1 else 'drew with'} {names[1]}{how}"
