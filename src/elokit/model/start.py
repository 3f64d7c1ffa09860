"""What is known about a player from outside the games."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

from elokit.model.errors import DataError
from elokit.model.game import team_names
from elokit.model.numbers import usable_number
from elokit.model.times import When, parse_when

NUMBERS = ("rating", "games", "k", "deviation", "volatility", "peak", "floor", "birth_year")
_NEVER_NEGATIVE = ("games", "k", "deviation", "volatility")


@dataclass(frozen=True)
class Start:
    """A starting rating. With a `date`, it sets the rating for the next game on or after that day.

    Without a `pool` it holds in every pool. An unrated player has no `rating`.
    """

    player: str
    rating: float | None = None
    _: KW_ONLY
    games: float | None = None
    k: float | None = None
    deviation: float | None = None
    volatility: float | None = None
    peak: float | None = None
    floor: float | None = None
    birth_year: float | None = None
    date: When | None = None
    pool: str | None = None
    title: str | None = None
    federation: str | None = None
    sex: str | None = None
    fide_id: str | None = None

    def __post_init__(self) -> None:
        values = vars(self)
        (values["player"],) = team_names([self.player])
        for name in NUMBERS:
            if values[name] is not None:
                values[name] = usable_number(values[name], f"the {name} of {self.player!r}")
                if name in _NEVER_NEGATIVE and values[name] < 0:
                    raise DataError(f"the {name} of {self.player!r} is {values[name]:g}. Give 0 or more.")
        if self.date is not None:
            values["date"] = parse_when(self.date)


class UnratedError(DataError):
    """The rules cannot rate a game until these `players` have starting ratings."""

    players: tuple[str, ...] = ()


class MuSigmaStart(Start):
    """A start whose `rating` and `deviation` were given as μ and σ. Rules that keep those convert them."""


class RankStart(Start):
    """A start whose `rating` was given as a Go rank. Other rules refuse it, as 2k could also mean 2,000."""
