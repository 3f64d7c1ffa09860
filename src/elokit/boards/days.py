"""A board's own days, weeks and months. Instants are microseconds since 1970; days are counted from 1970."""

from __future__ import annotations

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from elokit.model.arrays import Floats, Ints
from elokit.model.times import When, parse_when
from elokit.systems.boards.rules import WEEKDAYS, BoardRules

SECOND = 1_000_000
DAY = 86_400 * SECOND

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_DAY, _LAST_DAY = ((day - _EPOCH.date()).days for day in (date.min, date.max))


def date_of(day: int) -> date:
    return _EPOCH.date() + timedelta(days=min(max(day, _FIRST_DAY), _LAST_DAY))


def instant_of(instant: int) -> datetime:
    return _EPOCH + timedelta(microseconds=instant)


def microseconds(seconds: Floats) -> Ints:
    """NaN becomes 0."""
    scaled = seconds * SECOND
    scaled[np.isnan(scaled)] = 0
    return np.rint(scaled, out=scaled).astype(np.int64)


def day_number(day: date) -> int:
    return (day - _EPOCH.date()).days


class Calendar:
    def __init__(self, rules: BoardRules) -> None:
        self._zone = None if rules.timezone == "UTC" else ZoneInfo(rules.timezone)
        self._first_weekday = WEEKDAYS.index(rules.week_starts)

    def midnight(self, day: int) -> int:
        """The day's first instant, even where the clocks skip or repeat midnight."""
        local = datetime.combine(date_of(day), datetime.min.time(), self._zone)
        return day * DAY - (local.utcoffset() or timedelta()) // timedelta(microseconds=1)

    def midnights(self, days: Ints) -> Ints:
        if self._zone is None or not len(days):
            return days.astype(np.int64) * DAY
        first = int(days.min())
        since_first = days - first
        table = np.zeros(int(since_first.max()) + 1, np.int64)
        for offset in np.flatnonzero(np.bincount(since_first)).tolist():
            table[offset] = self.midnight(first + offset)
        return table[since_first]

    def days(self, instants: Ints) -> Ints:
        """The local day of each instant."""
        in_utc = (instants // DAY).astype(np.int32)
        if self._zone is None or not len(instants):
            return in_utc
        used = np.unique(in_utc[np.append(True, in_utc[1:] != in_utc[:-1])])
        candidates = np.unique([used - 1, used, used + 1]).astype(np.int32)
        return candidates[np.searchsorted(self.midnights(candidates), instants, "right") - 1]

    def days_in_order(self, instants: Ints) -> Ints:
        """`days` of sorted instants: it is quicker to look for each midnight among them."""
        if not len(instants):
            return self.days(instants)
        first, last = self.days(instants[[0, -1]]).tolist()
        if last - first > len(instants):
            return self.days(instants)
        days = np.arange(first, last + 1, dtype=np.int32)
        starts = np.searchsorted(instants, self.midnights(days))
        return np.repeat(days, np.diff(starts, append=len(instants)))

    def day(self, instant: int) -> int:
        return int(self.days(np.array([instant]))[0])

    def end_of(self, when: When) -> int:
        """The last instant that 'as of' takes in: a bare day lasts until local midnight."""
        moment = parse_when(when)
        if isinstance(moment, datetime):
            return (moment - _EPOCH) // timedelta(microseconds=1)
        return self.midnight(day_number(moment) + 1) - 1

    def window_start(self, window: str, day: int) -> int:
        """The first day of the day, week or month that holds `day`."""
        if window == "week":
            return day - (date_of(day).weekday() - self._first_weekday) % 7
        return day - date_of(day).day + 1 if window == "month" else day
