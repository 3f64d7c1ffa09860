"""A PGN, cut between games."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import BinaryIO, cast

import numpy as np

from elokit.formats.aliases import read_aliases, renamed
from elokit.formats.chess.fields import CHUNK
from elokit.formats.chess.pgn import games_in, tags_wanted
from elokit.formats.chess.pgn_scan import Scan, each, scan
from elokit.formats.streams.parts import Part, UnsettledError, count_lines, is_filter_note, moved
from elokit.formats.tables.files import File
from elokit.model.errors import DataError, Problem
from elokit.model.games import Games
from elokit.model.reading import ReadOptions
from elokit.model.remarks import Tally
from elokit.model.validation import validated

_GAME_BEGINS = re.compile(rb'\n\r?\n(?=\[Event ")')
_LONGEST_COMMENT = 2**16
_MOST_UNCUT = 2**26
_FEWEST_TELLING = 100


class _Text:
    """A part as the pieces in which it was read. Joining them would be one more copy of every move."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = deque(filter(None, pieces))

    def read(self, size: int) -> bytes:
        return self._pieces.popleft() if self._pieces else b""


def pgn_parts(file: File, options: ReadOptions, size: int) -> Iterator[Callable[[], Part]]:
    pieces, held, skipped, lines = [b""], 0, 0, 0
    for piece in iter(partial(file.stream.read, min(CHUNK, size)), b""):
        if held >= size and (cut := _between_games(pieces[-1], piece)) is not None:
            yield partial(_read, _Text([*pieces, piece[:cut]]), file.name, skipped, options)
            skipped = lines = lines + count_lines(piece[:cut])
            pieces, held, piece = [], 0, piece[cut:]
        elif held > size + _MOST_UNCUT:
            raise UnsettledError(Problem("no Event tag begins the games from here on.", file.name, skipped + 1))
        pieces.append(piece)
        held, lines = held + len(piece), lines + count_lines(piece)
    yield partial(_read, _Text(pieces), file.name, skipped, options)


def _between_games(before: bytes, text: bytes) -> int | None:
    """Where a game begins in `text`, outside any comment."""
    for found in _GAME_BEGINS.finditer(text):
        recent = before[-_LONGEST_COMMENT:] + text[max(found.end() - _LONGEST_COMMENT, 0) : found.end()]
        if recent.rfind(b"{") <= recent.rfind(b"}"):
            return found.end()
    return None


def _read(text: _Text, name: str, skipped: int, options: ReadOptions) -> Part:
    try:
        found = scan(cast(BinaryIO, text), name, tags_wanted(options))
    except DataError as error:
        raise DataError(*moved(error.problems, 0, skipped)) from None
    games = games_in(found._replace(lines=found.lines.astype(np.int64) + skipped), name, options)
    if _needs_other_games(found, games):
        message = "these games have FIDE ids, or rounds with only a UTCDate, which bear on how other games are read."
        raise UnsettledError(Problem(message, name, skipped + 1))
    games = replace(games, notes=[n for n in games.notes if isinstance(n, Tally) or not is_filter_note(n)])
    if aliases := read_aliases(options):
        games = validated(renamed(games, aliases), skip_bad=options.skip_bad)
    without_moves = int((found.half_moves == 0).sum())
    assumed = {"is a site's export": found.is_site_rated}
    if not found.is_site_rated and (without_moves or len(found.lines) >= _FEWEST_TELLING):
        assumed["records moves"] = 2 * without_moves <= len(found.lines)
    return Part(games, skipped + 1, assumed)


def _needs_other_games(found: Scan, games: Games) -> bool:
    if any(entrant.fide_id for entrant in games.entrants):
        return True
    if "stage" not in games.labels:
        return False
    has_date, has_utc = (each(found.tags[tag], lambda text: text[-1:].isdigit()) for tag in ("Date", "UTCDate"))
    return bool((has_utc & ~has_date & each(found.tags["Round"], lambda text: text[:1].isdigit())).any())
