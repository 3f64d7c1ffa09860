"""What is costly to work out is kept until the league next changes."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")
_MOST = 32


class Cache:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._slots: dict[Hashable, tuple[threading.Lock, dict[Hashable, Any]]] = {}

    def get(self, key: Hashable, version: Hashable, make: Callable[[], T]) -> T:
        """Requests that arrive together wait for the first one's result."""
        with self._lock:
            self._slots[key] = self._slots.pop(key, (threading.Lock(), {}))  # The latest used comes last.
            lock, versions = self._slots[key]
            if len(self._slots) > _MOST:
                del self._slots[next(iter(self._slots))]
        with lock:
            if version not in versions:
                versions.clear()
                versions[version] = make()
            value: T = versions[version]
            return value
