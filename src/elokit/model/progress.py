"""Long jobs say how far they are. Nobody listens unless the command line is on a terminal."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

COMPILING = "Loading the compiled engine (slow only the first time)"

listener: ContextVar[Callable[[str, float, float], None] | None] = ContextVar("listener", default=None)


def report(task: str, done: float, total: float) -> None:
    if listen := listener.get():
        listen(task, done, total)
