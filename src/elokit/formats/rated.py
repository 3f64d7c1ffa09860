"""For functions that take either results or the ratings already made from them."""

from __future__ import annotations

from typing import Any

from elokit.engine.ratings import Ratings
from elokit.formats.inputs import AnySource, rate
from elokit.model.errors import UsageError
from elokit.systems.loader import RulesSource


def ratings_for(source: AnySource | Ratings, rules: RulesSource | None = None, **options: Any) -> Ratings:
    if not isinstance(source, Ratings):
        return rate(source, rules, **options)
    if given := [name for name, value in {"rules": rules, **options}.items() if value is not None]:
        raise UsageError(f"{given[0]} does not apply to ratings that are already made. Give it to `rate` instead.")
    return source
