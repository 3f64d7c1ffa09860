"""The rules of a scorecard: weighted measures of how an area deals with its cases, and bands."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from elokit.model.errors import RulesError
from elokit.systems.boards.rules import BoardRules, figure, ladder, sentences
from elokit.systems.boards.schema import Schema
from elokit.systems.settings import Settings, setting

_FIXED_COLUMNS = ("rank", "area", "score", "band", "cases", "closed", "mean_days")
_QUANTITIES = {
    "percent_closed": "the percentage of cases that are closed",
    "percent_closed_within": "the percentage of cases closed within {days} days",
    "mean_days": "the mean days to close",
    "median_days": "the median days to close",
    "open_cases": "the number of open cases",
}


@dataclass(frozen=True, kw_only=True)
class Measure(Settings):
    """A quantity, marked out of 100 along a straight line from `worst` to `best`."""

    of: Literal["percent_closed", "percent_closed_within", "mean_days", "median_days", "open_cases"] = setting(
        "percent_closed", "What is measured."
    )
    weight: float = setting(1.0, "Its share of the score, relative to the other weights.", at_least=0)
    best: float = setting(100.0, "The value that earns 100.")
    worst: float = setting(0.0, "The value that earns 0.")
    days: float | None = setting(None, "The deadline of percent_closed_within.", at_least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        more_is_better = self.of.startswith("percent")
        if self.best == self.worst or (self.best > self.worst) != more_is_better:
            raise RulesError(
                f"a measure of {self.of} has best = {figure(self.best)} and worst = {figure(self.worst)}. "
                f"Give both, with best {'above' if more_is_better else 'below'} worst."
            )
        if (self.days is None) == (self.of == "percent_closed_within"):
            raise RulesError(f"a measure of {self.of} {'needs' if self.days is None else 'takes no'} days.")

    def in_words(self) -> str:
        quantity = _QUANTITIES[self.of].format(days=figure(self.days or 0))
        if (self.worst, self.best) == (0, 100):
            return quantity
        line = f"100 when {quantity} is {figure(self.best)}, falling in a straight line to 0 at {figure(self.worst)}"
        return line + ("; it is 0 if no case is closed" if self.of.endswith("days") else "")


@dataclass(frozen=True, kw_only=True)
class Scorecard(BoardRules):
    system = "scorecard"
    schema = Schema(
        fields=("area", "opened", "closed"),
        telling=("area",),
        in_words="area, opened and closed",
        headers={
            "area": "area, ward, district, borough, neighbourhood, neighborhood, region, place, group, "
            "team, department",
            "opened": "opened, opened at, opened on, open date, date opened, reported at, reported, created at, "
            "created date, created",
            "closed": "closed, closed at, closed on, closed date, close date, date closed, resolved at, resolved date, "
            "resolved, fixed",
            "struck": "struck, struck out",
        },
    )

    measures: Mapping[str, Measure] = setting(
        {
            "resolution": Measure(of="percent_closed", weight=0.6),
            "speed": Measure(of="mean_days", weight=0.4, best=0, worst=30),
        },
        "Each part of the score: what it is a measure of (percent_closed, percent_closed_within so many days, "
        "mean_days, median_days or open_cases), its weight, and the best and worst values, which earn 100 and 0.",
    )
    bands: Mapping[str, float] = setting(
        {"Failing citizens": 0.0, "Mixed": 40.0, "Doing well": 70.0},
        "Each band, and the rounded score at which it begins.",
        at_least=0,
        at_most=100,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not any(measure.weight for measure in self.measures.values()):
            raise RulesError("measures needs at least one measure with a weight above 0.")
        for name in self.measures:
            if name in _FIXED_COLUMNS or not name or name[0] in "^*":  # polars would take those for patterns.
                raise RulesError(f"a measure cannot be called {name!r}. Give it another name.")
        vars(self)["bands"] = ladder("bands", self.bands)

    def shares(self) -> dict[str, float]:
        """The weights, scaled to add up to 1."""
        total = sum(measure.weight for measure in self.measures.values())
        return {name: measure.weight / total for name, measure in self.measures.items()}

    def in_words(self) -> list[str]:
        formula = " + ".join(f"{share:.4g} × {name}" for name, share in self.shares().items())
        bands = ", ".join(f"{name!r} from {figure(score)}" for name, score in reversed(list(self.bands.items())))
        return [
            f"The score is {formula}.",
            *(f"{name[0].upper()}{name[1:]} is {measure.in_words()}." for name, measure in self.measures.items()),
            "A case closed on the day it was opened took 0 days.",
            *sentences([(bands, f"Bands go by the score rounded to a whole number: {bands}.")]),
            self._calendar_in_words(),
        ]
