"""Fits a system's numeric settings to a window of games, and tests them on the later ones."""

from __future__ import annotations

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from elokit.analysis import scoring, search
from elokit.analysis.backtest import marked, quiet
from elokit.analysis.cluster import Spread, sharing
from elokit.analysis.dials import Dial, dials_of, turned
from elokit.analysis.forecast import Forecaster
from elokit.analysis.window import Edge, Window
from elokit.engine.compiled.loops import worth_compiling
from elokit.engine.job import Job
from elokit.model.arrays import Flags, Floats
from elokit.model.errors import DataError, ElokitError, UsageError, listing
from elokit.model.table import Columns, as_frame
from elokit.systems.base import RatingRules, SteppingRules

if TYPE_CHECKING:
    import polars as pl

_FEWEST_GAMES = 20
_SET_ASIDE = 5  # Unless told, one game in so many warms up, and as many are kept for the test.
_TRUST = 0.25  # A setting is believed to lie within about this share of its range from where it began.
_STEP = 0.002
_REFUSED = 10.0  # The loss of settings that the rules do not allow.


@dataclass(frozen=True, eq=False, kw_only=True)
class Tuning:
    """The tuned `rules`; `settings` before and after; and `scores` on the window and on the later games."""

    rules: RatingRules
    settings: pl.DataFrame
    scores: pl.DataFrame
    notes: tuple[str, ...]


def tuned(job: Job, from_: Edge, until: Edge, vary: Sequence[str], seed: int, executor: Executor | None) -> Tuning:
    if not isinstance(seed, int) or seed < 0:
        raise UsageError(f"seed is {seed!r}. Give a whole number, 0 or more.")
    vary = [vary] if isinstance(vary, str) else vary
    job.check()
    games = job.games.in_order()
    window = _window(Window.of(games, from_, until), warm_up=from_ is None, hold_back=until is None)
    later, notes = Window(games, len(window.games)), list(games.notes)
    given = job.rules
    if window.lists_winner_at_home:
        window, later = window.on_neutral_ground(), later.on_neutral_ground()
        homeless: dict[str, Any] = {
            name: 0 for name in ("home", "home_deviation", "home_rate") if name in given.settings()
        }
        job = replace(job, rules=given.changed(homeless))
        notes.append("The side listed first nearly always wins, so it is taken for the winner: there is no home side.")
    job = replace(job, games=window.games)
    dials, values, remarks = _fitted(Forecaster(job, window), dials_of(job.rules, vary), seed, executor)
    name = given.name or given.system
    description = f"{name}, tuned on {window.in_words()}."
    best = replace(turned(job.rules, dials, values), name="tuned", description=description)
    rivals = {name if name != "tuned" else "untuned": job, "tuned": replace(job, rules=best)}
    settings: Columns = {
        "setting": [dial.name for dial in dials],
        "before": [dial.value for dial in dials],
        "after": values,
    }
    notes += [*remarks, f"Tuned on {window.in_words()}."]
    notes.append(f"Tested on {later.in_words()}." if len(later) else "There are no later games to test on.")
    scores = _scores(rivals, {"tuning": window, "later": later})
    if scores["window"][-1] == "later" and scores["verdict"][-1] != "best":
        notes.append("The tuned rules did no better on the later games. Keep the old ones, or tune on more games.")
    return Tuning(rules=best, settings=as_frame(settings), scores=as_frame(scores), notes=tuple(notes))


def _window(asked: Window, *, warm_up: bool, hold_back: bool) -> Window:
    aside = len(asked) // _SET_ASIDE
    window = Window(asked.games, aside if warm_up else asked.first).cut(len(asked.games) - aside * hold_back)
    if len(window) < _FEWEST_GAMES:
        raise DataError(f"the window holds {window.in_words()}. Tuning needs {_FEWEST_GAMES}, and wants hundreds.")
    return window


@dataclass(frozen=True, eq=False)
class _Trial:
    """All that a worker needs to score one choice of values."""

    forecaster: Forecaster
    dials: Sequence[Dial]
    chosen: Flags
    compiled: bool

    def loss(self, values: Sequence[float]) -> float:
        rules, window = self.forecaster.job.rules, self.forecaster.window
        if getattr(rules, "rounded", False):  # Rounding makes steps of a smooth slope, and moves its foot very little.
            rules = rules.changed({"rounded": False})
        try:
            expected = self.forecaster.expected(turned(rules, self.dials, values), compiled=self.compiled)
        except ElokitError:
            return _REFUSED
        losses = scoring.log_losses(np.nan_to_num(expected[self.chosen], nan=0.5), window.results[self.chosen])
        return float(np.average(losses, weights=window.weights[self.chosen]))


