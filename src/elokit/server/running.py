"""Runs the server until it is told to stop."""

from __future__ import annotations

import gc
import logging
import signal
import socket
import sys
import warnings
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from elokit.model.errors import ElokitWarning, UsageError
from elokit.model.remedies import option
from elokit.server.watching import REQUEST_LOG

# A write lets go of the interpreter at each statement, and a busy reader would keep it for 5 ms each time.
_SWITCH_SECONDS = 0.0005
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # Or parsing a large body is mostly a search for garbage.


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        fault = f"cannot listen on {host}, port {port}: {error.strerror}."
        raise UsageError(f"{fault} Try another {option(port=...)}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer waits 40 ms between its packets.
    return listener


def url_of(listener: socket.socket, *, to_visit: bool = False) -> str:
    host, port = listener.getsockname()[:2]
    if to_visit and host in ("0.0.0.0", "::"):  # These mean every address, and are none themselves.
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: FastAPI, listener: socket.socket, *, request_log: bool = False) -> None:
    """Requests under way are finished first. Their addresses hold names, so uvicorn's own log of them is off."""
    if request_log:
        REQUEST_LOG.addHandler(logging.StreamHandler())
        REQUEST_LOG.setLevel(logging.INFO)
    warnings.simplefilter("ignore", ElokitWarning)  # They are remarks on one client's request.
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the caller gets to close the league.
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.freeze()  # What has been imported lives for good, and need not be searched for garbage between requests.
    with suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning", server_header=False)).run([listener])
