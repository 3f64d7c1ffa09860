"""A list of fixtures that is kept apart from the results, and so need have no column for them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from elokit.formats import chess
from elokit.formats.rows import copies
from elokit.formats.sources import NoResultsError, read_games, read_sources
from elokit.formats.tables.files import is_file, opened
from elokit.formats.tables.reading import is_frame, read_table
from elokit.model.errors import DataError, ElokitError, UsageError
from elokit.model.game import Game, Side
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.reading import ReadingError, ReadOptions

# Every row is read as unplayed, whatever it says, and so gets the dates, names and checks of any fixture.
_UNPLAYED = {"result": "=not played", "score_a": "none", "score_b": "none"}
_OF_RESULTS = ("score", "score_a", "score_b", "result", "winner", "loser", "place", "shootout", "forfeit", "count")


def read_fixtures(source: Any, options: ReadOptions, known: Iterable[str] = ()) -> Games:
    """Games whose results mean nothing, from a file, a frame, `Game` objects or pairs of names.

    `options` are those of the results. Their columns and filters apply if the list has the same headers.
    Where the headers do not show the sides, they are the two columns that hold `known` players.
    """
    plain = ReadOptions(alias=options.alias, exact_names=options.exact_names)
    if isinstance(source, Games):
        return source
    if isinstance(source, list | tuple) and len(source) == 1 and is_file(source[0]):
        source = source[0]
    if not (is_file(source) or is_frame(source)):
        return read_games(_given(source, options), plain)
    supply = copies(source)
    if is_file(source):
        with opened(next(supply), options.encoding) as file:
            if chess.detect(file.inner_name, file.head):
                return _perhaps_unplayed(next(supply), replace(plain, encoding=options.encoding, dates=options.dates))
    columns = {role: header for role, header in options.column.items() if role not in _OF_RESULTS}
    own = replace(options, column=_UNPLAYED, sheet=None, lower_wins=False, dnf=None)
    attempts = [replace(own, column=columns | _UNPLAYED), own, replace(own, where=(), no_header=False)]
    try:
        for attempt in attempts[:-1]:
            with suppress(UsageError):  # Such as a header that only the results have.
                return _perhaps_unplayed(next(supply), attempt)
        return _perhaps_unplayed(next(supply), attempts[-1])
    except ReadingError:
        if (by_names := _by_names(next(supply), attempts[-1], known)) is None:
            raise
    return _perhaps_unplayed(next(supply), by_names)


def _by_names(source: Any, options: ReadOptions, known: Iterable[str]) -> ReadOptions | None:
    table, keys = read_table(source, replace(options, column={}, no_header=is_file(source))), set(map(fold, known))
    sides = [column for column in range(len(table.header)) if keys.intersection(map(fold, table.sample(column)))]
    if len(sides) != 2:
        return None
    no_header = is_file(source) and any(fold(table.cell(column, 0)) in keys for column in sides)
    return replace(options, no_header=no_header, column={"a": str(sides[0] + 1), "b": str(sides[1] + 1), **_UNPLAYED})


def holds_only_fixtures(source: Any, options: ReadOptions, error: DataError) -> bool:
    """Whether a source that failed to read as results, with this error, has none to read."""
    if isinstance(error, NoResultsError):
        return True
    try:
        drawn = replace(options, column=_UNPLAYED | {"result": "=draw"})
        return not any(part.ignored for part in read_sources(source, drawn)[1])
    except ElokitError:
        return False


def _perhaps_unplayed(source: Any, options: ReadOptions) -> Games:
    try:
        return read_games(source, options)
    except NoResultsError as error:
        return error.games


def _given(items: object, options: ReadOptions) -> list[Game]:
    games = []
    for item in items if isinstance(items, Iterable) else [items]:
        if isinstance(item, list | tuple) and len(item) == 2:
            sides = [Side(team, place=1, home=not at) for at, team in enumerate(item)]
            item = Game(sides, exact_names=options.exact_names)
        if not isinstance(item, Game):
            raise UsageError(f"{item!r:.60} is not a fixture. Give a file, a frame, or pairs such as ('Ann', 'Bob').")
        games.append(item)
    return games
