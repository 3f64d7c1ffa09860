"""A file's games a batch at a time, for jobs whose memory must not grow with the file."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import IO, Any, cast

import numpy as np

from elokit.formats import chess
from elokit.formats.aliases import read_aliases
from elokit.formats.games_in_table import by_plan, planned
from elokit.formats.layouts.sheet import give
from elokit.formats.sources import read_games
from elokit.formats.tables.files import File, is_file, opened
from elokit.formats.tables.grid import HEADER_WITHIN
from elokit.formats.tables.reading import DEFAULTS
from elokit.formats.tables.table import SAMPLE_ROWS, RowNote
from elokit.formats.unplayed import Fixtures
from elokit.model import progress
from elokit.model.errors import DataError, Problem
from elokit.model.games import Games
from elokit.model.reading import ReadOptions

BATCH_BYTES = 32 * 2**20

_FIRST_LINES = SAMPLE_ROWS + HEADER_WITHIN


class UnsettledError(DataError):
    """Later rows change what the first rows mean, so the file has to be read whole, by `read_games`."""


def batches(source: Any, options: ReadOptions = DEFAULTS, *, batch_bytes: int = BATCH_BYTES) -> Iterator[Games]:
    """The games of one source in file order, as checked `Games` of about `batch_bytes` of text each.

    Joined, the batches are the games that `read_games` gives. Each has its own `names` and codes; `number` counts on
    through the file, and `line` is the file's. The last batch carries the file's notes, and may be empty. A faulty row
    raises `DataError` when its batch is reached. `UnsettledError` means: start again with `read_games`.

    Delimited text and JSON Lines with a row for each game come in batches. Anything else comes as one: small files,
    frames, workbooks, chess files, a row a player, and `player, opponent` logs, whose games may be told twice.

    Every batch is read with the file's first rows in front of it. These settle the plan, so each batch gets the same
    one; and they must give the same games each time, which shows that dates, numbers and teams were read alike.
    Games told twice, or out of round order, are seen only where they fall in one batch.
    """
    if not is_file(source) or not isinstance(options.sheet, str | None):
        yield read_games(source, options)
        return
    with opened(source, options.encoding) as file:
        aliases = read_aliases(options)
        if file.size > batch_bytes and _has_a_row_a_game(file, options, aliases):
            yield from _in_batches(file, options, aliases, batch_bytes)
        else:
            file.stream.seek(0)
            yield read_games(file, options)


def _has_a_row_a_game(file: File, options: ReadOptions, aliases: Mapping[str, str]) -> bool:
    if b"\0" in file.head or b"\n" not in file.head or chess.detect(file.inner_name, file.head):
        return False
    try:
        _, plan = planned(_part(file, _opening(file.stream)), options, aliases)
    except DataError:
        return False
    return plan is not None and plan.has_a_row_a_game


def _opening(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    return _to_row_end(b"".join(islice(stream, _FIRST_LINES)), stream)


def _to_row_end(text: bytes, stream: IO[bytes]) -> bytes:
    """With the rest of the line, and of a quoted cell that runs over several."""
    parts = [text, b"" if text.endswith(b"\n") else stream.readline()]
    quotes = sum(part.count(b'"') for part in parts)
    while quotes % 2 and len(parts) < 1000 and (line := stream.readline()):
        parts.append(line)
        quotes += line.count(b'"')
    return b"".join(parts)


def _part(file: File, text: bytes) -> File:
    return replace(file, stream=io.BytesIO(text), head=text[: len(file.head)], size=len(text))


def _in_batches(file: File, options: ReadOptions, aliases: Mapping[str, str], size: int) -> Iterator[Games]:
    opening = _opening(file.stream)
    last_shared, skipped, done = opening.count(b"\n"), 0, 0
    notes: dict[str, tuple[str, int]] = {}
    first_games = None
    while text := _to_row_end(file.stream.read(size), file.stream):
        games = _read(_part(file, opening + text), options, aliases, last_shared, skipped)
        assert games.line is not None
        again = [
            (game.date, game.sides)
            for game in map(games.__getitem__, np.flatnonzero(games.line <= last_shared)[::7].tolist())
        ]
        spans_rows = any(give(game="none") in note or give(stage="none") in note for note in games.notes)
        if first_games not in (None, again) or spans_rows:
            message = "the rows from here on bear on how others read, so the file cannot be read in batches."
            raise UnsettledError(Problem(message, file.name, last_shared + skipped + 1))
        _add_notes(notes, games, file.name, last_shared if skipped else 0)
        games = _without_first_rows(games, last_shared) if skipped else games
        first_games, skipped, done = again, skipped + text.count(b"\n"), done + len(games)
        progress.report("Reading", file.stream.tell(), file.size)
        told = [str(note) for note, _ in notes.values()] if not cast(io.BufferedReader, file.stream).peek(1) else []
        yield replace(games, number=np.arange(done - len(games) + 1, done + 1, dtype=np.int32), notes=told)


def _without_first_rows(games: Games, last_shared: int) -> Games:
    assert games.line is not None
    fixtures = games.fixtures
    if isinstance(fixtures, Fixtures) and fixtures.rows.line is not None:
        fixtures = Fixtures(fixtures.rows.take(fixtures.rows.line > last_shared))
    byes = [bye for bye in games.byes if (bye.line or 0) > last_shared]
    return replace(games.take(games.line > last_shared).compacted(), fixtures=fixtures, byes=byes)


def _read(part: File, options: ReadOptions, aliases: Mapping[str, str], last_shared: int, skipped: int) -> Games:
    """The games of the first rows and of a batch, which in the file stands `skipped` lines further down."""

    def placed(lines: Any) -> Any:
        return lines + skipped * (lines > last_shared)

    def moved(problems: Any) -> list[Problem]:
        return [replace(problem, line=problem.line and placed(problem.line)) for problem in problems]

    token = progress.listener.set(None)
    try:
        table, plan = planned(part, options, aliases)
    except DataError as error:
        raise DataError(*moved(error.problems)) from None
    finally:
        progress.listener.reset(token)
    table.lines, table.problems = placed(table.line_numbers()), moved(table.problems)
    for note in table.notes:
        if isinstance(note, RowNote):
            note.lines = placed(note.lines)
    return by_plan(table, plan, options, aliases).games


def _add_notes(notes: dict[str, tuple[str, int]], games: Games, name: str, last_told: int) -> None:
    """Each note once, and those on rows with their counts added up."""
    for note in games.notes:
        if not isinstance(note, RowNote):
            notes.setdefault(note, (note, 0))
        elif len(lines := note.lines[note.lines > last_told]):
            before, total = notes.get(note.what, (None, 0))
            shown = np.append(before.lines, lines[:5])[:5] if isinstance(before, RowNote) else lines[:5].copy()
            notes[note.what] = RowNote.of(name, note.what, note.noun, shown, total + len(lines)), total + len(lines)
