"""`elokit.backtest`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from elokit.analysis.backtest import Backtest, compared
from elokit.analysis.forecast import Foreseen
from elokit.analysis.odds import bookmakers
from elokit.analysis.suitability import differently_meant, rating_presets
from elokit.analysis.window import Edge, Window
from elokit.api.inputs import AnySource, job_for
from elokit.engine.job import Job, rating_rules
from elokit.formats.jobs import league_address
from elokit.formats.rows import copies
from elokit.formats.tables.files import is_file
from elokit.formats.tables.reading import is_frame
from elokit.model.errors import UsageError
from elokit.model.options import ReadKeywords
from elokit.model.remedies import option
from elokit.systems.base import RatingRules
from elokit.systems.loader import RulesSource
from elokit.systems.settings import meanings

if TYPE_CHECKING:
    pass


def backtest(
    source: AnySource,
    rules: RulesSource | Sequence[RulesSource] | None = None,
    *,
    start: Any = None,
    from_: Edge = None,
    until: Edge = None,
    odds: str | Sequence[str] | None = None,
    executor: Executor | None = None,
    **reading: Unpack[ReadKeywords],
) -> Backtest:
    """Compare rules by how well they predicted each game before learning from it.

    Args:
        source: Whatever `rate` takes.
        rules: One set of rules or several. By default, every preset that suits the games.
        start: Starting ratings, as for `rate`.
        from_: The first game to score, as a date or as its number in order of play. Earlier games warm up.
        until: The last game to score, likewise.
        odds: The columns of bookmakers' odds on the first side, the draw and the second side, to score beside the
            rules. "B365" stands for B365H, B365D and B365A. Only games with odds are then scored.
        executor: Runs the sets of rules side by side.
        **reading: The options of `read`.

    Returns:
        The scores, the calibration and every prediction.
    """
    named = [] if rules is None else list(rules) if isinstance(rules, list | tuple) else [rules]
    return backtest_for_call(
        source, named, (from_, until), executor, odds=odds, start=start, settings={}, reading=reading
    )


def backtest_for_call(
    source: Any,
    named: Sequence[Any],
    edges: tuple[Edge, Edge],
    executor: Executor | None,
    *,
    odds: str | Sequence[str] | None,
    start: Any,
    settings: Mapping[str, Any],
    reading: Mapping[str, Any],
) -> Backtest:
    """`backtest`, with `settings` for whichever rules have them."""
    supplies = []
    if odds is not None:
        parts = list(source) if isinstance(source, list | tuple) else [source]
        if league_address(source) or not all(is_file(part) or is_frame(part) for part in parts):
            raise UsageError(f"{option(odds=...)} names columns, so it needs files or a frame.")
        supplies = [copies(part) for part in parts]
        source = [next(each) for each in supplies]
    jobs, unfit = jobs_for(source, named, start, settings, reading)

    def prices(window: Window) -> Foreseen:
        headers = [header.strip() for header in odds.split(",")] if isinstance(odds, str) else list(odds or ())
        return bookmakers(window, [next(each) for each in supplies], jobs[0].rules.read.updated(reading), headers)

    return compared(jobs, not named, *edges, executor, odds=None if odds is None else prices, unfit=unfit)


def jobs_for(
    source: AnySource, named: Sequence[Any], start: Any, settings: Mapping[str, Any], reading: Mapping[str, Any]
) -> tuple[list[Job], dict[str, str]]:
    """A job for each set of rules, or each preset; and why any preset has none.

    The source is read once for each way of reading it.
    """
    rivals, unfit = [rating_rules(each) for each in named], {}
    first = job_for(source, rivals[0] if rivals else None, start=start, reading=reading)
    if not rivals:
        presets = [replace(preset, read=first.rules.read) for preset in rating_presets()]
        unfit = differently_meant(presets, settings)
        rivals = [preset for preset in presets if preset.name not in unfit]
        rivals += [] if first.rules in presets else [first.rules]  # A league's own.
    read, jobs = [first], []
    for rival in _with_settings(rivals, settings):
        alike = next((job for job in read if job.rules.read == rival.read), None)
        if alike is None:
            read.append(alike := job_for(source, rival, start=start, reading=reading))
        jobs.append(replace(alike, rules=rival, pool_rules={}))
    if first.pool_rules:  # The league as it is rated, with each pool's own rules.
        jobs.append(replace(first, rules=replace(first.rules, name="the league's own")))
    return jobs, unfit


def _with_settings(rivals: list[RatingRules], settings: Mapping[str, Any]) -> list[RatingRules]:
    """Each setting goes to the rules that have it. One that none has is an error."""
    owned = [{key: settings[key] for key in settings if key.split(".")[0] in meanings(type(r))} for r in rivals]
    rivals[0].changed({key: value for key, value in settings.items() if not any(key in own for own in owned)})
    return [rival.changed(own) for rival, own in zip(rivals, owned, strict=True)]
