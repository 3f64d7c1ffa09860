"""`elokit.versus`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from elokit.analysis.match_statistics import SequentialTest
from elokit.analysis.versus import Versus, compared
from elokit.api.inputs import AnySource, job_for
from elokit.engine.job import Job
from elokit.engine.memory import RatedPools
from elokit.model.errors import UsageError, counted
from elokit.model.games import Games
from elokit.model.options import ReadKeywords
from elokit.model.remedies import option
from elokit.model.times import When
from elokit.systems.loader import RulesSource


def versus(
    source: AnySource,
    *players: str,
    pairs: bool = False,
    sprt: Sequence[float] | None = None,
    logistic: bool = False,
    rules: RulesSource | None = None,
    pool: str | None = None,
    as_of: When | None = None,
    **reading: Unpack[ReadKeywords],
) -> Versus:
    """Compare players by their games against each other.

    Args:
        source: Whatever `rate` takes.
        players: Two names; or one, against each opponent; or none, for every two who met.
        pairs: Count the two games of an opening, one with each colour, as one result.
        sprt: `(elo0, elo1)` for the sequential test, or `(elo0, elo1, alpha, beta)`. The risks default to 0.05.
        logistic: The test's bounds are ordinary Elo, and not normalised.
        rules: Only say how to read the source, what the pools are, and which games count for nobody.
        pool: Count only this pool's games.
        as_of: Leave out games after this day.
        **reading: The options of `read`.

    Returns:
        A `table` with the Elo difference, its 95% error and the likelihood of superiority; and a `matrix()`.
    """
    test = sequential_test(sprt, logistic=logistic)
    return versus_in(job_for(source, rules, as_of=as_of, reading=reading), players, pool, pairs=pairs, test=test)


def sequential_test(sprt: Sequence[float | str] | None, *, logistic: bool) -> SequentialTest | None:
    if sprt is None and logistic:
        raise UsageError(f"{option(logistic=True)} describes a test's bounds. Give them with {option(sprt=...)}.")
    if sprt is None:
        return None
    try:
        elo0, elo1, alpha, beta = map(float, (*sprt, 0.05, 0.05) if len(sprt) == 2 else sprt)
    except (TypeError, ValueError):
        raise UsageError(f"{option(sprt=...)} takes two bounds, such as 0 and 5, and perhaps two risks.") from None
    return SequentialTest(elo0, elo1, alpha, beta, logistic)


def versus_in(
    job: Job, players: Sequence[str], pool: str | None, *, pairs: bool, test: SequentialTest | None
) -> Versus:
    job.check_as_of()
    shown = RatedPools(job, job.pools(), pool).shown
    games = Games.joined([each.entered for each in shown])
    notes = (
        [] if len(shown) < 2 else [f"All {len(shown)} pools are counted together. For one, give {option(pool=...)}."]
    )
    if (unrated := job.rules.unrated_games(games)) is not None and unrated.any():
        notes.append(f"Left out {counted(int(unrated.sum()), 'game')}: forfeits, and any that count for nobody.")
        games = games.take(~unrated)
    result = compared(games, players, pairs=pairs, test=test)
    return replace(result, notes=(*notes, *result.notes))
