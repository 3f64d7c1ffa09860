"""A game that has not been played."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from elokit.model.errors import DataError
from elokit.model.game import Game


@dataclass(frozen=True)
class Fixture:
    """Who will meet, when and where. Forecasts, rounds and cups are made of these.

    `setting` is a game between the sides, so that a fixture has a game's facts and passes the same checks.
    Its places and scores mean nothing.
    """

    setting: Game
    file: str | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        level = [replace(side, place=1, score=None, shootout=False) for side in self.setting.sides]
        vars(self)["setting"] = replace(self.setting, sides=level, forfeit=False, count=1)

    @property
    def teams(self) -> list[tuple[str, ...]]:
        return [side.players for side in self.setting.sides]

    def played(self, places: Sequence[float], scores: Sequence[float] | None = None) -> Game:
        """The game that this fixture becomes, given a place for each side and perhaps a score."""
        sides = self.setting.sides
        if len(places) != len(sides) or (scores is not None and len(scores) != len(sides)):
            raise DataError(f"the fixture has {len(sides)} sides. Give a result for each.")
        given: Sequence[float | None] = [None] * len(sides) if scores is None else scores
        results = zip(sides, places, given, strict=True)
        return replace(self.setting, sides=[replace(side, place=place, score=score) for side, place, score in results])
