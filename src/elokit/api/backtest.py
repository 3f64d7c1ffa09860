"""`elokit.backtest`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from elokit.analysis.backtest import Backtest, compared
from elokit.analysis.suitability import rating_presets
from elokit.analysis.window import Edge
from elokit.api.inputs import AnySource, job_for
from elokit.engine.job import Job, rating_rules
from elokit.model.options import ReadKeywords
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
        executor: Runs the sets of rules side by side.
        **reading: The options of `read`.

    Returns:
        The scores, the calibration and every prediction.
    """
    named = [] if rules is None else list(rules) if isinstance(rules, list | tuple) else [rules]
    return compared(jobs_for(source, named, start, {}, reading), not named, from_, until, executor)


def jobs_for(
    source: AnySource, named: Sequence[Any], start: Any, settings: Mapping[str, Any], reading: Mapping[str, Any]
) -> list[Job]:
    """A job for each set of rules, or each preset. The source is read once for each way of reading it."""
    rivals = [rating_rules(each) for each in named]
    first = job_for(source, rivals[0] if rivals else None, start=start, reading=reading)
    if not rivals:
        rivals = [replace(preset, read=first.rules.read) for preset in rating_presets()]
        rivals += [] if first.rules in rivals else [first.rules]  # A league's own.
    read, jobs = [first], []
    for rival in _with_settings(rivals, settings):
        alike = next((job for job in read if job.rules.read == rival.read), None)
        if alike is None:
            read.append(alike := job_for(source, rival, start=start, reading=reading))
        jobs.append(replace(alike, rules=rival))
    return jobs


def _with_settings(rivals: list[RatingRules], settings: Mapping[str, Any]) -> list[RatingRules]:
    """Each setting goes to the rules that have it. One that none has is an error."""
    owned = [{key: settings[key] for key in settings if key.split(".")[0] in meanings(type(r))} for r in rivals]
    rivals[0].changed({key: value for key, value in settings.items() if not any(key in own for own in owned)})
    return [rival.changed(own) for rival, own in zip(rivals, owned, strict=True)]
