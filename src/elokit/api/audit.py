"""`elokit.audit`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Unpack

from elokit.analysis.audit import audit_table
from elokit.api.inputs import AnySource, ratings_for
from elokit.engine.ratings import Ratings
from elokit.model.errors import UsageError
from elokit.model.options import RateKeywords
from elokit.systems.loader import RulesSource

if TYPE_CHECKING:
    import polars as pl


def audit(
    source: AnySource | Ratings,
    rules: RulesSource | None = None,
    *,
    limits: Sequence[float] = (),
    **options: Unpack[RateKeywords],
) -> pl.DataFrame:
    """Check the health of a pool. What it says of people are statistical signs, never proof.

    Args:
        source: Finished `Ratings`, or whatever `rate` takes.
        rules: As for `rate`.
        limits: The ratings under which prizes are given. Sandbagging is looked for under each.
        **options: The keywords of `rate`.

    Returns:
        A row for each finding: `finding, player, detail, points, chance`. Those about the pool have no player.
        `chance` is how often luck alone would show as much, for anyone in the pool.
    """
    given = list(limits) if isinstance(limits, Iterable) and not isinstance(limits, str) else [limits]
    if not all(isinstance(limit, Real) and math.isfinite(limit) for limit in given):
        raise UsageError(f"limits is {limits!r}. Give ratings, such as [1600, 1800].")
    return audit_table(ratings_for(source, rules, **options), given)
