"""Work on other cores and machines, through `concurrent.futures.Executor`. Dask does the scheduling."""

from __future__ import annotations

import functools
import os
import pickle
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from elokit.model.errors import ElokitError, UsageError, require

Spread: TypeAlias = Callable[[Callable[[Any, Any], Any], Iterable[Any]], Iterator[Any]]

_HOW_TO_START = "Start one with `dask scheduler --host 127.0.0.1` and `dask worker 127.0.0.1:8786`."


@contextmanager
def connected(address: str, *, timeout: float = 10.0) -> Iterator[Executor]:
    """An executor on the Dask cluster whose scheduler is at `address`. It waits `timeout` seconds for an answer."""
    distributed = require("distributed", extra="cluster", purpose="--cluster")
    if not address.strip():
        raise UsageError(f"the cluster's address is empty. {_HOW_TO_START}")
    try:
        client = distributed.Client(address, timeout=timeout, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise UsageError(f"{address!r} is not a cluster's address. Write it as tcp://127.0.0.1:8786.") from error
    except (OSError, RuntimeError) as error:
        raise ElokitError(f"no Dask scheduler answers at {address}. {_HOW_TO_START}") from error
    try:
        try:
            client.wait_for_workers(1, timeout=timeout)
        except TimeoutError as error:
            raise ElokitError(f"the cluster at {address} has no workers. Start one: dask worker {address}") from error
        yield client.get_executor(pure=False)
    except (distributed.KilledWorker, distributed.comm.CommClosedError, distributed.CancelledError) as error:
        raise ElokitError(
            f"the cluster at {address} lost the work ({type(error).__name__}). Check that its scheduler is up and "
            "that every worker has this version of elokit and enough memory, then run the command again."
        ) from error
    finally:
        client.close(timeout=timeout)


@contextmanager
def sharing(value: Any, executor: Executor | None) -> Iterator[Spread]:
    """Gives `spread(task, items)`, which yields `task(value, item)` for each item in turn.

    The value, which holds the games, travels to each worker once. Without an executor, threads use every core.
    """
    with ExitStack() as stack:
        if executor is None:
            executor = ThreadPoolExecutor(_cores())
            stack.callback(executor.shutdown, cancel_futures=True)
        handle = stack.enter_context(_handle(value, executor))

        def spread(task: Callable[[Any, Any], Any], items: Iterable[Any]) -> Iterator[Any]:
            futures = [executor.submit(_perform, task, handle, item) for item in items]
            try:
                yield from (future.result() for future in futures)
            finally:
                for future in futures:
                    future.cancel()

        yield spread


class _Stored(str):
    """The path of a pickled value, for processes on this machine."""


@contextmanager
def _handle(value: Any, executor: Executor) -> Iterator[Any]:
    if type(executor).__module__.startswith("distributed."):
        # As a task's result, and not scattered, it can be made again when the workers that held it die.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = vars(executor)["_client"].submit(pickle.loads, pickle.dumps(value), pure=False)
        yield future
    elif isinstance(executor, ProcessPoolExecutor):
        with tempfile.TemporaryDirectory(prefix="elokit-") as folder:
            path = Path(folder, "games.pickle")
            path.write_bytes(pickle.dumps(value))
            yield _Stored(path)
    else:
        yield value


def _perform(task: Callable[[Any, Any], Any], handle: Any, item: Any) -> Any:
    return task(_loaded(handle) if isinstance(handle, _Stored) else handle, item)


@functools.lru_cache(maxsize=1)
def _loaded(path: str) -> Any:
    return pickle.loads(Path(path).read_bytes())


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
