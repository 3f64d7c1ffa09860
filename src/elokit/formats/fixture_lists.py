"""A list of fixtures that is kept apart from the results, and so need have no column for them."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from elokit.formats import chess
from elokit.formats.sources import NoResultsError, read_games, read_sources
from elokit.formats.tables.files import is_file, opened, unpacked
from elokit.formats.tables.reading import is_frame
from elokit.model.errors import DataError, ElokitError, UsageError
from elokit.model.game import Game, Side
from elokit.model.games import Games
from elokit.model.reading import ReadOptions

# Every row is read as a draw, whatever it says, and so gets the dates, names and checks of any game.
_ALL_DRAWN = {"result": "=draw", "score_a": "none", "score_b": "none"}
_OF_RESULTS = ("score", "score_a", "score_b", "result", "winner", "loser", "place", "shootout", "forfeit", "count")


def read_fixtures(source: Any, options: ReadOptions) -> Games:
    """Games whose results mean nothing, from a file, a frame, `Game` objects or pairs of names.

    `options` are those of the results. Their columns and filters apply if the list has the same headers.
    """
    plain = ReadOptions(alias=options.alias, exact_names=options.exact_names)
    if isinstance(source, Games):
        return source
    if isinstance(source, list | tuple) and len(source) == 1 and is_file(source[0]):
        source = source[0]
    if not (is_file(source) or is_frame(source)):
        return read_games(_given(source, options), plain)
    copies = _copies(source)
    if is_file(source):
        with opened(next(copies), options.encoding) as file:
            if chess.detect(file.inner_name, file.head):
                return _of_a_chess_file(next(copies), replace(plain, encoding=options.encoding, dates=options.dates))
    columns = {role: header for role, header in options.column.items() if role not in _OF_RESULTS}
    own = replace(options, column=_ALL_DRAWN, sheet=None, lower_wins=False, dnf=None)
    attempts = [replace(own, column=columns | _ALL_DRAWN), own, replace(own, where=(), no_header=False)]
    for attempt in attempts[:-1]:
        with suppress(UsageError):  # Such as a header that only the results have.
            return read_games(next(copies), attempt)
    return read_games(next(copies), attempts[-1])


def holds_only_fixtures(source: Any, options: ReadOptions, error: DataError) -> bool:
    """Whether a source that failed to read as results, with this error, has none to read."""
    if isinstance(error, NoResultsError):
        return True
    try:
        return not any(part.ignored for part in read_sources(source, replace(options, column=_ALL_DRAWN))[1])
    except ElokitError:
        return False


def _of_a_chess_file(source: Any, options: ReadOptions) -> Games:
    try:
        return read_games(source, options)
    except NoResultsError as error:
        return error.games


def _copies(source: Any) -> Iterator[Any]:
    """The source, as often as it is wanted. A pipe can be read only once."""
    if is_frame(source):
        while True:
            yield source
    with unpacked(source) as file:
        content = file.stream.read()
    while True:
        stream = io.BytesIO(content)
        stream.name = file.inner_name
        yield stream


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
