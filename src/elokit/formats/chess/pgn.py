"""PGN: what the tags say about each game. Each distinct value is read once, then spread over the games."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from elokit.formats.aliases import read_aliases, renamed
from elokit.formats.chess import fields
from elokit.formats.chess.choosing import passing
from elokit.formats.chess.identity import Register, by_fide_id
from elokit.formats.chess.pgn_dates import day_in, times_of
from elokit.formats.chess.pgn_scan import Scan, each, scan
from elokit.formats.chess.results import AWARDED, SCORES, awarded_text, places_for, unrated_note
from elokit.formats.tables.filters import RowFilter
from elokit.formats.tables.reading import kept_note
from elokit.formats.unplayed import are_byes, with_unplayed
from elokit.model.arrays import Flags, Floats, Ints, Labels
from elokit.model.errors import Problem, counted, listing
from elokit.model.games import Games
from elokit.model.names import Naming, name_fault, tidy
from elokit.model.reading import ReadOptions
from elokit.model.remarks import Tally
from elokit.model.start import Start
from elokit.model.times import day_of
from elokit.model.validation import validated

Tags = Mapping[str, Labels]

# A result is a pair of a TRF's codes, White's first. Only the first three are rated.
_SPELLINGS = {
    "10": ("1-0",),
    "==": ("1/2-1/2", "½-½", "0.5-0.5", "0,5-0,5", "1/2", "=-="),
    "01": ("0-1",),
    "+-": ("+--", "+/-", "+-", "1-0ff", "1f-0f"),
    "--": ("0-0", "---", "-/-", "0-0ff", "0f-0f"),
    "-+": ("--+", "-/+", "-+", "0-1ff", "0f-1f"),
    "WL": (),
    "DD": (),
    "LW": (),
    "DL": ("1/2-0", "½-0", "0.5-0", "0,5-0", "=-0"),
    "LD": ("0-1/2", "0-½", "0-0.5", "0-0,5", "0-="),
}
_PAIRS = list(_SPELLINGS)
_DRAW, _FORFEITED, _AWARDED = map(
    _PAIRS.index, ("==", "+-", "WL")
)  # The last two are each followed by a draw and a loss.
_UNFINISHED, _UNKNOWN = len(_PAIRS), len(_PAIRS) + 1
_RESULTS = {text: code for code, texts in enumerate(_SPELLINGS.values()) for text in texts}
_RESULTS |= {"*": _UNFINISHED, "?": _UNFINISHED}
_NOT_PLAYED = ("unplayed", "forfeit", "default", "walkover")  # "Time forfeit" is a game lost on time.
_BROADCAST_CHAPTER = re.compile(r"Round [0-9]+: .* - ")  # Lichess puts this where the event should be.


def read_pgn(stream: BinaryIO, file: str, options: ReadOptions) -> Games:
    games = games_in(scan(stream, file, tags_wanted(options)), file, options)
    return replace(games, notes=[str(note) for note in games.notes if note])


def tags_wanted(options: ReadOptions) -> list[str]:
    return [RowFilter.parse(text).header for text in options.where]


def games_in(found: Scan, file: str, options: ReadOptions) -> Games:
    """The notes that count games are tallies, which may be empty."""
    aliases = read_aliases(options)
    records = _records(found, file, aliases, options)
    notes: list[str] = []
    if options.where:
        tags = {tag: column for tag, column in records.tags.items() if any(column.values)}
        kept, notes = passing(file, records.lines, records.time, _labels(tags, options.dates), tags, options=options)
        counts = np.array([kept.sum(), len(kept)])
        notes = [*(note for note in notes if note != kept_note(counts, file)), Tally.of(kept_note, counts, file)]
        records = records.take(kept)
    problems = [
        Problem(_result_fault(records.tags["Result"][game]), file, int(records.lines[game]))
        for game in np.flatnonzero(records.result == _UNKNOWN).tolist()
    ]
    played, others = records.take(records.is_game), ~records.is_game & (records.result != _UNKNOWN)
    games = _games(played, file, options)
    games = replace(games, notes=[*notes, *games.notes, *_notes_on_unrated(played)])
    if others.any():
        games = _with_unplayed(games, records.take(others), file, options, aliases)
    return validated(games, problems, skip_bad=options.skip_bad)


@dataclass(frozen=True)
class _Records:
    """What the file says of each game, played or not."""

    tags: Tags
    lines: Ints
    time: Floats
    result: Ints  # An index into _PAIRS, or else _UNFINISHED or _UNKNOWN.
    is_game: Flags  # It has a result, and two players.
    never_began: Flags  # Black made no move.

    def take(self, kept: Flags) -> _Records:
        if kept.all():
            return self
        tags = {tag: column.take(kept) for tag, column in self.tags.items()}
        return _Records(tags, **{name: column[kept] for name, column in vars(self).items() if name != "tags"})


def _records(found: Scan, file: str, aliases: Mapping[str, str], options: ReadOptions) -> _Records:
    tags, are_nobody = found.tags, partial(_are_nobody, aliases=aliases, naming=options.naming)
    result = each(tags["Result"], _result)
    is_game = (result < _UNFINISHED) & ~are_nobody(tags["White"]) & ~are_nobody(tags["Black"])
    is_forfeit = (result < _FORFEITED) & each(tags["Termination"], lambda text: text.lower() in _NOT_PLAYED)
    result[is_forfeit] += np.where(result[is_forfeit] == _DRAW, _AWARDED, _FORFEITED)
    never_began = _never_began(found, is_game & (result < _FORFEITED))
    if never_began.any():
        is_awarded = (result == _DRAW) | (found.half_moves > 0)
        result[never_began] += np.where(is_awarded[never_began], _AWARDED, _FORFEITED)
    time = np.empty(len(result))
    for part in filter(np.any, (is_game, ~is_game)):  # Apart, so that only games decide the day of a round.
        own = {tag: tags[tag] if part.all() else tags[tag].take(part) for tag in ("Date", "UTCDate", "Event", "Round")}
        time[part] = times_of(own, found.seconds[part], _labels(own, options.dates), file, options.dates)
    return _Records(tags, found.lines, time, result, is_game, never_began)


def _never_began(found: Scan, is_rated: Flags) -> Flags:
    """The games in which Black made no move. Where most games have no moves, they were only not written down."""
    if found.is_site_rated:  # The site has rated such games, by rules of its own.
        return np.zeros(len(is_rated), bool)
    has_none = is_rated & (found.half_moves == 0)
    records_moves = 2 * has_none.sum() <= is_rated.sum()
    short: Flags = is_rated & (found.half_moves == 1) | has_none & records_moves
    return short


def _games(records: _Records, file: str, options: ReadOptions) -> Games:
    tags, time = records.tags, records.time
    pair = np.where(records.result < _UNFINISHED, records.result, _DRAW)
    labels = _labels(tags, options.dates)
    if (pair >= _AWARDED).any():
        labels[AWARDED] = Labels.of(map(awarded_text, _PAIRS)).take(pair)
    names, player, ids, notes = _players(tags, options.naming)
    listed = _by_seat(tags, "Elo", lambda text: fields.whole(text) or math.nan).astype(float)
    forfeit = pair >= _FORFEITED
    return Games(
        names=names,
        naming=options.naming,
        side_start=np.arange(0, len(player) + 1, 2, dtype=np.int32),
        seat_start=np.arange(len(player) + 1, dtype=np.int32),
        player=player,
        place=np.array(list(map(places_for, _PAIRS)), np.int16)[pair].ravel(),
        home=np.tile([True, False], len(pair)),
        listed=None if np.isnan(listed).all() else listed,
        time=None if np.isnan(time).all() else time,
        forfeit=forfeit if forfeit.any() else None,
        labels=labels,
        file=Labels.repeated(file, len(pair)),
        line=records.lines,
        entrants=_entrants(tags, names, player, ids, time),
        notes=notes,
    )


def _notes_on_unrated(records: _Records) -> Iterator[str]:
    is_uneven = records.result >= _PAIRS.index("DL")
    for games, why in ((records.never_began, "in which Black made no move"), (is_uneven, "with a result of ½-0")):
        if len(lines := records.lines[games]):
            yield Tally.of(_on_unrated, lines.tolist(), why)


def _on_unrated(lines: list[int], why: str) -> str:
    return unrated_note(why, lines)


def _on_games(count: int, note: str) -> str:
    return note.format(counted(count, "game"))


def _with_unplayed(
    games: Games, records: _Records, file: str, options: ReadOptions, aliases: Mapping[str, str]
) -> Games:
    """With the byes and the games that have no result, and a note on each kind."""
    has_result = records.result < _UNFINISHED
    notes: list[str] = []
    if waiting := int((~has_result).sum()):
        notes.append(Tally.of(_on_games, waiting, "Left out {} without a result."))
    if byes := int(has_result.sum()):
        notes.append(Tally.of(_on_games, byes, "Set aside {} against a bye or an unknown player."))
    points = np.array([[SCORES[code] for code in pair] for pair in (*_PAIRS, "ZZ")])[records.result].ravel()
    _, rows = by_fide_id([games, replace(_games(records, file, options), score=points)])
    return with_unplayed(replace(games, notes=[*games.notes, *notes]), renamed(rows, aliases), has_result)


def _by_seat(tags: Tags, suffix: str, meaning: Callable[[str], Any]) -> NDArray[Any]:
    return np.column_stack([each(tags[colour + suffix], meaning) for colour in ("White", "Black")]).ravel()


def _result(text: str) -> int:
    return _RESULTS.get(re.sub("[–—‑−:]", "-", "".join(text.lower().split())), _UNKNOWN)


def _result_fault(text: str) -> str:
    fault = f"the result is {text!r:.40}" if text else "the game has no Result tag"
    return f"{fault}. Write 1-0, 0-1 or 1/2-1/2, or * for a game without a result."


def _title(text: str) -> str | None:
    return "BOT" if text == "BOT" else fields.title_of(text)


def _are_nobody(names: Labels, aliases: Mapping[str, str], naming: Naming) -> Flags:
    """By game: whether the name is a bye's, or unknown."""
    marked = are_byes(names.values) | (np.array(names.values, object) == "?")
    for code in np.flatnonzero(marked).tolist():
        marked[code] = naming.key(names.values[code]) not in aliases
    by_game: Flags = marked[names.codes]
    return by_game


