"""When a PGN's games were played."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from datetime import date
from functools import cache, partial

import numpy as np

from elokit.formats.chess import fields
from elokit.formats.chess.pgn_scan import each
from elokit.model.arrays import Flags, Floats, Ints, Labels
from elokit.model.errors import counted, warn
from elokit.model.remarks import Tally
from elokit.model.remedies import option
from elokit.model.times import DAY

Tags = Mapping[str, Labels]

_EPOCH = date(1970, 1, 1)
_DATE = re.compile(r"([0-9]{4})[./-]([0-9]{1,2})[./-]([0-9]{1,2})")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[./-]([0-9]{1,2})[./-]([0-9]{4})")


def day_in(text: str, dates: str | None) -> float:
    """NaN unless the date is whole and beyond doubt."""
    if match := _DATE.match(text):
        year, month, day = map(int, match.groups())
    elif match := _YEAR_LAST.fullmatch(text):
        day, month, year = map(int, match.groups())
        if dates is None and day != month and max(day, month) <= 12:
            return math.nan
        if dates == "mdy" or (dates is None and month > 12):
            day, month = month, day
    else:
        return math.nan
    try:
        return (date(year, month, day) - _EPOCH).days * DAY
    except ValueError:
        return math.nan


def times_of(tags: Tags, seconds: Ints, labels: Tags, file: str, dates: str | None) -> Floats:
    day = cache(partial(day_in, dates=dates))
    local, utc = each(tags["Date"], day), each(tags["UTCDate"], day)
    unread = np.isnan(local) & np.isnan(utc) & each(tags["Date"], lambda text: bool(text) and "?" not in text)
    if unread.any():
        warn(Tally.of(_undated, [(tags["Date"][int(unread.argmax())], int(unread.sum()))], file))
    time: Floats = np.where(np.isnan(local) | (local == utc), utc + seconds, local)
    if "stage" in labels:
        rounds = each(labels["stage"], lambda text: fields.whole(text) or 0)
        events = labels["event"].codes if "event" in labels else np.zeros(len(time), np.int32)
        _follow_rounds(time, np.isnan(local) & ~np.isnan(utc) & (rounds > 0), events, rounds)
    return time


def _undated(found: list[tuple[str, int]], file: str) -> str:
    return (
        f"{file}: {counted(sum(count for _, count in found), 'game')} left undated, as {found[0][0]!r:.40} "
        f"is not a clear date. Write it as 2026.03.01, or give {option(dates=...)}."
    )


def _follow_rounds(time: Floats, doubtful: Flags, events: Ints, rounds: Ints) -> None:
    """A broadcast's UTCDate may be when a board was set up. Where it defies the rounds, they decide."""
    games = np.flatnonzero(doubtful)
    games = games[np.lexsort((time[games], rounds[games], events[games]))]
    for event in np.split(games, np.flatnonzero(np.diff(events[games])) + 1):
        if (np.diff(time[event]) < 0).any() and np.ptp(time[event]) < 60 * DAY:
            latest = -math.inf
            for round_ in np.split(event, np.flatnonzero(np.diff(rounds[event])) + 1):
                usual_day = time[round_[len(round_) // 2]] // DAY * DAY
                time[round_] = latest = max(latest + 1, usual_day)
