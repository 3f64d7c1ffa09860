"""Numbers that belong to a game, such as a match's length or a handicap. They travel as its labels."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from elokit.model.arrays import Floats, Labels
from elokit.model.errors import DataError
from elokit.model.games import Games
from elokit.model.limits import LARGEST_NUMBER


@dataclass(frozen=True)
class NumericFact:
    label: str
    default: float = math.nan  # For a game that gives none. With NaN, every game must.
    at_least: float = -LARGEST_NUMBER
    at_most: float = LARGEST_NUMBER
    whole: bool = False

    def of(self, games: Games) -> Floats:
        """Each game's value. The first that cannot be used is an error, with its line."""
        texts = games.labels.get(self.label) or Labels.repeated("", len(games))
        values: Floats = np.array([self._parsed(text) for text in texts.values], float)[texts.codes]
        if np.isnan(values).any():
            game = int(np.isnan(values).argmax())
            found = f"{texts[game]!r:.40}" if texts[game] else "missing"
            wanted = f"{'a whole' if self.whole else 'a'} number from {self.at_least:g} to {self.at_most:g}"
            raise DataError(games.problem(game, f"the {self.label} is {found}. Give {wanted}."))
        return values

    def _parsed(self, text: str) -> float:
        try:
            value = float(text) if text else self.default
        except ValueError:
            return math.nan
        is_usable = self.at_least <= value <= self.at_most and not (self.whole and value % 1)
        return value if is_usable else math.nan
