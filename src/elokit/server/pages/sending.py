"""What makes a form safe to send twice, and ties a confirmation to its preview."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fastapi import Response

_FORMS_REMEMBERED = 500


class Preview(NamedTuple):
    """What a page shows before it asks. `fields.confirm` puts the seal in the form."""

    seal: str
    is_confirmed: bool  # The button was pressed under a preview of exactly this.
    is_stale: bool  # The button was pressed under a preview of something else.


@dataclass
class _Sending:
    lock: threading.Lock = field(default_factory=threading.Lock)
    redirect: Response | None = None
    report: tuple[str, dict[str, Any]] | None = None


class SentForms:
    """The latest forms that were acted on.

    It is the process's own. Without it a repeated form still changes nothing, for a game has its id and a
    confirmation its seal; but the sender gets a question in place of the first answer.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sendings: dict[Hashable, _Sending] = {}

    def once(self, key: str, act: Callable[[], Response]) -> Response:
        """A form that led to a redirect leads there again without acting. One that overtakes the first waits."""
        sending = self._sending(key)
        with sending.lock:
            response = sending.redirect or act()
            if response.status_code == 303:
                sending.redirect = response
            return response

    def keep_report(self, key: str, template: str, values: dict[str, Any]) -> None:
        self._sending(key).report = (template, values)

    def report(self, key: str) -> tuple[str, dict[str, Any]] | None:
        sending = self._sendings.get(key)
        return sending.report if sending else None

    def _sending(self, key: str) -> _Sending:
        with self._lock:
            sending = self._sendings.setdefault(key, _Sending())
            if len(self._sendings) > _FORMS_REMEMBERED:
                del self._sendings[next(iter(self._sendings))]
            return sending
