"""The numbers of a set of rules that tuning may change, each on a scale from 0 to 1."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args, get_type_hints

from elokit.model import limits
from elokit.model.errors import RulesError, did_you_mean, listing
from elokit.model.remedies import rule_setting
from elokit.systems.base import RatingRules
from elokit.systems.settings import OFF, Meaning, meanings

Path = tuple[str | int, ...]

_WIDE = 20  # A range whose ends are this many times apart is searched by ratios.
_POINTS = 400.0  # How far to look from a value whose setting gives no hint.


@dataclass(frozen=True)
class Parameter:
    path: Path  # A setting's name, then the keys that lead into its table.
    value: float
    low: float
    high: float
    is_whole: bool

    @property
    def name(self) -> str:
        return ".".join(str(key + 1 if isinstance(key, int) else key) for key in self.path)

    def _evened(self, value: float) -> float:
        if self.low > 0 and self.high >= _WIDE * self.low:
            return math.log(value)
        return math.sqrt(value) if self.low == 0 else value  # Small values of a rate matter most.

    def position_of(self, value: float) -> float:
        low, high = self._evened(self.low), self._evened(self.high)
        return (self._evened(value) - low) / (high - low)

    def value_at(self, position: float) -> float:
        if self.low > 0 and self.high >= _WIDE * self.low:
            value = self.low * math.pow(self.high / self.low, position)
        else:
            value = self.low + (self.high - self.low) * position * (position if self.low == 0 else 1)
        return min(max(round(value) if self.is_whole else value, self.low), self.high)


def parameters_of(rules: RatingRules, vary: Sequence[str]) -> list[Parameter]:
    """The settings named, or else those that declare a range, with the entries of any table of them."""
    numbers = list(_numbers(rules.settings(), ()))
    every = [
        parameter
        for parameter in (_parameter(rules, path, value) for path, value in numbers)
        if parameter.low < parameter.high
    ]
    if not vary:
        return [parameter for parameter in every if _is_searched(rules, parameter)]
    chosen = []
    for name in vary:
        found = [parameter for parameter in every if f"{parameter.name}.".startswith(f"{name}.")]
        if not found:
            raise RulesError(_cannot_vary(rules, name, [parameter.name for parameter in every]))
        chosen += found
    return list(dict.fromkeys(chosen))


def with_values(rules: RatingRules, parameters: Sequence[Parameter], values: Sequence[float]) -> RatingRules:
    settings = rules.settings()
    for parameter, value in zip(parameters, values, strict=True):
        table: Any = settings
        for key in parameter.path[:-1]:
            table = table[key]
        table[parameter.path[-1]] = value
    return replace(rules, **{str(parameter.path[0]): settings[str(parameter.path[0])] for parameter in parameters})


def _numbers(value: Any, path: Path) -> Iterator[tuple[Path, float]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbers(item, (*path, key))
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield path, float(value)


def _meaning(rules: RatingRules, path: Path) -> Meaning:
    """An entry of a table means what the plain setting does: `matches.2.k` and `k_under_games.10` are Ks."""
    known, name = meanings(type(rules)), str(path[0])
    kin = [str(path[-1]), name.partition("_")[0]] if len(path) > 1 else []
    return next((known[other] for other in kin if other in known), known[name])


def _is_searched(rules: RatingRules, parameter: Parameter) -> bool:
    meaning = _meaning(rules, parameter.path)
    return meaning.search is not None and bool(parameter.value or not meaning.search_only_if_on)


def _parameter(rules: RatingRules, path: Path, value: float) -> Parameter:
    meaning, kind = _meaning(rules, path), get_type_hints(type(rules))[str(path[0])]
    least = max(meaning.at_least, math.nextafter(meaning.above, math.inf))
    if meaning.search is not None:
        low, high = min(meaning.search[0], value), max(meaning.search[1], value)
    elif meaning.at_most < limits.LARGEST_NUMBER and least >= 0:
        low, high = (least if meaning.above < 0 else min(value, meaning.at_most / 1000)), meaning.at_most
    elif least >= 0:
        low, high = (value / 10, value * 10) if value else (0, _POINTS / 4)
    else:
        low, high = value - max(abs(value) / 2, _POINTS), value + max(abs(value) / 2, _POINTS)
    is_whole = len(path) == 1 and int in (kind, *get_args(kind))
    low, high = max(low, least), min(high, meaning.at_most)
    return Parameter(path, value, math.ceil(low) if is_whole else low, math.floor(high) if is_whole else high, is_whole)


def _cannot_vary(rules: RatingRules, name: str, choices: Sequence[str]) -> str:
    owner, settings = rules.name or rules.system, rules.settings()
    kind = get_type_hints(type(rules)).get(name)
    if settings.get(name) == OFF and {int, float} & set(get_args(kind)):
        return f"{name} is off in {owner}. Use {rule_setting(**{name: ...})} to give it a value to search around."
    hint = "" if name in settings else did_you_mean(name, choices)
    return f"{owner} has no number {name!r} to vary.{hint or f' Its numbers are {listing(choices, 40)}.'}"
