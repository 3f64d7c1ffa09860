"""How a value reads to a person, in a terminal or on a page."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elokit.systems.base import RatingRules

# Format specifications by column name. Any other number shows up to two decimals.
_SPECS = {
    **dict.fromkeys(("win", "draw", "loss", "accuracy", "quality", "likeliest_chance"), ".1%"),
    **dict.fromkeys(("if_win", "if_draw", "if_loss"), "+.1f"),
    **dict.fromkeys(("log_loss", "brier", "three_way_log_loss", "rps", "volatility"), ".4f"),
    "expected": ".2f",
}
_TRUNCATED = "truncated"
CHANCE = "chance"  # A format: see `chance_text`.
_ON_THE_RATING_SCALE = (
    "rating",
    "before",
    "after",
    "peak",
    "deviation",
    "lower",
    "upper",
    "visible",
    "visible_before",
    "decay",
    "attack",
    "defence",
    "above_field",
)


def number_formats(decimals: int = 0) -> dict[str, str]:
    """The usual formats, with ratings to this many decimals."""
    return _SPECS | dict.fromkeys(_ON_THE_RATING_SCALE, f".{decimals}f") | {"change": f"+.{decimals}f"}


def rating_formats(rules: RatingRules, decimals: int | None = None) -> dict[str, str]:
    """The formats in which these rules' ratings are shown."""
    cut = dict.fromkeys(("rating", "before", "after", "peak"), _TRUNCATED) if rules.truncated else {}
    return number_formats(rules.decimals if decimals is None else decimals) | cut


def chance_text(chance: float, decimals: int = 1) -> str:
    """A percentage. Only what is impossible is 0%, and only what is certain is 100%."""
    least = 10.0 ** (-2 - decimals)
    if chance in (0, 1):
        return f"{chance:.0%}"
    if chance < least or chance > 1 - least:
        return f"<{least:.{decimals}%}" if chance < least else f">{1 - least:.{decimals}%}"
    return f"{chance:.{decimals}%}"


def cell_text(column: str, value: Any, formats: Mapping[str, str]) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if formats.get(column) == _TRUNCATED:
        return str(math.trunc(value))
    if formats.get(column) == CHANCE:
        return chance_text(value)
    value *= 1 + 1e-12  # Python would round an exact half to even.
    text = format(value, formats[column]) if column in formats else f"{value:.2f}".rstrip("0").rstrip(".")
    return text if text.strip("+-0.%") else text.lstrip("+-")
