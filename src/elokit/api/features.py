"""`elokit.features`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from elokit.analysis.backtest import quiet
from elokit.analysis.features import FEATURES, blank, by_side, of_sides
from elokit.api.inputs import AnySource, job_for
from elokit.engine.job import Job
from elokit.engine.ratings import rated_pools, solve
from elokit.forecasts.forecasting import Forecasting, as_games
from elokit.formats.jobs import league_address
from elokit.formats.rows import copies, frame_of, names_both_sides, row_at, rows_of, seat_rows
from elokit.formats.tables.files import is_file
from elokit.formats.tables.reading import is_frame
from elokit.formats.tables.table import TextTable
from elokit.model.arrays import Floats, owners
from elokit.model.errors import DataError, UsageError, counted, warn
from elokit.model.games import Games
from elokit.model.options import ReadKeywords
from elokit.model.reading import ReadOptions
from elokit.model.times import day_of, to_seconds
from elokit.systems.loader import RulesSource

if TYPE_CHECKING:
    import polars as pl


def features(
    source: AnySource, rules: RulesSource | None = None, *, start: Any = None, **reading: Unpack[ReadKeywords]
) -> Any:
    """The source's own rows, in their order, with only what was known before each game.

    Args:
        source: A frame or files with a row for each game, or for each player in it. Anything else that `rate`
            takes, such as a league or a PGN, gives a row a game.
        rules: As for `rate`. A fit is made afresh as the games grow, so that it never sees the game in question.
        start: Starting ratings, as for `rate`.
        **reading: The options of `read`.

    Returns:
        A pandas frame for a pandas frame, and otherwise a polars one. It gains rating_a, rating_b, deviation_a,
        deviation_b and expected, where `a` is the side listed first, or the row's own. They are empty for a row
        that is not rated. An unplayed row after the last game gets the final ratings.
    """
    return features_for_call(source, rules, start=start, settings={}, reading=reading)[0]


def features_for_call(
    source: Any, rules: RulesSource | None, *, reading: Mapping[str, Any], **options: Any
) -> tuple[Any, list[str]]:
    """`features`, with settings for the rules; and the reader's notes."""
    import polars as pl

    source = source.collect() if isinstance(source, pl.LazyFrame) else source
    parts = list(source) if isinstance(source, list | tuple) else [source]
    if not parts or league_address(source) or not all(is_file(part) or is_frame(part) for part in parts):
        job = job_for(source, rules, reading=reading, **options)
        return _row_a_game(job), list(job.games.notes)
    supplies = [copies(part) for part in parts]
    job = job_for([next(each) for each in supplies], rules, reading=reading, **options)
    read = job.rules.read.updated(reading)
    tables = [table for each in supplies if (table := rows_of(next(each), read)) is not None]
    if len(tables) < len(parts) or not (isinstance(read.sheet, str | None) or len(read.sheet) == 1):
        return _row_a_game(job), list(job.games.notes)
    if len({table.name for table in tables}) < len(tables):
        raise UsageError("the sources cannot be told apart by name. Join them into one frame or file.")
    found = _for_rows(job, tables, read)
    if found is None:
        warn("These rows do not each tell of one game or one side, so the result has a row a game instead.")
        return _row_a_game(job), list(job.games.notes)
    frames = [_with_features(*each) for each in zip(parts, tables, found, strict=True)]
    return frames[0] if len(frames) == 1 else pl.concat(frames, how="diagonal_relaxed"), list(job.games.notes)


