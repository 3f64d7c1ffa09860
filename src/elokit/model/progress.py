"""Long jobs say how far they are. Nobody listens unless the command line is on a terminal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

COMPILING = "Loading the compiled engine (slow only the first time)"

listener: ContextVar[Callable[[str, float, float], None] | None] = ContextVar("listener", default=None)


def report(task: str, done: float, total: float) -> None:
    if listen := listener.get():
        listen(task, done, total)


@contextmanager
def only(task: str) -> Iterator[None]:
    """Within the block, which is one step of a longer job, no other task is reported."""
    listen = listener.get()
    token = listener.set(listen and (lambda name, done, total: listen(name, done, total) if name == task else None))
    try:
        yield
    finally:
        listener.reset(token)
