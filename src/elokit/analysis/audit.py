"""The health of a pool. What it says of people are statistical signs, never proof."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from elokit.analysis.health import inflation
from elokit.analysis.health.careers import Careers
from elokit.analysis.health.finding import Finding
from elokit.analysis.health.first_side import first_side_bias
from elokit.analysis.health.structure import separations, short_records
from elokit.engine.pool import Pool
from elokit.engine.ratings import Ratings, rated_pools
from elokit.model.errors import warn

if TYPE_CHECKING:
    import polars as pl


def audit_table(ratings: Ratings, limits: Sequence[float]) -> pl.DataFrame:
    """A row for each finding in each pool. Sandbagging is looked for under each of the prize `limits`."""
    import polars as pl

    pools = rated_pools(ratings).shown
    rows = [
        (pool.name, found.kind, found.player, f"{found.detail} {found.members}".strip(), found.points, found.chance)
        for pool in pools
        for found in _findings(pool, sorted(set(limits)))
    ]
    schema = dict.fromkeys(("pool", "finding", "player", "detail"), str) | {"points": float, "chance": float}
    table = pl.DataFrame(rows, schema, orient="row")
    return table if len(pools) > 1 else table.drop("pool")


def pool_findings(ratings: Ratings) -> list[str]:
    """The findings that are about no person, in sentences that name nobody."""
    pools, sentences = rated_pools(ratings).shown, []
    for pool in pools:
        drift = inflation.drift(inflation.account(Careers(pool))) if _has_changes(pool) else []
        for found in (*separations(pool.rated), *drift, *short_records(pool)[:1]):
            sentences.append(f"{pool.name}: {found.detail}" if len(pools) > 1 and pool.name else found.detail)
    return sentences


def _findings(pool: Pool, limits: Sequence[float]) -> list[Finding]:
    if not _has_changes(pool):
        if limits:
            warn("No game here has a change of rating of its own, so sandbagging was not looked for.")
        return [*separations(pool.rated), *first_side_bias(pool.rated), *short_records(pool)]
    careers = Careers(pool)
    books = inflation.account(careers)
    people = sorted(_about_people(careers, limits), key=lambda found: found.chance or 0.0)
    return [
        *separations(pool.rated),
        *first_side_bias(pool.rated),
        *inflation.drift(books),
        *people,
        *inflation.statement(books),
        *short_records(pool),
    ]


def _about_people(careers: Careers, limits: Sequence[float]) -> list[Finding]:
    from elokit.analysis.health.farming import farmers  # These need scipy.
    from elokit.analysis.health.hindsight import Hindsight
    from elokit.analysis.health.improvers import improvers
    from elokit.analysis.health.sandbagging import sandbaggers
    from elokit.analysis.health.sitting import sitters

    hindsight = Hindsight.of(careers.pool.rated)
    return [
        *sandbaggers(careers, hindsight, limits),
        *farmers(careers, hindsight),
        *sitters(careers),
        *improvers(careers, hindsight),
    ]


def _has_changes(pool: Pool) -> bool:
    return pool.rules.changes_by_game and len(pool.rated) > 0