def _fitted(
    forecaster: Forecaster, dials: list[Dial], seed: int, executor: Executor | None
) -> tuple[list[Dial], list[float], list[str]]:
    """The dials that these games feel, the best value of each, and remarks."""
    rules = forecaster.job.rules
    name = rules.name or rules.system
    if not dials:
        raise UsageError(f"{name} has no setting that is tuned unasked. Name some with --vary.")
    seats = len(forecaster.window.games.player) * search.most_values(len(dials))
    compiled = isinstance(rules, SteppingRules) and worth_compiling(rules.kernel, seats)
    (untuned,) = marked({name: forecaster}, None)
    with quiet(), sharing(_Trial(forecaster, dials, untuned.chosen, compiled), executor) as spread:
        is_felt = _felt(spread, dials)
        live = [dial for dial, felt in zip(dials, is_felt, strict=True) if felt]
        idle = listing((dial.name for dial in dials if dial not in live), 12)
        if not live:
            raise UsageError(f"on these games {idle} can change no prediction. Name other settings with --vary.")
        origin = np.array([dial.position_of(dial.value) for dial in live])

        def every_value(point: Floats) -> list[float]:
            moved = {dial: dial.value_at(position) for dial, position in zip(live, point.tolist(), strict=True)}
            return [moved.get(dial, dial.value) for dial in dials]

        def penalised(points: Floats) -> Floats:
            # The prior keeps a few games from driving a setting to an extreme. It is Cauchy's, whose long
            # tails let go of a value that is plainly wrong.
            prior = np.log1p(((points - origin) / _TRUST) ** 2).sum(axis=1) / untuned.games
            losses: Floats = np.fromiter(spread(_Trial.loss, map(every_value, points)), float) + prior
            return losses

        point = search.lowest(penalised, origin, np.array([_step(dial) for dial in live]), seed)
    values = [_tidy(dial, dial.value_at(position)) for dial, position in zip(live, point.tolist(), strict=True)]
    remarks = [f"Left alone, as they change no prediction here: {idle}."] if idle else []
    if pinned := [d.name for d, value in zip(live, values, strict=True) if value in (d.low, d.high) and value]:
        remarks.append(f"At the end of the range that was searched: {listing(pinned)}.")
    return live, values, remarks


def _felt(spread: Spread, dials: Sequence[Dial]) -> list[bool]:
    """Whether each dial moves the loss. All are first turned off zero, as one may switch another on."""
    base = [dial.value or dial.value_at(0.4) for dial in dials]
    probes = [
        [*base[:index], dial.value_at(position), *base[index + 1 :]]
        for index, dial in enumerate(dials)
        for position in (0.1, 0.9)
    ]
    at_base, *losses = spread(_Trial.loss, [base, *probes])
    return [bool(felt) for felt in (np.abs(np.reshape(losses, (-1, 2)) - at_base) > 1e-11).any(axis=1)]


def _step(dial: Dial) -> float:
    if not dial.is_whole:
        return _STEP
    return min(max(0.03, dial.position_of(dial.low + 1)), 1.0)


def _tidy(dial: Dial, value: float) -> float:
    """To four figures of its own, or six of its range: more would only be noise in the file."""
    places = 5 - math.floor(math.log10(dial.high - dial.low))
    return float(min(max(round(float(f"{value:.4g}"), places), dial.low), dial.high))


def _scores(rivals: dict[str, Job], windows: dict[str, Window]) -> Columns:
    table: Columns = {}
    for label, window in windows.items():
        forecasters = {name: Forecaster(replace(job, games=window.games), window) for name, job in rivals.items()}
        try:
            marks = marked(forecasters, None) if len(window) else []
        except DataError:  # The later games are all forfeits, or the like.
            continue
        rows = {"window": [label] * len(marks), **scoring.scores(marks)} if marks else {}
        for column, values in rows.items():
            table.setdefault(column, []).extend(values)
    return table
