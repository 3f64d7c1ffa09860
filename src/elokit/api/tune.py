"""`elokit.tune`."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any, Unpack

from elokit.analysis.tune import Tuning, tuned
from elokit.analysis.window import Edge
from elokit.api.inputs import AnySource, job_for
from elokit.model.options import ReadKeywords
from elokit.systems.loader import RulesSource

if TYPE_CHECKING:
    pass


def tune(
    source: AnySource,
    rules: RulesSource | None = None,
    *,
    start: Any = None,
    from_: Edge = None,
    until: Edge = None,
    vary: Sequence[str] = (),
    seed: int = 0,
    executor: Executor | None = None,
    **reading: Unpack[ReadKeywords],
) -> Tuning:
    """Find the settings with the least log loss on a window of games, and test them on the later ones.

    Args:
        source: Whatever `rate` takes.
        rules: The rules to begin from, as for `rate`.
        start: Starting ratings, as for `rate`.
        from_: The window's first game, as a date or as its number in order of play. By default a fifth of the
            games warm up.
        until: Its last game, likewise. By default a fifth of the games are kept for the test.
        vary: The names of the settings to fit. By default, the system's usual ones.
        seed: The same seed gives the same search.
        executor: Tries settings side by side.
        **reading: The options of `read`.

    Returns:
        The tuned rules, the settings before and after, and the scores of both.
    """
    return tuned(job_for(source, rules, start=start, reading=reading), from_, until, vary, seed, executor)
