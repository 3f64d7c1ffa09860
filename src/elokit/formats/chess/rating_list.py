"""FIDE's rating lists, in text or XML, as starting ratings. They are streamed, for one has two million rows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import BinaryIO
from xml.parsers import expat

from elokit.formats.chess import fields
from elokit.formats.chess.identity import Register
from elokit.formats.chess.trf_dates import MONTHS
from elokit.model.errors import DataError, Problem, counted, listing, warn
from elokit.model.games import Games
from elokit.model.names import fold, tidy
from elokit.model.start import Start
from elokit.model.times import day_of
from elokit.systems.chess_events import ListEntry
from elokit.systems.events import game_days
from elokit.systems.fide.lists import Calendar, month_of

# A text list's headings, under the names that the XML uses.
_HEADINGS = {"ID Number": "fideid", "Name": "name", "Fed": "country", "Sex": "sex", "Tit": "title"}
_HEADINGS |= {"Titl": "title", "WTit": "w_title", "SRtng": "rating", "SK": "k", "K": "k", "Flag": "flag"}
_HEADINGS |= {"RRtng": "rapid_rating", "Rk": "rapid_k", "BRtng": "blitz_rating", "BK": "blitz_k"}
_HEADINGS |= {"B-day": "birthday", "Born": "birthday", "OTit": "o_title"}
_HEADING = re.compile(r"ID Number|Titl|Games|\S+", re.IGNORECASE)
_MONTH = re.compile(r"[A-Za-z]{3,4}[0-9]{2}")

Entry = tuple[int, Mapping[str, str]]  # A line number and a player's fields.


def read_text_list(stream: BinaryIO, file: str, games: Games | None) -> list[Start]:
    wanted = _Wanted(games)
    return wanted.starts(_text_entries(stream, file, wanted), file)


def read_xml_list(stream: BinaryIO, file: str, games: Games | None) -> list[Start]:
    wanted = _Wanted(games)
    return wanted.starts(_xml_entries(stream, file, wanted), file)


class _Wanted:
    """The players of the games: by FIDE id, or by name if they have none. Without games, everybody."""

    def __init__(self, games: Games | None) -> None:
        entrants = games.entrants if games is not None else ()
        self.by_id = {entrant.fide_id: entrant.player for entrant in entrants if entrant.fide_id}
        names = [*(games.names if games is not None else ()), *(entrant.player for entrant in entrants)]
        identified = set(map(fold, self.by_id.values()))
        self.by_name = {_key(name): name for name in names if fold(name) not in identified}
        self.everybody = games is None
        self.first_day = day_of(game_days(games).min()) if games else None

    def has(self, fide_id: str, name: str) -> bool:
        return self.everybody or fide_id in self.by_id or (bool(self.by_name) and _key(name) in self.by_name)

    def starts(self, entries: Iterable[Entry], file: str) -> list[Start]:
        found: dict[str, list[Start]] = {}
        register = Register()
        for line, entry in entries:
            try:
                start = _start(entry)
            except DataError as error:
                raise DataError(Problem(str(error), file, line)) from None
            if self.everybody:
                name = register.name(start.fide_id or line, start.player, start.fide_id or f"line {line}")
            else:
                name = self.by_id.get(start.fide_id or "") or self.by_name.get(_key(start.player), start.player)
            found.setdefault(name, []).append(replace(start, player=name))
        if shared := [name for name, starts in found.items() if len({s.fide_id for s in starts}) > 1]:
            warn(f"{file} has several players called {listing(map(repr, shared))}, so none is used. Give FIDE ids.")
        if missing := [name for name in (*self.by_id.values(), *self.by_name.values()) if name not in found]:
            warn(f"{file} does not have {counted(len(missing), 'player')}: {listing(map(repr, missing))}.")
        return [starts[0] for name, starts in found.items() if name not in shared]


def _key(name: str) -> str:
    return fold(name.replace(",", " "))


def _start(entry: Mapping[str, str]) -> ListEntry:
    def number(name: str) -> int | None:
        text = entry.get(name, "").strip()
        if text.strip("0") and not (fields.whole(text) and len(text) <= 4):
            raise DataError(f"the {name} of {tidy(entry['name'])!r} is {text!r}. Check that the columns line up.")
        return fields.whole(text)

    def pair(prefix: str) -> tuple[int | None, int | None]:
        rating = number(f"{prefix}rating")
        return rating, number(f"{prefix}k") if rating else None

    fide_id = fields.fide_id_of(entry.get("fideid", ""))
    rating, k = pair("")
    return ListEntry(
        tidy(entry["name"]) or f"FIDE {fide_id}",
        rating,
        k=k,
        birth_year=fields.birth_year_of(entry.get("birthday", "")),
        title=fields.title_of(entry.get("title", "")) or fields.title_of(entry.get("w_title", "")),
        federation=entry.get("country", "").strip().upper() or None,
        sex=fields.sex_of(entry.get("sex", "")) or ("w" if "w" in entry.get("flag", "").lower() else None),
        fide_id=fide_id,
        faster={speed: pair(f"{speed}_") for speed in ("rapid", "blitz") if "rapid_rating" in entry},
    )


def _text_entries(stream: BinaryIO, file: str, wanted: _Wanted) -> Iterator[Entry]:
    lines = enumerate(fields.raw_lines(stream, file), start=1)
    header = next((line.decode() for _, line in lines if line.strip()), "")
    columns = _columns(header, file)
    _check_month(header[columns["rating"]].strip(), wanted.first_day, file)
    ids, names = columns["fideid"], columns["name"]
    for number, raw in lines:
        line = raw.decode()
        if line.strip() and wanted.has(line[ids].strip().lstrip("0"), line[names]):
            if not line.isascii() and not re.match(r"[A-Z]{3}\b", line[columns["country"]]):
                line = fields.padded_by_characters(line, names)
            yield number, {name: line[where] for name, where in _shifted(columns, line).items()}


def _check_month(heading: str, first_day: date | None, file: str) -> None:
    """A list of one kind names its month."""
    if not _MONTH.fullmatch(heading) or heading[:3].lower() not in MONTHS or not first_day:
        return
    month = month_of(date(2000 + int(heading[-2:]), MONTHS.index(heading[:3].lower()) + 1, 1))
    if month != Calendar("standard").list_in_force(first_day):
        warn(f"{file} is the list of {heading}, but the games begin on {first_day}. Give the list in force then.")


def _shifted(columns: Mapping[str, slice], line: str) -> Mapping[str, slice]:
    """A long run of arbiter's titles can push the rest of the line to the right. The year of birth shows how far."""
    titles, born = columns.get("o_title"), columns.get("birthday")
    if not titles or not born or " " in line[titles]:
        return columns
    year = re.search(r"\b[0-9]{4}[^0-9]*$", line)
    by = max(year.start() - born.start, 0) if year else 0
    return {name: slice(s.start + by, s.stop + by) if s.start > titles.start else s for name, s in columns.items()}


