"""A PGN, cut between games."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from elokit.formats.aliases import read_aliases, renamed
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
_LOOK_AHEAD = 2**16
_MOST_UNCUT = 2**26
_FEWEST_TELLING = 100


def pgn_parts(file: File, options: ReadOptions, size: int) -> Iterator[Callable[[], Part]]:
    rest, skipped = b"", 0
    while body := file.stream.read(size):
        more, cut = b"", None
        while cut is None and (piece := file.stream.read(max(_LOOK_AHEAD, len(more)))):
            more += piece
            cut = _between_games(body, more)
            if len(more) > _MOST_UNCUT:
                raise UnsettledError(Problem("no Event tag begins the games from here on.", file.name, skipped + 1))
        text, rest = b"".join([rest, body, more[:cut]]), b"" if cut is None else more[cut:]
        yield partial(_read, text, file.name, skipped, options)
        skipped += count_lines(text)
    if rest:
        yield partial(_read, rest, file.name, skipped, options)


def _between_games(before: bytes, text: bytes) -> int | None:
    """Where a game begins in `text`, outside any comment."""
    for found in _GAME_BEGINS.finditer(text):
        recent = before[-_LOOK_AHEAD:] + text[max(found.end() - _LOOK_AHEAD, 0) : found.end()]
        if recent.rfind(b"{") <= recent.rfind(b"}"):
            return found.end()
    return None


def _read(text: bytes, name: str, skipped: int, options: ReadOptions) -> Part:
    try:
        found = scan(io.BytesIO(text), name, tags_wanted(options))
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