def _labels(tags: Tags, dates: str | None) -> dict[str, Labels]:
    def known(text: str) -> str:
        return "" if text in ("?", "-") else tidy(text.replace("\0", ""))[:200]

    readings: dict[str, tuple[str, Callable[[str], str]]] = {
        "event": ("Event", lambda text: "" if _BROADCAST_CHAPTER.match(text) else known(text)),
        "section": ("Section", known),
        "stage": ("Round", lambda text: re.sub(r"^0*([0-9]+)\.[0-9.]*$", r"\1", known(text))),
        "event_start": ("EventDate", lambda text: str(day_of(day_in(text, dates)) or "")),
        "time_control": ("TimeControl", lambda text: text if text == "-" else known(text)),
        "variant": ("Variant", lambda text: "" if text.lower() in ("standard", "chess") else known(text)),
    }
    labels = {}
    for label, (tag, reading) in readings.items():
        distinct = Labels.of(map(reading, tags[tag].values if tag in tags else ()))
        if any(distinct.values):
            labels[label] = Labels(distinct.codes[tags[tag].codes], distinct.values)
    return labels


def _players(tags: Tags, naming: Naming) -> tuple[list[str], Ints, dict[int, str], list[str]]:
    """The names, each seat's code, the FIDE id of each code that has one, and notes on names that were joined."""
    both = Labels.joined([tags["White"], tags["Black"]])
    spelled = both.codes.reshape(2, -1).T.ravel()
    ids = _by_seat(tags, "FideId", lambda text: fields.whole(text) or 0)
    if not ids.any():
        first_seat = np.full(len(both.values), len(spelled))
        first_seat[spelled[::-1]] = np.arange(len(spelled))[::-1]
        order = np.argsort(first_seat)
        used = order[: np.count_nonzero(first_seat < len(spelled))].tolist()
        return [both.values[code] for code in used], np.argsort(order).astype(np.int32)[spelled], {}, []
    distinct_ids, id_codes = np.unique(ids, return_inverse=True)
    _, firsts, pairs = np.unique(
        spelled.astype(np.int64) * len(distinct_ids) + id_codes, return_index=True, return_inverse=True
    )
    order = np.argsort(firsts)
    people = [
        (both.values[c], i) for c, i in zip(spelled[firsts[order]].tolist(), ids[firsts[order]].tolist(), strict=True)
    ]
    register, id_of, name_of = Register(naming), {}, dict[str, str]()
    joined = []
    for spelling, fide_id in people:
        if fide_id:
            name = register.name(fide_id, spelling, str(fide_id))
            id_of[name] = str(fide_id)
            name_of.setdefault(naming.key(spelling), name)
            if naming.key(name) not in (naming.key(spelling), naming.key(f"{spelling} ({fide_id})")):
                joined.append(f"{spelling!r} as {name!r} ({fide_id})")
    names = Labels.of(register.name(i, text, "") if i else name_of.get(naming.key(text), text) for text, i in people)
    codes = np.empty(len(order), np.int32)
    codes[order] = names.codes
    ids_by_code = {code: id_of[name] for code, name in enumerate(names.values) if name in id_of}
    notes = [f"Read {listing(joined)}, going by the FIDE id. If they are different people, correct the id."]
    return list(names.values), codes[pairs], ids_by_code, notes if joined else []


def _entrants(tags: Tags, names: list[str], player: Ints, ids: dict[int, str], time: Floats) -> list[Start]:
    """Those of whom the tags say more than a name and a rating, as at their first mention."""
    facts: dict[int, dict[str, Any]] = {code: {"fide_id": fide_id} for code, fide_id in ids.items()}
    for fact, suffix, meaning in (("title", "Title", _title), ("federation", "Fed", fields.federation_of)):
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