def _for_rows(job: Job, tables: list[TextTable], options: ReadOptions) -> list[Floats] | None:
    """[row, feature] for each table. None if some game cannot be traced to its rows."""
    games, sides = by_side(job)
    assert games.file is not None
    found, (fixtures, ahead) = [], _fixtures(job, games)
    for table in tables:
        own = np.flatnonzero(np.array([name == table.name for name in games.file.values])[games.file.codes])
        rows = None if games.line is None else row_at(table.line_numbers(), games.line[own])
        if rows is None:
            return None
        values = blank(len(table))
        if (seats := seat_rows(table, games, own, rows, options)) is not None:
            values[seats[0]] = sides[owners(games.seat_start)[seats[1]]]
        elif (np.diff(games.side_start)[own] == 2).all() and names_both_sides(table, games, own, rows):
            values[rows] = sides[games.side_start[own]]
        else:
            return None
        row_of = dict(zip(table.line_numbers().tolist(), range(len(table)), strict=True)) if fixtures else {}
        for (file, line), figures in zip(fixtures, ahead, strict=True):
            if file == table.name and line in row_of:
                values[row_of[line]] = figures
        found.append(values)
    if empty := sum(int(np.isnan(values).all(axis=1).sum()) for values in found):
        warn(f"{counted(empty, 'row')} got no figures: forfeits, overdue fixtures, and others that are not rated.")
    return found


def _fixtures(job: Job, played: Games) -> tuple[list[tuple[str | None, int | None]], Floats]:
    """The file and line of each fixture that follows every game, and its figures."""
    last = played.problem(len(played) - 1, "")
    kept = []
    for fixture in job.games.fixtures:
        time = to_seconds(fixture.setting.date)
        is_below = fixture.file != last.file or (fixture.line or 0) > (last.line or 0)
        if len(fixture.teams) == 2 and (time > played.latest or (is_below and not time < played.latest)):
            kept.append(fixture)
    if not kept:
        return [], blank(0)
    games, figures = as_games(replace(job.games, fixtures=kept)), blank(len(kept))
    with quiet():
        for chosen, outlook in Forecasting(rated=rated_pools(solve(job))).outlooks(games):
            figures[chosen] = of_sides(outlook.fixtures, outlook.seats, np.repeat(outlook.expected, 2))[::2]
    return [(fixture.file, fixture.line) for fixture in kept], figures


def _with_features(source: Any, table: TextTable, values: Floats) -> Any:
    import polars as pl

    if is_frame(source):
        values, given = blank(len(source)), values
        values[table.line_numbers() - 1] = given
    frame = source if is_frame(source) else frame_of(table)
    if taken := [name for name in FEATURES if name in list(frame.columns)]:
        warn(f"The rows already have a column {taken[0]!r}. Such columns are kept, with _given after the name.")
    renamed = {name: f"{name}_given" for name in taken}
    if clash := set(renamed.values()) & set(frame.columns):
        raise DataError(f"the rows already have a column {min(clash)!r} too. Rename or drop it.")
    if not isinstance(frame, pl.DataFrame):
        return frame.rename(columns=renamed).assign(**dict(zip(FEATURES, values.T, strict=True)))
    return frame.rename(renamed).with_columns(_series(values))


def _series(values: Floats) -> list[pl.Series]:
    import polars as pl

    return [pl.Series(name, column, nan_to_null=True) for name, column in zip(FEATURES, values.T, strict=True)]


def _row_a_game(job: Job) -> pl.DataFrame:
    """In order of entry. A game of more than two sides has a row for each."""
    import polars as pl

    games, sides = by_side(job)
    game = owners(games.side_start)
    is_shown = (np.diff(games.side_start)[game] > 2) | (np.arange(len(game)) == games.side_start[game])
    shown = np.flatnonzero(is_shown)[np.argsort(games.numbers()[game[is_shown]], kind="stable")]
    rows = [_described(games, int(game[side]), side) for side in shown.tolist()]
    schema = {"game": pl.String, "date": pl.Date, "a": pl.String, "b": pl.String, "result": pl.Float64}
    return pl.DataFrame(rows, schema=schema, orient="row").with_columns(_series(sides[shown]))


def _described(games: Games, game: int, side: int) -> tuple[object, ...]:
    """The result is the side's share of its meetings with the others."""
    others = [other for other in games.sides(game) if other != side]
    result = float(np.mean(0.5 + np.sign(games.place[others] - games.place[side]) / 2))
    rival = "+".join(games.team(others[0])) if len(others) == 1 else None
    return games.id_of(game), day_of(games.time_of(game)), "+".join(games.team(side)), rival, result
