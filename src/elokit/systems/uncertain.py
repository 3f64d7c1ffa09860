"""What the Glicko family and the team systems have in common: a deviation beside each rating."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from elokit.model.errors import warn
from elokit.model.games import Games
from elokit.systems.house import HouseRules
from elokit.systems.settings import setting

PHRASES = {
    "home": "{side} at home: {bonus:+g} points, in the expectation only",
    "deviation": "The deviation went from {was:.1f} to {now:.1f}: the larger it is, the more a result counts",
}


@dataclass(frozen=True, kw_only=True)
class UncertainRules(HouseRules):
    start_columns: ClassVar[tuple[str, ...]] = ("rating", "games", "peak", "deviation")

    home: float = setting(0.0, "Points added to the home side, in the expectation only.", search=(-100, 300))

    def warn_of_idle_settings(self, games: Games) -> None:
        super().warn_of_idle_settings(games)
        is_chosen = self.home not in (0, type(self)().home)
        if is_chosen and (games.home is None or not games.home.any()):
            warn("The setting home does nothing: no side is at home.")

    def home_in_words(self) -> str:
        return f"The home side is treated as {self.home:g} points stronger."

    def in_words(self) -> list[str]:
        return [
            "The deviation says how sure a rating is: true strength is within two deviations of it about 19 times in "
            "20. Playing narrows it, and the narrower it is, the less a result moves the rating.",
            *([self.home_in_words()] if self.home else []),
            *super().in_words(),
        ]
