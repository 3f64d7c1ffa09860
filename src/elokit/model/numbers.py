"""The check that every number from a caller goes through."""

from __future__ import annotations

from numbers import Real

from elokit.model import limits
from elokit.model.errors import DataError


def usable_number(value: object, what: str) -> float:
    """`value` as a float, refusing text, truth values, NaN and sizes that would overflow."""
    if isinstance(value, Real) and not isinstance(value, bool) and abs(value) <= limits.LARGEST_NUMBER:  # type: ignore[operator]
        return float(value)
    raise DataError(f"{what} is {value!r:.40}. Give a finite number, of size at most {limits.LARGEST_NUMBER:g}.")
