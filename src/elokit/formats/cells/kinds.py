"""What a cell or a column holds, going by its look alone."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable

from elokit.formats.cells.dates import moment, without_year
from elokit.formats.cells.numbers import is_blank, number, place

EMPTY, NUMBER, DATE, CLOCK, SCORE, WORD = "empty", "number", "date", "clock", "score", "word"

_CLOCK = re.compile(r"\d+:\d\d[:.]\d[\d.:]*|\d\d?:0\d|0\d:\d\d|\d\d?:\d\d ?[ap]m", re.IGNORECASE)
_SCORE = re.compile(r"[(']?[\d½/.]{1,4} ?[-–—:x\x1f] ?[\d½/.]{1,4}(?![-\d])")


def kind_of(text: str) -> str:
    if is_blank(text):
        return EMPTY
    if len(text) > 100 or not re.search(r"[\d½]", text):
        return WORD
    is_number = place(text) is not None and ":" not in text
    if (not is_number or len(text) > 7) and not math.isnan(moment(text) or math.nan) and (number(text) or 1e7) >= 1e7:
        return DATE
    if is_number:
        return NUMBER
    return CLOCK if _CLOCK.fullmatch(text) else SCORE if _SCORE.match(text) else DATE if without_year(text) else WORD


def kind_of_column(texts: Iterable[str]) -> str:
    """The commonest kind. 19:30 is a score only if nothing beside it, such as 19:05, has to be a time."""
    kinds = Counter(map(kind_of, texts))
    del kinds[EMPTY]
    kind = max(kinds, key=kinds.__getitem__, default=EMPTY)
    return CLOCK if kind == SCORE and 10 * kinds[CLOCK] > kinds[SCORE] else kind
