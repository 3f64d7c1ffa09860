"""The log of who changed what."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

from fastapi import Response

from elokit.league.receipt import Rows
from elokit.model.errors import DataError
from elokit.model.table import as_rows
from elokit.model.times import parse_when
from elokit.report.finding import plain
from elokit.report.grid import day_text
from elokit.server.pages.frame import Pages
from elokit.server.pages.request import PageRequest

pages = Pages()
ENTRIES_ON_A_PAGE = 50
ENTRIES_SEARCHED = 50_000
_ENTRIES_AT_ONCE = 2_000
_WHEN = re.compile(r"\b(?:date|time)=(\d{4}-\d\d-\d\d(?:[T ][\d:.]+[+-]\d\d:\d\d)?)")


def entries_of(request: PageRequest, limit: int, offset: int = 0, id: str | None = None) -> Rows:
    """The rows of `League.log`, with their dates as people write them, on the league's clocks."""

    def in_words(match: re.Match[str]) -> str:
        try:
            when = request.local(parse_when(match[1]))
        except (DataError, OverflowError):  # It is part of a name or a label.
            return match[0]
        return f"{day_text(when)} at {when:%H:%M}" if isinstance(when, datetime) else day_text(when)

    rows = as_rows(request.league.log(id=id, limit=limit, offset=offset))
    return [row | {"detail": _WHEN.sub(in_words, row["detail"])} for row in rows]


@pages.get("/log", "admin")
def log(request: PageRequest) -> Response:
    first, wanted = (request.page - 1) * ENTRIES_ON_A_PAGE, request.text("find")
    if wanted:
        entries = list(islice(_entries_with(request, plain(wanted).split()), first, first + ENTRIES_ON_A_PAGE + 1))
    else:
        entries = entries_of(request, ENTRIES_ON_A_PAGE + 1, first)
    return request.show(
        "log.html",
        entries=entries[:ENTRIES_ON_A_PAGE],
        pager=request.pager("/log", len(entries) > ENTRIES_ON_A_PAGE, find=wanted or None),
        search=request.search("/log", is_paged=True),
        only_latest=ENTRIES_SEARCHED if wanted and request.summary.entries > ENTRIES_SEARCHED else None,
    )


def _entries_with(request: PageRequest, words: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The log holds ids in place of names, so its entries are searched as they are told."""
    for offset in range(0, min(request.summary.entries, ENTRIES_SEARCHED), _ENTRIES_AT_ONCE):
        for entry in entries_of(request, _ENTRIES_AT_ONCE, offset):
            told = plain(" ".join(entry[name] or "" for name in ("action", "id", "detail", "by")))
            if all(word in told for word in words):
                yield entry
