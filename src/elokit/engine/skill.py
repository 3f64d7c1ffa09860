"""One player's rating as a value that the caller keeps."""

from __future__ import annotations

import datetime
import functools
import math
import struct
from collections.abc import Mapping
from typing import Any, NamedTuple

from elokit.model.errors import DataError
from elokit.model.numbers import usable_number
from elokit.model.times import day_of
from elokit.systems.kernel import DEVIATION, GAMES, LAST_PLAYED, RATING

_COUNTS = ("games", "wins", "draws", "losses", "established")
_NEVER_NEGATIVE = (*_COUNTS, "deviation", "sigma", "volatility", "k")
_ENDLESS = {"inf": math.inf, "-inf": -math.inf}  # JSON has no such numbers.
_MAY_BE_ENDLESS = ("floor", "aged_to")
_MOST_FIELDS = 64
_LATEST_TIME = 253_402_300_799  # The end of the year 9999.
_number_at = struct.Struct("d").unpack_from


class Layout(NamedTuple):
    """What the numbers in a skill are, shared by all the skills that one `Rater` makes."""

    fields: tuple[str, ...]  # A blank is a column that these rules leave unused.
    scale: tuple[float, float, float] | None = None  # Where there is a μ: start, its μ, and the points for one unit.


class Skill:
    """All that a rating system remembers of one player. It never changes: `Rater.rate` returns new ones.

    Make one with `Rater.new`, and store it with `to_dict` and `Skill.from_dict`.
    """

    __slots__ = ("_layout", "_row")

    def __init__(self, layout: Layout, row: bytes) -> None:
        self._layout = layout
        self._row = row  # The kernel's own row, so that a game costs no conversion.

    @property
    def rating(self) -> float:
        """The best estimate of strength: what matchmaking should use."""
        return self._number("rating", RATING)

    @property
    def deviation(self) -> float | None:
        """How unsure the rating is. None under rules that do not say."""
        return _known(self._number("deviation", DEVIATION))

    @property
    def games(self) -> int:
        """The rated games played."""
        return int(_known(self._number("games", GAMES)) or 0)

    @property
    def last_played(self) -> datetime.date | None:
        """The day of the latest dated game."""
        return day_of(self._number("last_played", LAST_PLAYED))

    @property
    def mu(self) -> float:
        """The rating in the papers' units. Only `weng-lin`, `online` and `factor-graph` have one."""
        if scale := self._layout.scale:
            return scale[1] + (self.rating - scale[0]) / scale[2]
        return self._native("mu")

    @property
    def sigma(self) -> float:
        """The deviation in the papers' units, as for `mu`."""
        if scale := self._layout.scale:
            return self._number("deviation", DEVIATION) / scale[2]
        return self._native("sigma")

    def _native(self, name: str) -> float:
        if name not in self._layout.fields:
            raise AttributeError(f"this skill has no {name}: its rules keep only a rating and a deviation")
        return self._number(name, 0)

    def _number(self, name: str, usual: int) -> float:
        fields = self._layout.fields
        if usual < len(fields) and fields[usual] == name:
            return _number_at(self._row, 8 * usual)[0]  # type: ignore[no-any-return]
        return _number_at(self._row, 8 * fields.index(name))[0] if name in fields else math.nan

    def to_dict(self) -> dict[str, Any]:
        """Plain data for `json.dumps`. Keep it whole: the keys are the system's own, and all of them matter."""
        found = {name: _plain(name, value) for name, value in numbers_of(self).items()}
        return found | {"mu": self.mu, "sigma": self.sigma} if self._layout.scale else found

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Skill:
        """The skill that `to_dict` gave as `data`. A `Rater` fills in a newcomer's value for any key left out.

        Raises:
            DataError: A value is not a usable number.
        """
        if not isinstance(data, Mapping) or len(data) > _MOST_FIELDS or not all(isinstance(key, str) for key in data):
            raise DataError(f"a skill cannot be {data!r:.60}. Give what Skill.to_dict gave.")
        numbers = [_stored_number(name, value) for name, value in data.items()]
        return cls(_layout_of(tuple(data)), struct.pack(f"{len(numbers)}d", *numbers))

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other.to_dict() if isinstance(other, Skill) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self.to_dict().items()))

    def __repr__(self) -> str:
        deviation = "" if self.deviation is None else f", deviation={self.deviation:.2f}"
        return f"Skill(rating={self.rating:.2f}{deviation}, games={self.games})"


def numbers_of(skill: Skill) -> dict[str, float]:
    values = memoryview(skill._row).cast("d").tolist()
    return {name: value for name, value in zip(skill._layout.fields, values, strict=True) if name}


@functools.lru_cache(maxsize=64)
def _layout_of(fields: tuple[str, ...]) -> Layout:
    return Layout(fields)


def _known(value: float) -> float | None:
    return None if math.isnan(value) else value


def _plain(name: str, value: float) -> float | str | None:
    if not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return int(value) if name in _COUNTS else value


def _stored_number(name: str, value: object) -> float:
    if value is None:
        return math.nan
    if name in _MAY_BE_ENDLESS and isinstance(value, str) and value in _ENDLESS:
        return _ENDLESS[value]
    number = usable_number(value, f"a skill's {name:.40}")
    if name in _NEVER_NEGATIVE and number < 0:
        raise DataError(f"a skill's {name} is {number:g}. Give 0 or more.")
    if name == "last_played" and not -6e10 < number < _LATEST_TIME:
        raise DataError(f"a skill's last_played is {number:g}. Give the seconds since 1970.")
    return number
