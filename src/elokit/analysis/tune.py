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
from elokit.analysis.forecast import Forecaster
from elokit.analysis.parameters import Parameter, parameters_of, with_values
from elokit.analysis.window import Edge, Window
from elokit.engine.job import Job
from elokit.model.arrays import Flags, Floats
from elokit.model.errors import DataError, ElokitError, UsageError, listing
from elokit.model.remedies import option
from elokit.model.table import Columns, as_frame
from elokit.systems.base import RatingRules

if TYPE_CHECKING:
    import polars as pl

_FEWEST_GAMES = 20
_SET_ASIDE = 5  # Unless told, one game in so many warms up, and as many are kept for the test.
_TRUST = 0.25  # A setting is believed to lie within about this share of its range from where it began.
_STEP = 0.002
_REFUSED = 10.0  # The loss of settings that the rules do not allow.


@dataclass(frozen=True, eq=False, kw_only=True)
class Tuning:
    """What `elokit.tune` found.

    Attributes:
        rules: The tuned rules, ready for `rate` or `to_toml`.
        settings: A row for each setting that was fitted, with its value `before` and `after`.
        scores: The old and the tuned rules, scored on the window and on the later games.
        notes: What was read, tuned and left alone.
    """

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
    parameters, values, remarks = _fitted(Forecaster(job, window), parameters_of(job.rules, vary), seed, executor)
    name = given.name or given.system
    description = f"{name}, tuned on {window.in_words()}."
    best = replace(with_values(job.rules, parameters, values), name="tuned", description=description)
    rivals = {name if name != "tuned" else "untuned": job, "tuned": replace(job, rules=best)}
    settings: Columns = {
        "setting": [parameter.name for parameter in parameters],
        "before": [parameter.value for parameter in parameters],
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
    parameters: Sequence[Parameter]
    chosen: Flags
    compiled: bool

    def loss(self, values: Sequence[float]) -> float:
        rules, window = self.forecaster.job.rules, self.forecaster.window
        if getattr(rules, "rounded", False):  # Rounding makes steps of a smooth slope, and moves its foot very little.
            rules = rules.changed({"rounded": False})
        try:
            rules = with_values(rules, self.parameters, values)
            if (losses := self.forecaster.tuning_losses(rules, compiled=self.compiled)) is None:
                expected = self.forecaster.expected(rules, compiled=self.compiled)
                losses = scoring.log_losses(np.nan_to_num(expected, nan=0.5), window.results)
        except ElokitError:
            return _REFUSED
        return float(np.average(losses[self.chosen], weights=window.weights[self.chosen]))


def _fitted(
    forecaster: Forecaster, parameters: list[Parameter], seed: int, executor: Executor | None
) -> tuple[list[Parameter], list[float], list[str]]:
    """The parameters that matter on these games, the best value of each, and remarks."""
    rules = forecaster.job.rules
    name = rules.name or rules.system
    if not parameters:
        raise UsageError(f"{name} has no setting that is tuned unasked. Name some with {option(vary=...)}.")
    seats = len(forecaster.window.games.player) * search.most_values(len(parameters))
    compiled = forecaster.is_worth_compiling(seats)
    (untuned,) = marked({name: forecaster}, None)
    with quiet(), sharing(_Trial(forecaster, parameters, untuned.chosen, compiled), executor) as spread:
        matters = _moves_loss(spread, parameters)
        live = [parameter for parameter, moves in zip(parameters, matters, strict=True) if moves]
        idle = listing((parameter.name for parameter in parameters if parameter not in live), 12)
        if not live:
            raise UsageError(
                f"on these games {idle} can change no prediction. Name other settings with {option(vary=...)}."
            )
        origin = np.array([parameter.position_of(parameter.value) for parameter in live])

        def every_value(point: Floats) -> list[float]:
            moved = {
                parameter: parameter.value_at(position)
                for parameter, position in zip(live, point.tolist(), strict=True)
            }
            return [moved.get(parameter, parameter.value) for parameter in parameters]

        def penalised(points: Floats) -> Floats:
            # The prior keeps a few games from driving a setting to an extreme. It is Cauchy's, whose long
            # tails let go of a value that is plainly wrong.
            prior = np.log1p(((points - origin) / _TRUST) ** 2).sum(axis=1) / untuned.games
            losses: Floats = np.fromiter(spread(_Trial.loss, map(every_value, points)), float) + prior
            return losses

        point = search.lowest(penalised, origin, np.array([_step(parameter) for parameter in live]), seed)
    values = [
        _tidy(parameter, parameter.value_at(position)) for parameter, position in zip(live, point.tolist(), strict=True)
    ]
    remarks = [f"Left alone, as they change no prediction here: {idle}."] if idle else []
    if pinned := [d.name for d, value in zip(live, values, strict=True) if value in (d.low, d.high) and value]:
        remarks.append(f"At the end of the range that was searched: {listing(pinned)}.")
    return live, values, remarks


def _moves_loss(spread: Spread, parameters: Sequence[Parameter]) -> list[bool]:
    """Whether each parameter moves the loss. All are first moved off zero, as one may switch another on."""
    base = [parameter.value or parameter.value_at(0.4) for parameter in parameters]
    probes = [
        [*base[:index], parameter.value_at(position), *base[index + 1 :]]
        for index, parameter in enumerate(parameters)
        for position in (0.1, 0.9)
    ]
    at_base, *losses = spread(_Trial.loss, [base, *probes])
    return [bool(moves) for moves in (np.abs(np.reshape(losses, (-1, 2)) - at_base) > 1e-11).any(axis=1)]


def _step(parameter: Parameter) -> float:
    if not parameter.is_whole:
        return _STEP
    return min(max(0.03, parameter.position_of(parameter.low + 1)), 1.0)


def _tidy(parameter: Parameter, value: float) -> float:
    """To four figures of its own, or six of its range: more would only be noise in the file."""
    places = 5 - math.floor(math.log10(parameter.high - parameter.low))
    return float(min(max(round(float(f"{value:.4g}"), places), parameter.low), parameter.high))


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
