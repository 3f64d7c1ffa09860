"""Several server processes that take connections from one socket, and share nothing but the league."""

from __future__ import annotations

import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from elokit.league.league import League
from elokit.model.errors import ElokitError
from elokit.server import running
from elokit.server.app import create_app
from elokit.server.watching import SHARED_FOLDER

_PAUSE_SECONDS = 1.0  # Before a worker is replaced, or one that cannot start would be started without rest.


def run(count: int, address: str, options: Mapping[str, Any], listener: socket.socket, *, request_log: bool) -> None:
    """Keep `count` workers going until told to stop. `options` are those of `create_app`."""

    def started() -> BaseProcess:
        worker = multiprocessing.get_context("spawn").Process(
            target=_work, args=(address, options, listener, request_log)
        )
        worker.start()
        return worker

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    workers: list[BaseProcess] = []
    with tempfile.TemporaryDirectory(prefix="elokit-metrics-") as folder, suppress(KeyboardInterrupt):
        os.environ[SHARED_FOLDER] = folder  # Workers inherit it.
        try:
            while True:
                while len(workers) < count:
                    workers.append(started())
                wait([worker.sentinel for worker in workers])
                time.sleep(_PAUSE_SECONDS)
                for worker in [worker for worker in workers if not worker.is_alive()]:
                    print(f"Worker {worker.pid} ended ({worker.exitcode}). Starting another.", file=sys.stderr)
                    workers.remove(worker)
        finally:
            for worker in workers:
                worker.terminate()  # It finishes the requests that are under way.
            for worker in workers:
                worker.join()
            del os.environ[SHARED_FOLDER]


def _work(address: str, options: Mapping[str, Any], listener: socket.socket, request_log: bool) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        with suppress(KeyboardInterrupt), League.open(address, create=False) as league:
            running.run(create_app(league, **options), listener, request_log=request_log)
    except ElokitError as error:
        sys.exit(str(error))


def _end_with_parent() -> None:
    """If it was killed outright, the workers must not go on holding the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)
