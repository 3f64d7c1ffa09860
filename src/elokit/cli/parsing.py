"""Small parsers for the text of options. A fault here is a bad call."""

from __future__ import annotations

import math
import tomllib
from collections.abc import Sequence
from typing import Any

from elokit.model.errors import DataError, UsageError
from elokit.model.times import parse_when


def pairs(texts: Sequence[str] | None, option: str, example: str) -> dict[str, str]:
    found = {}
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise UsageError(f"{option} {text!r} needs an equals sign, as in {option} {example}.")
        found[key.strip()] = value.strip()
    return found


def settings(texts: Sequence[str] | None) -> dict[str, Any]:
    return {key: _toml_value(value) for key, value in pairs(texts, "--set", "k=20").items()}


def _toml_value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return text


def numbers(text: str | None, option: str) -> list[float] | None:
    if text is None:
        return None
    try:
        values = [float(part) for part in text.split(",")]
        if all(map(math.isfinite, values)):
            return values
    except ValueError:
        pass
    raise UsageError(f"{option} is {text!r}. Give numbers with commas between them, as in {option} 3,1.")


def checked_date(text: str | None) -> str | None:
    """A callback for any option that takes a date."""
    try:
        if text is not None:
            parse_when(text)
    except DataError as error:
        raise UsageError(str(error)) from None
    return text
