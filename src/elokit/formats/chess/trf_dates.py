"""A TRF's dates, whose order of day, month and year has to be worked out from one another."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from elokit.model.remedies import option

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SLACK = timedelta(days=7)  # Games are brought forward and postponed.
_CENTURY_TURNS = 70


class Dates(NamedTuple):
    start: date | None
    end: date | None
    rounds: list[date | None]
    doubt: str | None  # What to tell the user.


def event_dates(start: str, end: str, rounds: Sequence[str], told: str | None) -> Dates:
    """The reading under which the dates agree best. `told` is "dmy" or "mdy", if the user has said."""
    given = [text for text in (start, end) if text]
    readings: list[Dates] = []
    for orders in ([told] if told else [], ["ymd", "dmy", "mdy"]):
        for order in orders:
            first, last = _day(start, order), _day(end, order)
            if len(given) == bool(first) + bool(last) and not (first and last and first > last):
                readings.append(Dates(first, last, _round_dates(rounds, first, last), None))
        if readings:
            break
    if not readings:
        first = next(filter(None, (_day(start, order) for order in (told or "ymd", "dmy", "mdy"))), None)
        used = f"the event is dated {first}" if first else "they are left out"
        doubt = f"The dates {' to '.join(map(repr, given))} cannot be read as a start and an end, so {used}."
        return Dates(first, None, _round_dates(rounds, first, None), f"{doubt} Write them as 2026/03/01.")
    most = max(_support(reading, rounds) for reading in readings)
    best, *others = sorted((r for r in readings if _support(r, rounds) == most), key=_length)
    if rival := next((other for other in others if other[:2] != best[:2]), None):
        return best._replace(
            doubt=f"The date {given[0]!r} is read as {best.start or best.end}, but may be "
            f"{rival.start or rival.end}. It selects the rules: "
            f"settle it with {option(dates='dmy')} or {option(dates='mdy')}, "
            "or write it as 2026/03/01."
        )
    return best


def _support(reading: Dates, rounds: Sequence[str]) -> tuple[int, int]:
    """How many rounds fall within the event, and how many of those are then in the standard's own order."""
    dated = [(day, text) for day, text in zip(reading.rounds, rounds, strict=True) if day]
    return len(dated), sum(day == _day(text, "ymd") for day, text in dated)


def _length(reading: Dates) -> int:
    return (reading.end - reading.start).days if reading.start and reading.end else 0


def _round_dates(texts: Sequence[str], start: date | None, end: date | None) -> list[date | None]:
    """Under the order that puts most of them within the event. The rest are left undated."""
    low = start - _SLACK if start else end - timedelta(days=366) if end else date.min
    high = end + _SLACK if end else start + timedelta(days=366) if start else date.max
    readings = [
        [day if (day := _day(text, order)) and low <= day <= high else None for text in texts]
        for order in ("ymd", "ydm", "dmy", "mdy")
    ]
    return max(readings, key=lambda days: sum(day is not None for day in days))


def _day(text: str, order: str) -> date | None:
    numbers = re.findall(r"[0-9]+", text)
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    month = next((str(n) for n, name in enumerate(MONTHS, 1) if name in text.lower()), None)
    if month and len(numbers) >= 2:
        numbers, order = [month, *numbers], "myd" if len(numbers[0]) == 4 else "mdy"
    parts = dict(zip(order, numbers, strict=False))
    if len(parts) < 3 or len(parts["y"]) not in (2, 4) or len(parts["m"]) > 2 or len(parts["d"]) > 2:
        return None
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 2000 if year < _CENTURY_TURNS else 1900
    try:
        return date(year, int(parts["m"]), int(parts["d"])) if 1800 <= year < 3000 else None
    except ValueError:
        return None
