"""PGN: what the tags say about each game. Each distinct value is read once, then spread over the games."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from functools import cache, partial
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from elokit.formats.aliases import read_aliases, renamed
from elokit.formats.chess import fields
from elokit.formats.chess.identity import Register, by_fide_id
from elokit.formats.chess.pgn_scan import scan
from elokit.formats.unplayed import is_bye, with_unplayed
from elokit.model.arrays import Flags, Floats, Ints, Labels
from elokit.model.errors import Problem, counted, warn
from elokit.model.games import Games
from elokit.model.names import EXACT, FOLDED, Naming, name_fault, tidy
from elokit.model.reading import ReadOptions
from elokit.model.remedies import option
from elokit.model.start import Start
from elokit.model.times import DAY, day_of
from elokit.model.validation import validated

Tags = Mapping[str, Labels]

_WHITE, _DRAW, _BLACK, _WHITE_BY_FORFEIT, _BOTH_FORFEIT, _BLACK_BY_FORFEIT, _UNFINISHED, _UNKNOWN = range(8)
_RESULTS = {"1-0": _WHITE, "0-1": _BLACK, "*": _UNFINISHED, "?": _UNFINISHED}
_RESULTS |= dict.fromkeys(("1/2-1/2", "½-½", "0.5-0.5", "0,5-0,5", "1/2", "=-="), _DRAW)
_RESULTS |= dict.fromkeys(("+--", "+/-", "+-", "1-0ff", "1f-0f"), _WHITE_BY_FORFEIT)
_RESULTS |= dict.fromkeys(("--+", "-/+", "-+", "0-1ff", "0f-1f"), _BLACK_BY_FORFEIT)
_RESULTS |= dict.fromkeys(("0-0", "---", "-/-", "0-0ff", "0f-0f"), _BOTH_FORFEIT)
_NOT_PLAYED = ("unplayed", "forfeit", "default", "walkover")  # "Time forfeit" is a game lost on time.
_EPOCH = date(1970, 1, 1)
_BROADCAST_CHAPTER = re.compile(r"Round [0-9]+: .* - ")  # Lichess puts this where the event should be.
_DATE = re.compile(r"([0-9]{4})[./-]([0-9]{1,2})[./-]([0-9]{1,2})")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[./-]([0-9]{1,2})[./-]([0-9]{4})")


def read_pgn(stream: BinaryIO, file: str, options: ReadOptions) -> Games:
    tags, seconds, lines = scan(stream, file)
    result = _each(tags["Result"], _result)
    aliases = read_aliases(options)
    is_nobody = partial(_is_nobody, aliases=aliases, naming=EXACT if options.exact_names else FOLDED)
    nobody = _each(tags["White"], is_nobody) | _each(tags["Black"], is_nobody)
    problems = [
        Problem(_result_fault(tags["Result"][game]), file, int(lines[game]))
        for game in np.flatnonzero(result == _UNKNOWN).tolist()
    ]
    is_played = (result < _UNFINISHED) & ~nobody
    records = _Records(file, tags, seconds, lines, result)
    games = _games(records.take(is_played), options)
    if (is_unplayed := ~is_played & (result != _UNKNOWN)).any():
        games = _with_unplayed(games, records.take(is_unplayed), options, aliases)
    return validated(games, problems, skip_bad=options.skip_bad)


class _Records(NamedTuple):
    """What the file says of each game, played or not."""

    file: str
    tags: Tags
    seconds: Ints
    lines: Ints
    result: Ints

    def take(self, kept: Flags) -> _Records:
        if kept.all():
            return self
        tags = {tag: column.take(kept) for tag, column in self.tags.items()}
        return _Records(self.file, tags, self.seconds[kept], self.lines[kept], self.result[kept])


def _games(records: _Records, options: ReadOptions) -> Games:
    file, tags, seconds, lines, result = records
    labels = _labels(tags, options.dates)
    time = _times(tags, seconds, labels, file, options.dates)
    naming = EXACT if options.exact_names else FOLDED
    names, player, ids = _players(tags, naming)
    listed = _by_seat(tags, "Elo", lambda text: fields.whole(text) or math.nan).astype(float)
    forfeit = (result >= _WHITE_BY_FORFEIT) | _each(tags["Termination"], lambda t: t.lower() in _NOT_PLAYED)
    return Games(
        names=names,
        naming=naming,
        side_start=np.arange(0, len(player) + 1, 2, dtype=np.int32),
        seat_start=np.arange(len(player) + 1, dtype=np.int32),
        player=player,
        place=np.array([[1, 2], [1, 1], [2, 1]], np.int16)[result % 3].ravel(),
        home=np.tile([True, False], len(lines)),
        listed=None if np.isnan(listed).all() else listed,
        time=None if np.isnan(time).all() else time,
        forfeit=forfeit if forfeit.any() else None,
        labels=labels,
        file=Labels.repeated(file, len(lines)),
        line=lines,
        entrants=_entrants(tags, names, player, ids, time),
    )


def _with_unplayed(games: Games, records: _Records, options: ReadOptions, aliases: Mapping[str, str]) -> Games:
    """With the byes and the games that have no result, and a note on each kind."""
    has_result = records.result < _UNFINISHED
    kinds = ((~has_result, "without a result"), (has_result, "against a bye or an unknown player"))
    notes = [f"Left out {counted(int(left_out.sum()), 'game')} {why}." for left_out, why in kinds if left_out.any()]
    _, rows = by_fide_id([games, _games(records, options)])
    return with_unplayed(replace(games, notes=[*games.notes, *notes]), renamed(rows, aliases), has_result)


def _each(column: Labels, meaning: Callable[[str], Any]) -> NDArray[Any]:
    return np.array([meaning(value) for value in column.values])[column.codes]


def _by_seat(tags: Tags, suffix: str, meaning: Callable[[str], Any]) -> NDArray[Any]:
    return np.column_stack([_each(tags[colour + suffix], meaning) for colour in ("White", "Black")]).ravel()


def _result(text: str) -> int:
    return _RESULTS.get(re.sub("[–—‑−:]", "-", "".join(text.lower().split())), _UNKNOWN)


def _result_fault(text: str) -> str:
    fault = f"the result is {text!r:.40}" if text else "the game has no Result tag"
    return f"{fault}. Write 1-0, 0-1 or 1/2-1/2, or * for a game without a result."


def _title(text: str) -> str | None:
    return "BOT" if text == "BOT" else fields.title_of(text)


def _is_nobody(name: str, aliases: Mapping[str, str], naming: Naming) -> bool:
    return (name == "?" or is_bye(name)) and naming.key(name) not in aliases


def _labels(tags: Tags, dates: str | None) -> dict[str, Labels]:
    def known(text: str) -> str:
        return "" if text in ("?", "-") else tidy(text.replace("\0", ""))[:200]

    readings: dict[str, tuple[str, Callable[[str], str]]] = {
        "event": ("Event", lambda text: "" if _BROADCAST_CHAPTER.match(text) else known(text)),
        "section": ("Section", known),
        "stage": ("Round", lambda text: re.sub(r"^0*([0-9]+)\.[0-9.]*$", r"\1", known(text))),
        "event_start": ("EventDate", lambda text: str(day_of(_day(text, dates)) or "")),
        "time_control": ("TimeControl", lambda text: text if text == "-" else known(text)),
        "variant": ("Variant", lambda text: "" if text.lower() in ("standard", "chess") else known(text)),
    }
    labels = {}
    for label, (tag, reading) in readings.items():
        distinct = Labels.of(map(reading, tags[tag].values))
        if any(distinct.values):
            labels[label] = Labels(distinct.codes[tags[tag].codes], distinct.values)
    return labels


def _day(text: str, dates: str | None) -> float:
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


def _times(tags: Tags, seconds: Ints, labels: Tags, file: str, dates: str | None) -> Floats:
    day = cache(partial(_day, dates=dates))
    local, utc = _each(tags["Date"], day), _each(tags["UTCDate"], day)
    unread = np.isnan(local) & np.isnan(utc) & _each(tags["Date"], lambda text: bool(text) and "?" not in text)
    if unread.any():
        warn(
            f"{file}: {counted(int(unread.sum()), 'game')} left undated, as {tags['Date'][int(unread.argmax())]!r:.40} "
            f"is not a clear date. Write it as 2026.03.01, or give {option(dates=...)}."
        )
    time: Floats = np.where(np.isnan(local) | (local == utc), utc + seconds, local)
    if "stage" in labels:
        rounds = _each(labels["stage"], lambda text: fields.whole(text) or 0)
        events = labels["event"].codes if "event" in labels else np.zeros(len(time), np.int32)
        _follow_rounds(time, np.isnan(local) & ~np.isnan(utc) & (rounds > 0), events, rounds)
    return time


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


def _players(tags: Tags, naming: Naming) -> tuple[list[str], Ints, dict[int, str]]:
    """The names, each seat's code, and the FIDE id of each code that has one."""
    both = Labels.joined([tags["White"], tags["Black"]])
    spelled = both.codes.reshape(2, -1).T.ravel()
    ids = _by_seat(tags, "FideId", lambda text: fields.whole(text) or 0)
    if not ids.any():
        first_seat = np.full(len(both.values), len(spelled))
        first_seat[spelled[::-1]] = np.arange(len(spelled))[::-1]
        order = np.argsort(first_seat)
        used = order[: np.count_nonzero(first_seat < len(spelled))].tolist()
        return [both.values[code] for code in used], np.argsort(order).astype(np.int32)[spelled], {}
    distinct_ids, id_codes = np.unique(ids, return_inverse=True)
    _, firsts, pairs = np.unique(
        spelled.astype(np.int64) * len(distinct_ids) + id_codes, return_index=True, return_inverse=True
    )
    order = np.argsort(firsts)
    people = [
        (both.values[c], i) for c, i in zip(spelled[firsts[order]].tolist(), ids[firsts[order]].tolist(), strict=True)
    ]
    register, id_of, name_of = Register(naming), {}, dict[str, str]()
    for spelling, fide_id in people:
        if fide_id:
            name = register.name(fide_id, spelling, str(fide_id))
            id_of[name] = str(fide_id)
            name_of.setdefault(naming.key(spelling), name)
    names = Labels.of(register.name(i, text, "") if i else name_of.get(naming.key(text), text) for text, i in people)
    codes = np.empty(len(order), np.int32)
    codes[order] = names.codes
    return list(names.values), codes[pairs], {c: id_of[n] for c, n in enumerate(names.values) if n in id_of}


def _entrants(tags: Tags, names: list[str], player: Ints, ids: dict[int, str], time: Floats) -> list[Start]:
    """Those of whom the tags say more than a name and a rating, as at their first mention."""
    facts: dict[int, dict[str, Any]] = {code: {"fide_id": fide_id} for code, fide_id in ids.items()}
    for fact, suffix, meaning in (("title", "Title", _title), ("federation", "Fed", str.upper)):
        both = Labels.joined([tags["White" + suffix], tags["Black" + suffix]])
        values = [meaning(value) for value in both.values]
        codes = both.codes.reshape(2, -1).T.ravel()
        seats = np.flatnonzero(np.array(list(map(bool, values)))[codes])
        for seat in seats[np.unique(player[seats], return_index=True)[1]].tolist():
            facts.setdefault(int(player[seat]), {})[fact] = values[codes[seat]]
    if not facts:
        return []
    first_time = np.full(len(names), math.nan)
    np.fmin.at(first_time, player, np.repeat(time, 2))
    return [
        Start(names[code], date=day_of(first_time[code]), **known)
        for code, known in facts.items()
        if not name_fault(tidy(names[code]))
    ]
