"""Threads that wait for the same kind of work, which one of them then does for all."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

Ask = TypeVar("Ask")
Answer = TypeVar("Answer")


class Crowd(Generic[Ask, Answer]):
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[Future[Answer], Ask] = {}
        self._is_served = False

    def join(self, ask: Ask, work: Callable[[list[Ask]], Sequence[Answer | Exception]]) -> Answer:
        """A thread that finds nobody at work calls `work` for all who are waiting. One that is alone never waits."""
        own: Future[Answer] = Future()
        with self._changed:
            self._waiting[own] = ask
            try:
                self._changed.wait_for(lambda: own.done() or not self._is_served)
            except BaseException:
                self._waiting.pop(own, None)
                raise
            if own.done():
                return own.result()
            taken, self._waiting, self._is_served = self._waiting, {}, True
        try:
            for future, outcome in zip(taken, work(list(taken.values())), strict=True):
                future.set_exception(outcome) if isinstance(outcome, Exception) else future.set_result(outcome)
        except BaseException as error:  # Such as Ctrl+C, after which nobody can say what was kept.
            for future in (each for each in taken if not each.done()):
                future.set_exception(error)
        finally:
            with self._changed:
                self._is_served = False
                self._changed.notify_all()
        return own.result()
