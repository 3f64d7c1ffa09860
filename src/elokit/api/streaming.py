"""`rate` for files: large ones are read, checked and replayed a batch at a time, and the rest whole."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from elokit.engine.job import Job
from elokit.engine.ratings import Ratings, solve, streamed_ratings
from elokit.formats.jobs import job_from
from elokit.formats.sources import read_games
from elokit.formats.starts import is_rating_list
from elokit.formats.streams.inputs import Input
from elokit.formats.tables.files import is_file
from elokit.model.errors import DataError, ElokitError, Problem, warn
from elokit.model.games import Games
from elokit.model.reading import ReadOptions
from elokit.model.remarks import held_warnings
from elokit.systems.base import RatingRules
from elokit.systems.loader import RulesSource

if TYPE_CHECKING:
    from elokit.formats.streams.stream import GameStream

LARGE_BYTES = 32 * 2**20  # Unpacked, of all the sources together.

_MOST_READ_WHOLE = 2**30
_SAVE_IT = "Standard input and other pipes cannot be read again: save the games in a file, and rate that."

Tell = Callable[[Sequence[str]], None]


def rated(
    source: Any,
    rules: RulesSource | None,
    *,
    executor: Executor | None = None,
    keep: bool = True,
    tell: Tell = lambda notes: None,
    **options: Any,
) -> Ratings:
    """The ratings of `solve(job_from(source, rules, **options))`. `tell` is given the reader's notes.

    `keep` has a large file's coded games kept on disk, so that questions about its history do not depend on the file.
    """
    with ExitStack() as stack:
        opener = _Opener(stack, options.get("start"), keep, executor)
        job = job_from(source, rules, read=opener.read, **options)
        if (stream := opener.stream) is not None:
            stack.callback(stream.close)
            found = _in_batches(job, stream, executor, tell)
            if isinstance(found, Ratings):
                return found
            job = job_from(source, rules, read=lambda *_: found, **options)
    tell(job.games.notes)
    return solve(job, executor)


class _Opener:
    """Reads small sources at once. For large ones it gives no games, and leaves a `stream`."""

    def __init__(self, stack: ExitStack, start: Any, keep: bool, executor: Executor | None) -> None:
        self._stack, self._start, self._keep, self._executor = stack, start, keep, executor
        self.stream: GameStream | None = None

    def read(self, source: Any, rules: RatingRules, options: ReadOptions) -> Games:
        items = source if isinstance(source, list | tuple) else [source]
        are_files = all(is_file(item) and not isinstance(item, io.TextIOBase) for item in items)
        if not (are_files and rules.can_stream() and isinstance(options.sheet, str | None)):
            return read_games(source, options)
        inputs = [self._input(item) for item in items]
        found = [each for each in inputs if each]
        is_large = len(found) == len(items) and sum(each.unpacked_size for each in found) > LARGE_BYTES
        if not is_large or is_rating_list(self._start):
            sources = [each.from_start() if each else item for each, item in zip(inputs, items, strict=True)]
            return read_games(sources, options)
        from elokit.formats.streams.stream import GameStream

        self.stream = GameStream(found, options, keep=self._keep, executor=self._executor)
        return Games.of([], exact_names=options.exact_names)

    def _input(self, item: Any) -> Input | None:
        try:
            return Input.of(item, self._stack, LARGE_BYTES)
        except (DataError, OSError, ValueError, AttributeError):  # Reading it whole says what is wrong.
            return None


def _in_batches(job: Job, stream: GameStream, executor: Executor | None, tell: Tell) -> Ratings | Games:
    """The ratings, or else all the games, where only these can give the right ratings or the right error."""
    from elokit.engine.streaming.order import WholeNeededError
    from elokit.engine.streaming.solving import solve_in_batches
    from elokit.formats.streams.parts import UnsettledError

    try:
        found = solve_in_batches(job, stream, executor)
    except WholeNeededError:
        return _whole(stream)
    except UnsettledError as error:
        stream.close()
        if not stream.can_rewind:
            raise DataError(*error.problems, Problem(_SAVE_IT)) from None
        return stream.read_afresh()
    except ElokitError as error:  # The rules' errors count the games that they refuse, and come after the reader's.
        if error is stream.error or stream.size > _MOST_READ_WHOLE:
            raise
        return _whole(stream)
    for warning in stream.warnings:
        warn(warning)
    tell(stream.notes)
    for warning in found.warnings:
        warn(warning)
    return streamed_ratings(found.job, found.pools, found.rated_games, partial(_rated_whole, job, stream))


def _whole(stream: GameStream) -> Games:
    if stream.are_files and stream.size <= _MOST_READ_WHOLE:
        return stream.read_afresh()
    games = stream.joined()
    for warning in stream.warnings:
        warn(warning)
    return games


def _rated_whole(job: Job, stream: GameStream) -> Ratings:
    with held_warnings():  # They have been given.
        return solve(replace(job, games=stream.joined()))