def _columns(header: str, file: str) -> dict[str, slice]:
    """Each field begins where its heading does. A list of one kind heads its ratings with the month."""
    known = {heading.lower(): name for heading, name in _HEADINGS.items()}
    starts = [(match.start(), match[0]) for match in _HEADING.finditer(header)]
    columns = {
        "rating" if _MONTH.fullmatch(heading) else known.get(heading.lower(), ""): slice(start, end)
        for (start, heading), (end, _) in pairwise([*starts, (len(header) + 8, "")])
    }
    if not {"fideid", "name", "country", "rating"} <= columns.keys():
        raise DataError(Problem("the header lacks ID Number, Name, Fed or a rating. Give FIDE's own file.", file, 1))
    return columns


def _xml_entries(stream: BinaryIO, file: str, wanted: _Wanted) -> Iterator[Entry]:
    parser = expat.ParserCreate("utf-8")
    ready: list[Entry] = []
    entry: dict[str, str] = {}
    text: list[str] = []

    def close(element: str) -> None:
        if element == "player":
            if wanted.has(entry.get("fideid", "").lstrip("0"), entry.setdefault("name", "")):
                ready.append((parser.CurrentLineNumber, dict(entry)))
            entry.clear()
        else:
            entry[element] = "".join(text).strip()
        text.clear()

    def refuse_entities(*_: object) -> None:
        raise DataError(Problem("the XML declares entities, which no rating list does. Give FIDE's own file.", file))

    parser.buffer_text = True
    parser.CharacterDataHandler = text.append
    parser.EndElementHandler = close
    parser.EntityDeclHandler = refuse_entities
    try:
        while chunk := stream.read(fields.CHUNK):
            parser.Parse(chunk)
            yield from ready
            ready.clear()
        parser.Parse(b"", True)
    except (expat.ExpatError, LookupError) as error:
        message = f"the XML is broken ({error}). Download the list again."
        raise DataError(Problem(message, file, parser.CurrentLineNumber)) from None
    yield from ready
