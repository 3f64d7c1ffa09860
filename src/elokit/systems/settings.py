"""Settings as frozen values: declared with their meaning and range, and checked once by their types."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Mapping, Sequence
from numbers import Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from elokit.model import limits
from elokit.model.errors import RulesError, did_you_mean

T = TypeVar("T")
OFF = "none"  # TOML has no null.


@dataclasses.dataclass(frozen=True)
class Meaning:
    text: str
    at_least: float = -limits.LARGEST_NUMBER
    above: float = -math.inf
    at_most: float = limits.LARGEST_NUMBER
    needs: str | None = None  # The setting that must be on for this one to do anything.
    search: tuple[float, float] | None = None  # The range that tuning tries; None leaves it alone.
    search_only_if_on: bool = False  # Unasked, tuning does not switch on what is 0.


def setting(default: T, text: str, *, rates: bool = True, **meaning: Any) -> T:
    """Declare a setting. The bounds hold for a number, and for each number in a table.

    Without `rates` it changes only what is shown, so rules that differ in it alone are equal.
    """
    field: T = dataclasses.field(
        default_factory=lambda: default, compare=rates, metadata={"meaning": Meaning(text, **meaning)}
    )
    return field


def meanings(kind: type) -> dict[str, Meaning]:
    return {f.name: f.metadata["meaning"] for f in dataclasses.fields(kind) if "meaning" in f.metadata}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """A table of settings. Tables nest, and lists and mappings of them are checked all the way down."""

    def __post_init__(self) -> None:
        kind: type = type(self)
        hints = _hints(kind)
        for name, meaning in meanings(kind).items():
            vars(self)[name] = _checked(name, getattr(self, name), hints[name], meaning)

    def settings(self) -> dict[str, Any]:
        """Every setting as plain data, defaults included."""
        return {name: _plain(getattr(self, name)) for name in meanings(type(self))}


def refuse_unknown(kind: type, given: Mapping[str, Any], owner: str) -> None:
    known = list(meanings(kind))
    for name in given:
        if name not in known:
            raise RulesError(
                f"{owner} has no setting {name!r}.{did_you_mean(str(name), known)} "
                f"Its settings are: {', '.join(known)}."
            )


@functools.cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _plain(value: Any) -> Any:
    if isinstance(value, Settings):
        return value.settings()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return OFF if value is None else value


def _checked(name: str, value: Any, kind: Any, meaning: Meaning) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):
        if value is None or (isinstance(value, str) and value.lower() == OFF):
            return None
        return _checked(name, value, next(part for part in parts if part is not NoneType), meaning)
    if origin is Literal:
        choice = OFF if value is None else str(value)
        if choice not in parts:
            raise RulesError(f"{name} is {value!r}. Choose one of: {', '.join(parts)}.")
        return choice
    if origin is tuple:
        if isinstance(value, str):
            value = [] if value.lower() in ("", OFF) else [part.strip() for part in value.split(",")]
        if not isinstance(value, Sequence):
            raise RulesError(f"{name} is {value!r}. Give a list, in square brackets.")
        return tuple(_checked(name, item, parts[0], meaning) for item in value)
    if origin is Mapping or (isinstance(kind, type) and issubclass(kind, Settings)):
        return _checked_table(name, value, kind, meaning)
    if kind is bool:
        if not isinstance(value, bool):
            raise RulesError(f"{name} is {value!r}. Give true or false.")
        return value
    if kind is str:
        if isinstance(value, bool) or not isinstance(value, str | int):
            raise RulesError(f"{name} is {value!r}. Give text, in quotes.")
        return str(value)
    return _checked_number(name, value, kind, meaning)


def _checked_table(name: str, value: Any, kind: Any, meaning: Meaning) -> Any:
    if get_origin(kind) is not Mapping and isinstance(value, kind):
        return value
    value = {} if value is None or value == OFF else value
    if not isinstance(value, Mapping):
        raise RulesError(f"{name} is {value!r}. Give a table, such as {{key = value}}.")
    if get_origin(kind) is not Mapping:
        refuse_unknown(kind, value, name)
        return kind(**value)
    key_kind, item_kind = get_args(kind)
    return {
        _checked(f"a key of {name}", key, key_kind, Meaning("")): _checked(f"{name}.{key}", item, item_kind, meaning)
        for key, item in value.items()
    }


def _checked_number(name: str, value: Any, kind: type, meaning: Meaning) -> float:
    try:
        number = float(value) if isinstance(value, Real | str) and not isinstance(value, bool) else math.nan
    except (ValueError, OverflowError):
        number = math.nan
    if meaning.at_least <= number <= meaning.at_most and number > meaning.above:
        if kind is float:
            return number
        if number.is_integer():
            return int(number)
    wanted = ["a whole number" if kind is int else "a finite number"]
    if meaning.above > -math.inf:
        wanted.append(f"above {meaning.above:g}")
    elif meaning.at_least > -limits.LARGEST_NUMBER or number < meaning.at_least:
        wanted.append(f"{meaning.at_least:g} or more")
    if meaning.at_most < limits.LARGEST_NUMBER or number > meaning.at_most:
        wanted.append(f"at most {meaning.at_most:g}")
    raise RulesError(f"{name} is {value!r:.40}. Give {', '.join(wanted)}.")
