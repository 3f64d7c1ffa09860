"""What the rules of every board have in common."""

from __future__ import annotations

import functools
import zoneinfo
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from elokit.model.errors import RulesError, did_you_mean
from elokit.systems.boards.schema import Schema
from elokit.systems.rules import Rules
from elokit.systems.settings import setting

WINDOWS = ("day", "week", "month", "all")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


@dataclass(frozen=True, kw_only=True)
class BoardRules(Rules):
    schema: ClassVar[Schema]  # Unless it counts games.
    counts_games: ClassVar[bool] = False

    pool: str | None = setting(None, "The one pool that it is shown beside. A league table counts only its games.")
    timezone: str = setting("UTC", "Where days, weeks and months begin and end, such as Europe/London.")
    week_starts: str = setting("monday", "The first day of a week.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.week_starts.lower() not in WEEKDAYS:
            raise RulesError(f"week_starts is {self.week_starts!r}. Choose one of: {', '.join(WEEKDAYS)}.")
        vars(self).update(timezone=_zone_name(self.timezone), week_starts=self.week_starts.lower())

    def banned_players(self) -> tuple[str, ...]:
        return ()

    def action_pay(self) -> dict[str, float]:
        """For a board of named actions, each one's points for a unit of its amount."""
        return {}

    def _calendar_in_words(self) -> str:
        return f"Days, weeks (from {self.week_starts.title()}) and months follow the clock in {self.timezone}."


@dataclass(frozen=True, kw_only=True)
class ActivityRules(BoardRules):
    """A board of what players did alone, one activity a row."""

    banned: tuple[str, ...] = setting((), "Players whose activities earn nothing and stand in nobody's way.")

    def banned_players(self) -> tuple[str, ...]:
        return self.banned

    def _common_words(self) -> list[str]:
        return [
            "Whatever is struck out earns nothing, nor does a banned player.",
            "A streak is a run of days on which something counted. It stays alive until a whole day is missed.",
            self._calendar_in_words(),
        ]


def figure(number: float) -> str:
    """A setting as it reads in a sentence: 10,000 and 0.001."""
    return f"{number:,.9f}".rstrip("0").rstrip(".")


def points_text(number: float) -> str:
    return f"{figure(number)} point{'' if abs(number) == 1 else 's'}"


def sentences(candidates: Iterable[tuple[object, str]]) -> list[str]:
    return [sentence for applies, sentence in candidates if applies]


def ladder(name: str, steps: Mapping[str, float]) -> dict[str, float]:
    """Levels or bands, lowest first."""
    if len(set(steps.values())) < len(steps):
        raise RulesError(f"two {name} begin at the same number. Give each its own.")
    return dict(sorted(steps.items(), key=lambda step: step[1]))


def _zone_name(name: str) -> str:
    if name == "UTC":
        return name
    if name.lower() not in _zones():
        hint = did_you_mean(name, _zones().values()) or " Give a name such as Europe/London or America/New_York."
        raise RulesError(f"timezone is {name!r}, which is not a time zone.{hint}")
    return _zones()[name.lower()]


@functools.cache
def _zones() -> dict[str, str]:
    # "localtime" would make a board depend on the machine that counts it.
    return {zone.lower(): zone for zone in sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})}
