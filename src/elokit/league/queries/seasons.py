"""Seasons' tables and champions. They come from a replay, so a correction to an old season flows through."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from elokit.engine.job import Job
from elokit.engine.pool import Pool
from elokit.engine.seasons import in_season, table_of
from elokit.model.names import fold
from elokit.model.season import seasons_in, spans_of
from elokit.model.table import Columns, as_rows

COLUMNS = {
    "pool": str,
    "season": str,
    "begins": "date",
    "carry": float,
    "games": int,
    "state": str,
    "champion": str,
    "rating": float,
}
ENDED, CURRENT, AHEAD = "ended", "current", "ahead"


class SeasonTable(NamedTuple):
    facts: dict[str, Any]  # A row of `COLUMNS`.
    table: Columns
    champions: list[str]  # Several, if they share first place; none until it has ended.
    pool: Pool  # As it stood at the season's end.


def season_tables(job: Job, only: str | None = None) -> Iterator[SeasonTable]:
    """Every season of each pool, or of `only` one, the latest first."""
    for name, whole in job.pools().items():
        seasons = seasons_in(name, job.seasons) if only is None or fold(only) == fold(name) else []
        for span in reversed(spans_of(seasons)):
            pool = in_season(whole, seasons, span)
            games = len(pool.entered) - pool.first_in_span
            if span.opening is None and not games:
                continue
            is_ahead = span.opening is not None and span.opening not in whole.seasons
            state = AHEAD if is_ahead else ENDED if span.closing in whole.seasons else CURRENT
            table = table_of(pool, job.hidden)
            best = [row for row in as_rows(table) if row["rank"] == 1 and state == ENDED]
            champions = [row["player"] for row in best]
            facts = {"pool": name, "season": span.name, "games": games, "state": state}
            facts |= {"begins": span.opening and span.opening.day, "carry": span.opening and span.opening.carry}
            facts |= {"champion": " and ".join(champions) or None, "rating": best[0]["rating"] if best else None}
            yield SeasonTable(facts, table, champions, pool)
