"""Work on other cores and machines, through `concurrent.futures.Executor`. Dask does the scheduling."""

from __future__ import annotations

import functools
import logging
import operator
import os
import pickle
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlsplit

from elokit.model.errors import ElokitError, UsageError, require

Spread: TypeAlias = Callable[[Callable[[Any, Any], Any], Iterable[Any]], Iterator[Any]]

_WAITING_THREADS = 8  # They only fetch results: every task is with the scheduler from the start.
_HOW_TO_START = "Start one with `dask scheduler --host 127.0.0.1` and `dask worker 127.0.0.1:8786`."


@contextmanager
def connected(address: str, *, timeout: float = 10.0) -> Iterator[Executor]:
    """An executor on the Dask cluster whose scheduler is at `address`. It waits `timeout` seconds for an answer."""
    distributed = require("distributed", extra="cluster", purpose="A cluster")
    address = _checked(address)
    with _silenced(), ThreadPoolExecutor(_WAITING_THREADS) as waiting:
        try:
            client = distributed.Client(address, timeout=timeout, set_as_default=False)
        except (OSError, RuntimeError) as error:
            raise ElokitError(f"no Dask scheduler answers at {address}. {_HOW_TO_START}") from error
        try:
            try:
                client.wait_for_workers(1, timeout=timeout)
            except TimeoutError as error:
                message = f"the cluster at {address} has no workers. Start one with `dask worker {address}`."
                raise ElokitError(message) from error
            yield _Cluster(client, waiting, address)
        finally:
            with suppress(TimeoutError):
                client.close(timeout=timeout)


class _Cluster(Executor):
    """Dask has an executor of its own, but its futures wait for ever once the scheduler is gone."""

    def __init__(self, client: Any, waiting: Executor, address: str) -> None:
        self._client, self._waiting, self._address = client, waiting, address

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        with self._reporting_loss():
            future = self._client.submit(functools.partial(task, **keywords), *arguments, pure=False)
        return self._waiting.submit(self._result, future)

    def submit_list(self, task: Callable[..., list[Any]], /, *arguments: Any) -> Callable[[], Iterator[Any]]:
        """For a task whose result is long. It stays on the cluster, and the call returned fetches an item at a time."""
        with self._reporting_loss():
            whole = self._client.submit(task, *arguments, pure=False)

        def items() -> Iterator[Any]:
            for index in range(self._result(self._client.submit(len, whole))):
                yield self._result(self._client.submit(operator.getitem, whole, index, priority=1))

        return items

    def _result(self, future: Any) -> Any:
        with self._reporting_loss():
            return future.result()

    @contextmanager
    def _reporting_loss(self) -> Iterator[None]:
        try:
            yield
        except ElokitError:
            raise
        except Exception as error:
            raise ElokitError(
                f"the cluster at {self._address} could not finish the work ({type(error).__name__}: {error!s:.200}). "
                "Check that its scheduler is up, and that every worker has this version of elokit and enough memory."
            ) from error


def _checked(address: str) -> str:
    """Dask's client, given a malformed address, hangs as the program ends."""
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        if parts.scheme in ("tcp", "tls") and parts.hostname:
            return f"{parts.scheme}://{parts.netloc}{'' if parts.port is not None else ':8786'}"
    raise UsageError(f"{address!r} is not a cluster's address. Write it as tcp://127.0.0.1:8786.")


@contextmanager
def _silenced() -> Iterator[None]:
    """The client logs a traceback for each broken connection; our error says it once."""
    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("distributed.client", "distributed.batched")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield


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
    if isinstance(executor, _Cluster) or type(executor).__module__.startswith("distributed."):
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
