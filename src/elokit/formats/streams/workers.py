"""Many files, each read by a worker of an executor, and their batches taken in order."""

from __future__ import annotations

import os
import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace

from elokit.engine.streaming.shelf import packed, with_offsets
from elokit.formats.streams.inputs import Input, stamp_of
from elokit.formats.streams.one_file import Batch, batches_of
from elokit.model.reading import ReadOptions

_FILES_AHEAD = 4  # Of an ordinary executor, whose results wait in this process.
_FILES_AHEAD_ON_A_CLUSTER = 256

Fetch = Callable[[], Iterable[bytes]]


def batches_by_workers(
    inputs: Sequence[Input], options: ReadOptions, size: int, executor: Executor
) -> Iterator[Generator[Batch]]:
    """For each file in turn, its batches. One that the workers cannot see is read here."""
    submit_list = getattr(executor, "submit_list", None)

    def submitted(source: Input) -> Fetch:
        task = replace(source, source=os.path.abspath(source.source)), options, size  # noqa: PTH100
        fetch: Fetch = (
            submit_list(_packed_batches, *task) if submit_list else executor.submit(_packed_batches, *task).result
        )
        return fetch

    most = _FILES_AHEAD_ON_A_CLUSTER if submit_list else _FILES_AHEAD
    ahead = deque(map(submitted, inputs[:most]))
    for index, source in enumerate(inputs):
        yield _fetched(ahead.popleft(), source, options, size)
        ahead.extend(map(submitted, inputs[index + most : index + most + 1]))


def _fetched(fetch: Fetch, source: Input, options: ReadOptions, size: int) -> Generator[Batch]:
    import zstandard

    is_seen = False
    for content in fetch():
        is_seen, (games, *rest) = True, pickle.loads(zstandard.decompress(content))
        yield Batch(with_offsets(pickle.loads(games)), *rest)
    if not is_seen:
        yield from batches_of(source, options, size)


def _packed_batches(source: Input, options: ReadOptions, size: int) -> list[bytes]:
    """On a worker. Empty unless it has the very same file."""
    import zstandard

    if not os.path.isfile(source.source) or stamp_of(source.source) != source.stamp:  # noqa: PTH113
        return []
    batches = batches_of(source, options, size)
    return [zstandard.compress(pickle.dumps((packed(games), *rest)), 1) for games, *rest in batches]
